include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)

# Static and hidden: another OpenCL driver in the process may bring a clang of its own.
set(clang CodeGen Frontend Driver Options Parse Serialization Sema APINotes Edit Analysis
  AnalysisLifetimeSafety ASTMatchers AST Lex Basic Support)
list(TRANSFORM clang REPLACE ".+" "${LLVM_LIBRARY_DIR}/libclang\\0.a")
list(JOIN clang "," clang)

lanewise_layer(frontend_opencl lanewise_ir "$<LINK_GROUP:RESCAN,${clang}>" LLVM)
target_link_options(lanewise_frontend_opencl INTERFACE LINKER:--exclude-libs,ALL)
lanewise_embed(lanewise_frontend_opencl openCLBaseHeader
  ${LLVM_LIBRARY_DIR}/clang/${LLVM_VERSION_MAJOR}/include/opencl-c-base.h)
