cmake_minimum_required(VERSION 3.25)
project(lanewise VERSION 0.1.0 LANGUAGES C CXX)

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 22)
  message(FATAL_ERROR "lanewise needs -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22")
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

option(LANEWISE_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(LANEWISE_WERROR "Treat warnings as errors" ${PROJECT_IS_TOP_LEVEL})
option(LANEWISE_CHECKED "Build with AddressSanitizer and UBSan, and build the fuzzer" OFF)
set(LANEWISE_SANITIZERS "" CACHE STRING
  "For each of these, such as address;thread, also build the OpenCL driver and its tests with it")

find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(Threads REQUIRED)

if(LANEWISE_CHECKED)
  # Debian builds clang's libraries without type information, which vptr needs.
  set(checks -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize=vptr,function)
  add_compile_options(${checks} -fno-sanitize-recover=all -gline-tables-only)
  # We hide the symbols of static libraries, and the sanitizer's malloc must be seen.
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libclang_rt.asan-x86_64.so
    OUTPUT_VARIABLE runtime OUTPUT_STRIP_TRAILING_WHITESPACE)
  cmake_path(GET runtime PARENT_PATH runtime)
  add_link_options(${checks} -shared-libsan LINKER:-rpath,${runtime})
endif()

include(cmake/Glslang.cmake)
include(cmake/Layers.cmake)
add_subdirectory(src)
include(cmake/Install.cmake)

if(LANEWISE_TESTS)
  enable_testing()
  add_subdirectory(bench)
  add_subdirectory(tests)
endif()
