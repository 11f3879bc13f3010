# The benchmarks that run a pass of ours beside LLVM's in one process.

# Makes the program bench-NAME from SOURCE.
function(lanewise_benchmark name source)
  add_executable(bench-${name} ${source} Inputs.cpp)
  lanewise_configure(bench-${name})
  target_link_libraries(bench-${name} PRIVATE lanewise_all)
endfunction()

lanewise_benchmark(structurize Structurize.cpp)

# A plain OpenCL host, for clients.py. It loads no LLVM, so each driver pays for its own.
find_package(OpenCL REQUIRED)
add_executable(bench-latency Latency.cpp)
target_link_libraries(bench-latency PRIVATE OpenCL::OpenCL)
lanewise_benchmark(uniformity Uniformity.cpp)

# A layer for the OpenCL loader, for programs.py. It needs only the headers of OpenCL.
add_library(bench-kernel-times MODULE KernelTimes.cpp)
target_include_directories(bench-kernel-times PRIVATE ${OpenCL_INCLUDE_DIRS})

# A Vulkan host, for tools/compile_corpus.py.
lanewise_benchmark(pipelines Pipelines.cpp)
