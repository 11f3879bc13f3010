# cuBLAS's common calls, on OpenBLAS. It uses only the CUDA runtime's public API, and no LLVM.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
find_library(LANEWISE_OPENBLAS openblas REQUIRED)
find_path(LANEWISE_OPENBLAS_HEADERS openblas_config.h REQUIRED
  PATH_SUFFIXES openblas-pthread openblas)

add_library(lanewise_cublas SHARED ${sources})
target_compile_options(lanewise_cublas PRIVATE -Wall -Wextra $<$<BOOL:${LANEWISE_WERROR}>:-Werror>)
target_include_directories(lanewise_cublas PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_include_directories(lanewise_cublas SYSTEM PRIVATE
  ../../frontend/cuda/include ${LANEWISE_OPENBLAS_HEADERS})
# The runtime has no SONAME, so linking the target would record its path in the build folder.
add_dependencies(lanewise_cublas lanewise_cudart)
target_link_directories(lanewise_cublas PRIVATE ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
target_link_libraries(lanewise_cublas PRIVATE -llanewise-cuda ${LANEWISE_OPENBLAS})
# nodelete: streams and graphs keep pointers to our functions.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/Exports.map)
target_link_options(lanewise_cublas PRIVATE
  LINKER:--as-needed,--version-script=${exports},-z,nodelete)
set_target_properties(lanewise_cublas PROPERTIES
  OUTPUT_NAME lanewise-cublas NO_SONAME ON LINK_DEPENDS ${exports}
  INSTALL_RPATH $ORIGIN BUILD_WITH_INSTALL_RPATH ON)
