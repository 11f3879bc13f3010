// The objects behind the host's handles: how they are recognized, and how long they live.
#pragma once

#include "api/opencl/Api.h"
#include "runtime/Fork.h"

#include <llvm/ADT/IntrusiveRefCntPtr.h>

#include <atomic>
#include <vector>

namespace lanewise::opencl {

extern const cl_icd_dispatch dispatchTable;

/// What the loader expects a handle to point to.
struct Handle {
  const cl_icd_dispatch *dispatch = &dispatchTable;
};

} // namespace lanewise::opencl

struct _cl_platform_id : lanewise::opencl::Handle {};
struct _cl_device_id : lanewise::opencl::Handle {};
struct _cl_context : lanewise::opencl::Handle {};
struct _cl_command_queue : lanewise::opencl::Handle {};
struct _cl_mem : lanewise::opencl::Handle {};
struct _cl_program : lanewise::opencl::Handle {};
struct _cl_kernel : lanewise::opencl::Handle {};
struct _cl_event : lanewise::opencl::Handle {};

namespace lanewise::opencl {

template <class T> using Ref = llvm::IntrusiveRefCntPtr<T>;

/// The handles that the host has been given and that still live. A handle is looked up here before
/// it is read, so a stale one, or another driver's, gets an error code.
namespace handles {
void add(const void *handle, cl_int kind);
void remove(const void *handle);
bool contains(const void *handle, cl_int kind);
} // namespace handles

/// An object lives while the host or another object refers to it. `Invalid` is the error code for
/// a wrong handle of this kind, and `Counted` is the base class that counts references.
template <class Derived, class Base, cl_int Invalid,
          class Counted = llvm::ThreadSafeRefCountedBase<Derived>>
class Object : public Base, public Counted {
public:
  static Derived *from(Base *handle) {
    return handles::contains(handle, Invalid) ? static_cast<Derived *>(handle) : nullptr;
  }

  static cl_int check(Base *handle) { return from(handle) ? CL_SUCCESS : Invalid; }

  /// Gives the host its first reference.
  Base *publish() {
    this->Retain();
    hostCount = 1;
    published = true;
    handles::add(static_cast<Base *>(this), Invalid);
    return this;
  }

  static cl_int retain(Base *handle) {
    Object *object = from(handle);
    if (!object)
      return Invalid;
    object->Retain();
    ++object->hostCount;
    return CL_SUCCESS;
  }

  /// The host cannot give up a reference that another object holds.
  static cl_int release(Base *handle) {
    Object *object = from(handle);
    if (!object)
      return Invalid;
    cl_uint count = object->hostCount;
    do {
      if (count == 0)
        return Invalid;
    } while (!object->hostCount.compare_exchange_weak(count, count - 1));
    object->Release();
    return CL_SUCCESS;
  }

  cl_uint hostReferences() const { return hostCount; }

private:
  friend Derived;

  explicit Object(auto... arguments) : Counted(arguments...) {}
  // NOLINTNEXTLINE(modernize-use-override): only some `Counted` have a virtual destructor.
  ~Object() {
    if (published)
      handles::remove(static_cast<Base *>(this));
  }

  std::atomic<cl_uint> hostCount = 0;
  bool published = false;
};

/// The callbacks that the host has registered for an object's destruction.
template <class HandleType> class DestructorCallbacks {
public:
  using Function = void(CL_CALLBACK *)(HandleType, void *);

  cl_int add(Function function, void *data) {
    if (!function)
      return CL_INVALID_VALUE;
    const std::scoped_lock lock(mutex);
    callbacks.emplace_back(function, data);
    return CL_SUCCESS;
  }

  bool empty() const { return callbacks.empty(); }

  /// Returns a function that calls them, newest first. It may outlive the object.
  auto caller(HandleType handle) const {
    return [handle, callbacks = callbacks] {
      for (const auto &[function, data] : llvm::reverse(callbacks))
        function(handle, data);
    };
  }

private:
  ForkSafeMutex mutex;
  std::vector<std::pair<Function, void *>> callbacks;
};

} // namespace lanewise::opencl
