lanewise_layer(frontend_glsl lanewise_ir lanewise_spirv_format)
target_link_libraries(lanewise_frontend_glsl PRIVATE lanewise_glslang)
# glslang's header hides its functions for HLSL without this.
target_compile_definitions(lanewise_frontend_glsl PRIVATE ENABLE_HLSL)
