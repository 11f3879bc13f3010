# lanewise-nvcc, and build/cuda, which has the shape of a CUDA toolkit.
set(toolkit ${PROJECT_BINARY_DIR}/cuda)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(lanewise_nvcc ${sources})
lanewise_configure(lanewise_nvcc)
target_link_libraries(lanewise_nvcc PRIVATE lanewise_without_glslang lanewise_compiler
  lanewise_nvcc_flags)
set_target_properties(lanewise_nvcc PROPERTIES
  OUTPUT_NAME nvcc RUNTIME_OUTPUT_DIRECTORY ${toolkit}/bin)
set_source_files_properties(Main.cpp PROPERTIES
  COMPILE_DEFINITIONS LANEWISE_VERSION="${PROJECT_VERSION}")

file(MAKE_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${toolkit}/lib64)
file(CREATE_LINK ../cuda/bin/nvcc ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/lanewise-nvcc SYMBOLIC)
include(${PROJECT_SOURCE_DIR}/cmake/CudaToolkit.cmake)
lanewise_complete_toolkit(${toolkit} ${toolkit})

foreach(name cuda cublas)
  set(file liblanewise-${name}.so)
  file(CREATE_LINK ../../lib/${file} ${toolkit}/lib64/${file} SYMBOLIC)
endforeach()
add_custom_target(lanewise_cuda_toolkit DEPENDS lanewise_nvcc lanewise_cudart lanewise_cublas)
