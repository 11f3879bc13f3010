// A small OpenCL host for the driver's tests.
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_ext.h>

#include <gmock/gmock.h>

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#define EXPECT_OK(call) EXPECT_EQ(call, CL_SUCCESS)

namespace host {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

struct Release {
  void operator()(cl_device_id handle) const { EXPECT_OK(clReleaseDevice(handle)); }
  void operator()(cl_context handle) const { EXPECT_OK(clReleaseContext(handle)); }
  void operator()(cl_command_queue handle) const { EXPECT_OK(clReleaseCommandQueue(handle)); }
  void operator()(cl_mem handle) const { EXPECT_OK(clReleaseMemObject(handle)); }
  void operator()(cl_sampler handle) const { EXPECT_OK(clReleaseSampler(handle)); }
  void operator()(cl_program handle) const { EXPECT_OK(clReleaseProgram(handle)); }
  void operator()(cl_kernel handle) const { EXPECT_OK(clReleaseKernel(handle)); }
  void operator()(cl_event handle) const { EXPECT_OK(clReleaseEvent(handle)); }
};

/// Holds one reference, and passes for its handle.
template <class Handle> class Owned {
public:
  Owned(Handle handle = nullptr) : handle(handle) {}
  Owned(Owned &&other) noexcept : handle(std::exchange(other.handle, nullptr)) {}
  ~Owned() { reset(); }

  void reset() {
    if (handle)
      Release()(std::exchange(handle, nullptr));
  }
  operator Handle() const { return handle; }
  /// As a result, or as a list of one.
  Handle *address() { return &handle; }

private:
  Handle handle;
};

/// Calls a function whose last parameter is its error code.
template <class Function, class... Arguments> auto make(Function create, Arguments &&...arguments) {
  cl_int status = 1;
  Owned object(create(arguments..., &status));
  EXPECT_OK(status);
  return object;
}

template <class Function, class... Arguments>
cl_int refusal(Function create, Arguments &&...arguments) {
  cl_int status = 1;
  EXPECT_EQ(create(arguments..., &status), nullptr);
  return status;
}

/// Calls a clGet*Info function, which must give exactly a T.
template <class T, class Function, class... Arguments> T info(Function get, Arguments &&...what) {
  size_t size = 0;
  EXPECT_OK(get(what..., 0, nullptr, &size));
  if constexpr (std::is_same_v<T, std::string>) {
    std::string text(size, '?');
    EXPECT_OK(get(what..., size, text.data(), nullptr));
    EXPECT_TRUE(text.ends_with('\0'));
    return text.substr(0, size - 1);
  } else {
    std::array<T, 1> value = {};
    EXPECT_EQ(size, sizeof value);
    EXPECT_OK(get(what..., sizeof value, &value, nullptr));
    return value[0];
  }
}

/// A folder that goes when the tests end. The kernel cache is in it.
const std::filesystem::path &scratchFolder();
void writeFile(const std::filesystem::path &path, const std::string &text);
std::string readFile(const std::filesystem::path &path);

/// The device of the platform whose name starts so.
cl_device_id deviceOf(const std::string &platform);

constexpr const char *addSource =
    "kernel void add(global int *x, int n) { x[get_global_id(0)] += n; }";

/// A context with a queue.
struct Host {
  explicit Host(const std::string &platform = "lanewise") : device(deviceOf(platform)) {}
  explicit Host(cl_device_id device) : device(device) {}

  Owned<cl_command_queue> queueWith(cl_command_queue_properties flags) const {
    return make(clCreateCommandQueue, context, device, flags);
  }
  Owned<cl_mem> buffer(std::vector<int> contents, cl_mem_flags flags = 0) const;
  std::vector<int> read(cl_mem buffer) const;

  Owned<cl_program> fromSource(const std::string &source) const;
  Owned<cl_program> fromBinary(const std::string &binary) const;
  cl_int build(cl_program program, const std::string &options = "") const;
  std::string logOf(cl_program program) const;
  std::string binaryOf(cl_program program) const;
  /// Builds a program that has one kernel.
  Owned<cl_kernel> kernelOf(cl_program program, const std::string &options = "") const;
  Owned<cl_kernel> kernel(const std::string &source, const std::string &options = "") const {
    return kernelOf(fromSource(source), options);
  }

  /// A local size of 0 leaves it to the device.
  cl_int launch(cl_kernel kernel, size_t global, size_t local = 0) const;
  /// Runs a kernel whose first parameter is a buffer with a zero for each work-item.
  std::vector<int> run(cl_kernel kernel, size_t global, size_t local = 0) const;

  cl_device_id device;
  Owned<cl_context> context = make(clCreateContext, nullptr, 1, &device, nullptr, nullptr);
  Owned<cl_command_queue> queue = queueWith(0);
};

struct HostTest : testing::Test, Host {};

template <class T> void setArgument(cl_kernel kernel, cl_uint index, const T &value) {
  static_assert(sizeof(Owned<cl_mem>) == sizeof(void *));
  EXPECT_OK(clSetKernelArg(kernel, index, sizeof(std::array<T, 1>), &value));
}

inline cl_int statusOf(cl_event event) {
  return info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

} // namespace host
