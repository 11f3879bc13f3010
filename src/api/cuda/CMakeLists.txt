# The CUDA runtime. Like the OpenCL driver, it has its own hidden LLVM.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
file(GLOB llvm ${LLVM_LIBRARY_DIR}/libLLVM*.a)
find_package(ZLIB REQUIRED)
find_library(LANEWISE_ZSTD zstd REQUIRED)

add_library(lanewise_cudart SHARED ${sources})
lanewise_configure(lanewise_cudart)
target_include_directories(lanewise_cudart SYSTEM PRIVATE ../../frontend/cuda/include)
target_link_libraries(lanewise_cudart PRIVATE
  lanewise_without_glslang lanewise_exec_cpu ZLIB::ZLIB ${LANEWISE_ZSTD})
# As options, the archives come before the shared library that the layers name.
target_link_options(lanewise_cudart PRIVATE
  LINKER:--start-group ${llvm} LINKER:--end-group,--gc-sections)
# nodelete: our threads outlive a dlclose. The build id keys the kernel cache. Exit.cpp explains
# --wrap.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
target_link_options(lanewise_cudart PRIVATE
  LINKER:--as-needed,--version-script=${exports},-Bsymbolic,-z,nodelete,--build-id
  LINKER:--wrap=__cxa_atexit)
set_target_properties(lanewise_cudart PROPERTIES
  OUTPUT_NAME lanewise-cuda NO_SONAME ON LINK_DEPENDS ${exports})
