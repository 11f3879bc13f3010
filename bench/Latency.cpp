// An OpenCL host that times what a program waits for besides its kernels. It uses the first device.
//
//   bench-latency FILE.cl...  for each, milliseconds to build it and launch each kernel once, on
//                             one work-group whose arguments are all zeros
//   bench-latency             microseconds to enqueue an empty kernel and wait for it
//   bench-latency --queues    how many times as fast two queues run kernels of one group as one
//   does
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <fstream>
#include <iostream>
#include <sstream>
#include <vector>

namespace {

using Clock = std::chrono::steady_clock;

void check(cl_int status) {
  if (status == CL_SUCCESS)
    return;
  std::cerr << "OpenCL error " << status << '\n';
  std::exit(1);
}

template <class Function, class... Arguments> auto make(Function create, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  const auto handle = create(arguments..., &status);
  check(status);
  return handle;
}

cl_device_id firstDevice() {
  cl_platform_id platform = nullptr;
  cl_device_id device = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, nullptr));
  return device;
}

class Host {
public:
  std::vector<cl_kernel> build(const std::string &source) const {
    const char *text = source.c_str();
    cl_program program = make(clCreateProgramWithSource, context, 1, &text, nullptr);
    check(clBuildProgram(program, 1, &device, "-cl-kernel-arg-info", nullptr, nullptr));
    cl_uint count = 0;
    check(clCreateKernelsInProgram(program, 0, nullptr, &count));
    std::vector<cl_kernel> kernels(count);
    check(clCreateKernelsInProgram(program, count, kernels.data(), nullptr));
    return kernels;
  }

  void passZeros(cl_kernel kernel) const {
    cl_uint count = 0;
    check(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, nullptr));
    for (cl_uint index = 0; index < count; ++index) {
      cl_kernel_arg_address_qualifier space = 0;
      check(clGetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space,
                               nullptr));
      check(passZero(kernel, index, space));
    }
  }

  void launch(cl_kernel kernel, std::array<size_t, 2> local, size_t groups) const {
    const std::array<size_t, 2> global = {local[0] * groups, local[1]};
    check(clEnqueueNDRangeKernel(queue, kernel, 2, nullptr, global.data(), local.data(), 0, nullptr,
                                 nullptr));
    check(clFinish(queue));
  }

  /// Deals launches of one work-item out to some queues, and returns the seconds until all have
  /// ended.
  double deal(cl_kernel kernel, int launches, int queueCount) const {
    std::vector<cl_command_queue> queues(queueCount);
    for (cl_command_queue &each : queues)
      each = make(clCreateCommandQueue, context, device, 0);
    const size_t one = 1;
    const Clock::time_point start = Clock::now();
    for (int number = 0; number < launches; ++number)
      check(clEnqueueNDRangeKernel(queues[number % queueCount], kernel, 1, nullptr, &one, &one, 0,
                                   nullptr, nullptr));
    std::ranges::for_each(queues, [](cl_command_queue each) { check(clFlush(each)); });
    std::ranges::for_each(queues, [](cl_command_queue each) { check(clFinish(each)); });
    return std::chrono::duration<double>(Clock::now() - start).count();
  }

private:
  cl_int passZero(cl_kernel kernel, cl_uint index, cl_kernel_arg_address_qualifier space) const {
    if (space == CL_KERNEL_ARG_ADDRESS_LOCAL)
      return clSetKernelArg(kernel, index, 8192, nullptr);
    if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE)
      return clSetKernelArg(kernel, index, sizeof(void *), static_cast<const void *>(&buffer));
    // No query gives a value's size.
    cl_int status = CL_INVALID_ARG_SIZE;
    for (size_t size = 128; size != 0 && status != CL_SUCCESS; size /= 2)
      status = clSetKernelArg(kernel, index, size, zeros.data());
    return status;
  }

  std::vector<char> zeros = std::vector<char>(1 << 16);
  cl_device_id device = firstDevice();
  cl_context context = make(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
  cl_command_queue queue = make(clCreateCommandQueue, context, device, 0);
  cl_mem buffer = make(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, zeros.size(), zeros.data());
};

double buildMilliseconds(const Host &host, const std::string &source) {
  const size_t rows = source.find("_id(1)") == std::string::npos ? 1 : 16;
  const Clock::time_point start = Clock::now();
  for (cl_kernel kernel : host.build(source)) {
    host.passZeros(kernel);
    host.launch(kernel, {256 / rows, rows}, 1);
  }
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

/// The median. With several groups, a driver has to think of its other threads.
double launchMicroseconds(const Host &host) {
  cl_kernel kernel = host.build("kernel void empty() {}").front();
  std::vector<Clock::duration> times(5000);
  for (Clock::duration &time : times) {
    const Clock::time_point start = Clock::now();
    host.launch(kernel, {64, 1}, 4);
    time = Clock::now() - start;
  }
  std::ranges::sort(times);
  return std::chrono::duration<double, std::micro>(times[times.size() / 2]).count();
}

/// From the best of five turns each. A kernel takes about 0.1 ms, and never stores its result.
double gainFromTwoQueues(const Host &host) {
  cl_kernel kernel = host.build(R"(kernel void chain(global uint *x) {
    uint hash = *x;
    for (int i = 0; i < 50000; ++i) hash = (hash ^ hash >> 7) * 2654435761u + i;
    if (hash == 1) *x = 1; })")
                         .front();
  host.passZeros(kernel);
  std::array best = {1e9, 1e9};
  for (int turn = 0; turn < 10; ++turn)
    best[turn % 2] = std::min(best[turn % 2], host.deal(kernel, 1000, 1 + turn % 2));
  return best[0] / best[1];
}

} // namespace

int main(int count, char **words) {
  const Host host;
  if (count == 2 && std::string_view(words[1]) == "--queues") {
    std::cout << gainFromTwoQueues(host) << '\n';
    return 0;
  }
  if (count == 1)
    std::cout << launchMicroseconds(host) << '\n';
  for (int index = 1; index < count; ++index) {
    std::ostringstream source;
    if (!(source << std::ifstream(words[index]).rdbuf())) {
      std::cerr << "cannot read " << words[index] << '\n';
      return 2;
    }
    std::cout << buildMilliseconds(host, source.str()) << '\n';
  }
}
