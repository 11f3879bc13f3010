include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)

lanewise_layer(frontend_cuda lanewise_frontend_clang lanewise_transform)
set_source_files_properties(Arguments.cpp PROPERTIES
  COMPILE_DEFINITIONS LANEWISE_LLVM_PROGRAMS="${LLVM_TOOLS_BINARY_DIR}")
# Leniency.cpp explains these.
target_link_options(lanewise_frontend_cuda INTERFACE
  LINKER:--wrap=_ZN5clang13CXXRecordDecl18setLambdaNumberingENS0_15LambdaNumberingE
  LINKER:--wrap=_ZN5clang8SemaCUDA9CheckCallENS_14SourceLocationEPNS_12FunctionDeclE
  LINKER:--wrap=_ZN5clang8SemaCUDA23checkAllowedInitializerEPNS_7VarDeclE
  LINKER:--wrap=_ZN5clang8SemaCUDA23maybeAddHostDeviceAttrsEPNS_12FunctionDeclERKNS_12LookupResultE)

# Each header goes into the toolkit, and into one file that is embedded: a form feed, its name on a
# line, and its text.
set(bundle "")
string(ASCII 12 formFeed)
function(lanewise_cuda_header name text)
  if(NOT name IN_LIST written)
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/cuda/include/${name} CONTENT "@text@" @ONLY)
    set(bundle "${bundle}${formFeed}${name}\n${text}" PARENT_SCOPE)
    set(written ${written} ${name} PARENT_SCOPE)
  endif()
endfunction()

file(GLOB_RECURSE headers RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/include CONFIGURE_DEPENDS include/*)
foreach(name IN LISTS headers)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/${name})
  file(READ include/${name} text)
  lanewise_cuda_header(${name} "${text}")
endforeach()

# What we have of these is in cuda_runtime.h.
foreach(name
    builtin_types channel_descriptor common_functions crt/host_defines cuda_profiler_api
    cuda_device_runtime_api cuda_gl_interop cuda_occupancy cuda_texture_types cuda_surface_types
    device_atomic_functions device_double_functions device_functions device_launch_parameters
    device_types driver_functions driver_types host_config host_defines math_functions
    sm_20_atomic_functions sm_20_intrinsics sm_30_intrinsics sm_32_atomic_functions
    sm_32_intrinsics sm_35_atomic_functions sm_35_intrinsics sm_60_atomic_functions sm_61_intrinsics
    surface_functions surface_types texture_fetch_functions texture_types)
  lanewise_cuda_header(${name}.h "#include <cuda_runtime.h>\n")
endforeach()

# Only host code uses these, so they do not stand in the way of a command that reads device code.
foreach(name
    cublas cublasXt cuda_egl_interop cudaEGL cudaGL cudnn cufft
    cufftXt cupti cusolverDn cusolverSp cusparse cusparse_v2 nccl npp nppi npps nvjpeg nvml)
  lanewise_cuda_header(${name}.h "#ifndef __LANEWISE_DEVICE_ONLY__
#error \"lanewise does not have the library of <${name}.h>\"
#endif
")
endforeach()

file(CONFIGURE OUTPUT headers.txt CONTENT "@bundle@" @ONLY)
lanewise_embed(lanewise_frontend_cuda cudaHeaderBundle ${CMAKE_CURRENT_BINARY_DIR}/headers.txt)
