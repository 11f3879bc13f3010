#include "api/opencl/Device.h"

#include "runtime/Resources.h"

#include <llvm/Support/Process.h>
#include <llvm/Support/raw_ostream.h>

using namespace llvm;
using namespace lanewise;
using namespace lanewise::opencl;

namespace {

/// Reads the cores of each part. `partition` becomes the properties up to their terminator.
cl_int readPartition(const Device &whole, const cl_device_partition_property *properties,
                     ArrayRef<cl_device_partition_property> &partition,
                     SmallVectorImpl<unsigned> &parts) {
  if (!properties || whole.cores == 1)
    return CL_INVALID_VALUE;
  const cl_device_partition_property *next = properties + 1;
  const auto cores = cl_device_partition_property(whole.cores);
  if (properties[0] == CL_DEVICE_PARTITION_EQUALLY) {
    const cl_device_partition_property each = *next++;
    if (each <= 0)
      return CL_INVALID_VALUE;
    if (each >= cores)
      return each == cores ? CL_DEVICE_PARTITION_FAILED : CL_INVALID_DEVICE_PARTITION_COUNT;
    parts.assign(cores / each, each);
  } else if (properties[0] == CL_DEVICE_PARTITION_BY_COUNTS) {
    for (auto left = cores; *next != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; left -= *next++) {
      if (*next < 0 || *next > left)
        return CL_INVALID_DEVICE_PARTITION_COUNT;
      parts.push_back(*next);
    }
    ++next;
  }
  if (parts.empty() || *next != 0)
    return CL_INVALID_VALUE;
  partition = {properties, next + 1};
  return CL_SUCCESS;
}

} // namespace

Device &Device::root() {
  static Device &device = *from((new Device(nullptr, usableCores(), {}))->publish());
  return device;
}

cl_int opencl::readDevices(cl_uint count, const cl_device_id *handles, DeviceList &devices) {
  if (!agree(count, handles))
    return CL_INVALID_VALUE;
  for (const cl_device_id handle : ArrayRef(handles, count)) {
    const Ref<Device> device = Device::from(handle);
    if (!device)
      return CL_INVALID_DEVICE;
    if (!is_contained(devices, device))
      devices.push_back(device);
  }
  return CL_SUCCESS;
}

std::vector<cl_device_id> opencl::handlesOf(const DeviceList &devices) {
  std::vector<cl_device_id> handles;
  for (const Ref<Device> &device : devices)
    handles.push_back(device.get());
  return handles;
}

bool opencl::isAmong(cl_device_id handle, const DeviceList &devices) {
  for (Ref<Device> device = Device::from(handle); device; device = device->parent)
    if (is_contained(devices, device))
      return true;
  return false;
}

cl_device_type opencl::deviceType() {
  static const cl_device_type type = []() -> cl_device_type {
    const std::string name = sys::Process::GetEnv("LANEWISE_DEVICE_TYPE").value_or("");
    if (name.empty() || StringRef(name).equals_insensitive("cpu"))
      return CL_DEVICE_TYPE_CPU;
    if (StringRef(name).equals_insensitive("gpu"))
      return CL_DEVICE_TYPE_GPU;
    errs() << "lanewise: error: LANEWISE_DEVICE_TYPE must be cpu or gpu, not '" << name << "'\n";
    return 0;
  }();
  return type;
}

cl_int opencl::checkDeviceType(cl_device_type type) {
  constexpr cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU |
                                   CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR |
                                   CL_DEVICE_TYPE_CUSTOM;
  if (type != CL_DEVICE_TYPE_ALL && (type == 0 || (type & ~known)))
    return CL_INVALID_DEVICE_TYPE;
  return deviceType() != 0 && (type & (CL_DEVICE_TYPE_DEFAULT | deviceType()))
             ? CL_SUCCESS
             : CL_DEVICE_NOT_FOUND;
}

uint64_t opencl::allocationLimit() { return usableMemory() / 2; }

cl_int clCreateSubDevices(cl_device_id handle, const cl_device_partition_property *properties,
                          cl_uint capacity, cl_device_id *devices, cl_uint *count) {
  Device *whole = Device::from(handle);
  if (!whole)
    return CL_INVALID_DEVICE;
  ArrayRef<cl_device_partition_property> partition;
  SmallVector<unsigned> parts;
  if (const cl_int code = readPartition(*whole, properties, partition, parts))
    return code;
  if (devices && capacity < parts.size())
    return CL_INVALID_VALUE;
  if (devices)
    for (const unsigned cores : parts)
      *devices++ = (new Device(whole, cores, partition))->publish();
  give(count, parts.size());
  return CL_SUCCESS;
}

cl_int clRetainDevice(cl_device_id device) {
  return device == &Device::root() ? CL_SUCCESS : Device::retain(device);
}

cl_int clReleaseDevice(cl_device_id device) {
  return device == &Device::root() ? CL_SUCCESS : Device::release(device);
}
