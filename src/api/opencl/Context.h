// Contexts. All devices share the host's memory, so a context only says which objects belong
// together.
#pragma once

#include "api/opencl/Device.h"

#include <llvm/Support/Error.h>

namespace lanewise::opencl {

class Context : public Object<Context, _cl_context, CL_INVALID_CONTEXT> {
public:
  using Notify = void(CL_CALLBACK *)(const char *, const void *, size_t, void *);

  Context(DeviceList devices, llvm::ArrayRef<cl_context_properties> properties, Notify notify,
          void *notifyData)
      : devices(std::move(devices)), properties(properties), notify(notify),
        notifyData(notifyData) {}
  ~Context() { destructorCallbacks.caller(this)(); }

  /// Tells the host's callback why a call fails, and returns `code`.
  cl_int report(cl_int code, llvm::Error reason) const;

  /// Success if each entry is one of its devices, or a part of one.
  cl_int checkDevices(cl_uint count, const cl_device_id *handles) const;

  const DeviceList devices;
  const std::vector<cl_context_properties> properties;
  DestructorCallbacks<cl_context> destructorCallbacks;

private:
  const Notify notify;
  void *const notifyData;
};

} // namespace lanewise::opencl
