#include "api/opencl/Context.h"

#include "api/opencl/Platform.h"

#include <llvm/ADT/SmallSet.h>

using namespace llvm;
using namespace lanewise::opencl;

namespace {

cl_int checkProperties(ArrayRef<cl_context_properties> properties) {
  SmallSet<cl_context_properties, 2> seen;
  for (; properties.size() > 1; properties = properties.drop_front(2)) {
    const cl_context_properties name = properties[0];
    const cl_context_properties value = properties[1];
    if (!seen.insert(name).second)
      return CL_INVALID_PROPERTY;
    if (name == CL_CONTEXT_PLATFORM) {
      if (value != reinterpret_cast<cl_context_properties>(thePlatform()))
        return CL_INVALID_PLATFORM;
    } else if (name != CL_CONTEXT_INTEROP_USER_SYNC || (value != CL_TRUE && value != CL_FALSE)) {
      return CL_INVALID_PROPERTY;
    }
  }
  return CL_SUCCESS;
}

/// `validity` is the result of validating the host's device list or device type.
cl_context createContext(const cl_context_properties *properties, DeviceList devices,
                         cl_int validity, Context::Notify notify, void *data, cl_int *status) {
  if (const cl_int code = checkProperties(propertyList(properties)))
    return fail(status, code);
  if (!notify && data)
    return fail(status, CL_INVALID_VALUE);
  if (validity != CL_SUCCESS)
    return fail(status, validity);
  return succeed(
      status, (new Context(std::move(devices), propertyList(properties), notify, data))->publish());
}

} // namespace

cl_int Context::report(cl_int code, Error reason) const {
  const std::string text = toString(std::move(reason));
  if (notify)
    notify(text.c_str(), nullptr, 0, notifyData);
  return code;
}

cl_int Context::checkDevices(cl_uint count, const cl_device_id *handles) const {
  if (!agree(count, handles))
    return CL_INVALID_VALUE;
  return all_of(ArrayRef(handles, count), [&](cl_device_id each) { return isAmong(each, devices); })
             ? CL_SUCCESS
             : CL_INVALID_DEVICE;
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *handles, Context::Notify notify, void *data,
                           cl_int *status) {
  DeviceList devices;
  const cl_int validity = count == 0 ? CL_INVALID_VALUE : readDevices(count, handles, devices);
  return createContext(properties, std::move(devices), validity, notify, data, status);
}

cl_context clCreateContextFromType(const cl_context_properties *properties, cl_device_type type,
                                   Context::Notify notify, void *data, cl_int *status) {
  return createContext(properties, {&Device::root()}, checkDeviceType(type), notify, data, status);
}

cl_int clSetContextDestructorCallback(cl_context handle,
                                      DestructorCallbacks<cl_context>::Function function,
                                      void *data) {
  Context *context = Context::from(handle);
  return context ? context->destructorCallbacks.add(function, data) : CL_INVALID_CONTEXT;
}

cl_int clGetContextInfo(cl_context handle, cl_context_info name, size_t capacity, void *place,
                        size_t *size) {
  const Context *context = Context::from(handle);
  if (!context)
    return CL_INVALID_CONTEXT;
  const Reply reply{capacity, place, size};
  switch (name) {
  case CL_CONTEXT_REFERENCE_COUNT:
    return reply.value<cl_uint>(context->hostReferences());
  case CL_CONTEXT_NUM_DEVICES:
    return reply.value<cl_uint>(context->devices.size());
  case CL_CONTEXT_DEVICES:
    return reply.list<cl_device_id>(handlesOf(context->devices));
  case CL_CONTEXT_PROPERTIES:
    return reply.list<cl_context_properties>(context->properties);
  default:
    return CL_INVALID_VALUE;
  }
}
