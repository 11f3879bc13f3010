// The one device, which is this machine's processor, and the sub-devices that a host makes of it.
#pragma once

#include "api/opencl/Object.h"

namespace lanewise::opencl {

class Device : public Object<Device, _cl_device_id, CL_INVALID_DEVICE> {
public:
  Device(Device *parent, unsigned cores, llvm::ArrayRef<cl_device_partition_property> partition)
      : parent(parent), cores(cores), partition(partition) {}

  static Device &root();

  /// Null for the root.
  const Ref<Device> parent;
  /// The most threads that one of its launches takes. They are not tied to particular cores.
  const unsigned cores;
  /// The properties that it was made with.
  const std::vector<cl_device_partition_property> partition;
};

using DeviceList = std::vector<Ref<Device>>;

/// Looks up the host's handles, and leaves out repeated ones.
cl_int readDevices(cl_uint count, const cl_device_id *handles, DeviceList &devices);
std::vector<cl_device_id> handlesOf(const DeviceList &devices);
/// Whether the handle is that of a device in the list, or of a part of one.
bool isAmong(cl_device_id handle, const DeviceList &devices);

/// A processor, unless `LANEWISE_DEVICE_TYPE` says otherwise. 0 if that has an unknown value.
cl_device_type deviceType();
/// Success if the device is of that type.
cl_int checkDeviceType(cl_device_type type);

/// The size of the largest memory object.
uint64_t allocationLimit();

} // namespace lanewise::opencl
