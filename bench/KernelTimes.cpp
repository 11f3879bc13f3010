// A layer for the OpenCL loader that times every kernel of a program by profiling events.
//
//   OPENCL_LAYERS=libbench-kernel-times.so KERNEL_TIMES_FILE=times PROGRAM...
//
// At exit, the process appends a line to the file for each kernel and launch shape. It has the
// name, the global size, the local size, the number of launches, and their nanoseconds:
//
//   blur 1024x768 16x16 10 5230417
//
// A local size that the driver chose is "any", and the time is "failed" if a launch ended with an
// error. Without a file, the lines go to standard error.
//
// The layer also offers the driver's devices to a program that asks only for a GPU.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <fstream>
#include <iostream>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace {

/// The functions of the next layer, or of the driver.
const cl_icd_dispatch *driver = nullptr;

std::string nameOf(cl_kernel kernel) {
  size_t size = 0;
  driver->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, 0, nullptr, &size);
  std::vector<char> name(size + 1);
  driver->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, size, name.data(), nullptr);
  return name.data();
}

std::string spellSizes(cl_uint dimensions, const size_t *sizes) {
  if (!sizes)
    return "any";
  std::string text = std::to_string(sizes[0]);
  for (cl_uint axis = 1; axis < dimensions; ++axis)
    text += 'x' + std::to_string(sizes[axis]);
  return text;
}

/// Sums the launches' times as their events complete. It never waits for one before the exit, so
/// that the program queues its work as it would without the layer.
class Recorder {
public:
  /// Takes over a reference to the event.
  void add(const std::string &label, cl_event event) {
    const std::lock_guard lock(mutex);
    while (!pending.empty() && statusOf(pending.front().event) <= CL_COMPLETE)
      collectOldest();
    pending.push_back({&totals[label], event});
  }

  void write() {
    const std::lock_guard lock(mutex);
    while (!pending.empty()) {
      driver->clWaitForEvents(1, &pending.front().event);
      collectOldest();
    }
    const char *path = std::getenv("KERNEL_TIMES_FILE");
    std::string text;
    for (const auto &[label, total] : totals)
      text += label + ' ' + std::to_string(total.launches) + ' ' +
              (total.failed ? "failed" : std::to_string(total.nanoseconds)) + '\n';
    if (!path || !(std::ofstream(path, std::ios::app) << text << std::flush))
      std::cerr << text;
  }

private:
  struct Total {
    size_t launches = 0;
    cl_ulong nanoseconds = 0;
    bool failed = false;
  };

  struct PendingLaunch {
    Total *total;
    cl_event event;
  };

  /// The status of a launch that ended with an error is negative.
  static cl_int statusOf(cl_event event) {
    cl_int status = CL_INVALID_EVENT;
    driver->clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                           nullptr);
    return status;
  }

  static bool readClock(cl_event event, cl_profiling_info moment, cl_ulong &time) {
    return driver->clGetEventProfilingInfo(event, moment, sizeof time, &time, nullptr) ==
           CL_SUCCESS;
  }

  void collectOldest() {
    const auto [total, event] = pending.front();
    pending.pop_front();
    cl_ulong start = 0;
    cl_ulong end = 0;
    if (statusOf(event) != CL_COMPLETE || !readClock(event, CL_PROFILING_COMMAND_START, start) ||
        !readClock(event, CL_PROFILING_COMMAND_END, end) || end < start)
      total->failed = true;
    ++total->launches;
    total->nanoseconds += end - start;
    driver->clReleaseEvent(event);
  }

  std::mutex mutex;
  std::deque<PendingLaunch> pending;
  std::map<std::string, Total> totals;
};

/// The exit handler is registered at the first launch. That is later than the driver registers its
/// own, so ours runs while the driver still works.
Recorder &recorder() {
  static Recorder *const instance = [] {
    std::atexit([] { recorder().write(); });
    return new Recorder;
  }();
  return *instance;
}

cl_int enqueueKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local,
                     cl_uint waitCount, const cl_event *waitList, cl_event *programsEvent) {
  cl_event event = nullptr;
  const cl_int status = driver->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
                                                       local, waitCount, waitList, &event);
  if (status != CL_SUCCESS)
    return status;
  if (programsEvent) {
    driver->clRetainEvent(event);
    *programsEvent = event;
  }
  recorder().add(nameOf(kernel) + ' ' + spellSizes(dimensions, global) + ' ' +
                     spellSizes(dimensions, local),
                 event);
  return status;
}

cl_int enqueueTask(cl_command_queue queue, cl_kernel kernel, cl_uint waitCount,
                   const cl_event *waitList, cl_event *event) {
  const size_t one = 1;
  return enqueueKernel(queue, kernel, 1, nullptr, &one, &one, waitCount, waitList, event);
}

cl_command_queue createQueue(cl_context context, cl_device_id device,
                             cl_command_queue_properties flags, cl_int *status) {
  return driver->clCreateCommandQueue(context, device, flags | CL_QUEUE_PROFILING_ENABLE, status);
}

cl_command_queue createQueueWithProperties(cl_context context, cl_device_id device,
                                           const cl_queue_properties *given, cl_int *status) {
  std::vector<cl_queue_properties> properties = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE};
  for (; given && given[0]; given += 2) {
    if (given[0] == CL_QUEUE_PROPERTIES)
      properties[1] |= given[1];
    else
      properties.insert(properties.end(), given, given + 2);
  }
  properties.push_back(0);
  return driver->clCreateCommandQueueWithProperties(context, device, properties.data(), status);
}

cl_device_type withProcessors(cl_device_type type) {
  return type & CL_DEVICE_TYPE_GPU ? CL_DEVICE_TYPE_ALL : type;
}

cl_int getDevices(cl_platform_id platform, cl_device_type type, cl_uint capacity,
                  cl_device_id *devices, cl_uint *count) {
  return driver->clGetDeviceIDs(platform, withProcessors(type), capacity, devices, count);
}

cl_context createContextFromType(const cl_context_properties *properties, cl_device_type type,
                                 void (*notify)(const char *, const void *, size_t, void *),
                                 void *data, cl_int *status) {
  return driver->clCreateContextFromType(properties, withProcessors(type), notify, data, status);
}

} // namespace

cl_int clGetLayerInfo(cl_layer_info query, size_t capacity, void *value, size_t *size) {
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (query != CL_LAYER_API_VERSION || (value && capacity < sizeof version))
    return CL_INVALID_VALUE;
  if (value)
    std::memcpy(value, &version, sizeof version);
  if (size)
    *size = sizeof version;
  return CL_SUCCESS;
}

/// The loader passes a call on to the driver where the layer's entry is null.
cl_int clInitLayer(cl_uint driversEntries, const cl_icd_dispatch *target, cl_uint *entries,
                   const cl_icd_dispatch **layer) {
  static cl_icd_dispatch table = {};
  table.clGetDeviceIDs = getDevices;
  table.clCreateContextFromType = createContextFromType;
  table.clCreateCommandQueue = createQueue;
  table.clCreateCommandQueueWithProperties = createQueueWithProperties;
  table.clEnqueueNDRangeKernel = enqueueKernel;
  table.clEnqueueTask = enqueueTask;
  driver = target;
  *entries = std::min<cl_uint>(driversEntries, sizeof table / sizeof(void *));
  *layer = &table;
  return CL_SUCCESS;
}
