cmake_minimum_required(VERSION 3.20)
project(polynomial LANGUAGES C CXX CUDA)
find_package(CUDAToolkit REQUIRED)

add_library(kernels STATIC polynomial.cu evaluate.cu)
target_include_directories(kernels PUBLIC include)
target_compile_definitions(kernels PRIVATE COEFFICIENT=3)
set_target_properties(kernels PROPERTIES
  CUDA_SEPARABLE_COMPILATION ON CUDA_RESOLVE_DEVICE_SYMBOLS ON CUDA_ARCHITECTURES "70;86")

add_executable(app host/main.cpp host/count.c)
target_link_libraries(app PRIVATE kernels CUDA::cudart)
