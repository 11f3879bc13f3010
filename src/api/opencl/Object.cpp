#include "api/opencl/Object.h"

#include <llvm/ADT/DenseMap.h>

namespace lanewise::opencl::handles {
namespace {

struct Registry {
  ForkSafeMutex mutex;
  llvm::DenseMap<const void *, cl_int> kinds;
};

/// Never destroyed: the host may release objects from its own static destructors.
Registry &registry() {
  static Registry &instance = *new Registry;
  return instance;
}

} // namespace

void add(const void *handle, cl_int kind) {
  const std::scoped_lock lock(registry().mutex);
  registry().kinds[handle] = kind;
}

void remove(const void *handle) {
  const std::scoped_lock lock(registry().mutex);
  registry().kinds.erase(handle);
}

bool contains(const void *handle, cl_int kind) {
  // DenseMap's reserved keys are negative addresses, which no user-space object has.
  if (reinterpret_cast<intptr_t>(handle) <= 0)
    return false;
  const std::scoped_lock lock(registry().mutex);
  return registry().kinds.lookup(handle) == kind;
}

} // namespace lanewise::opencl::handles
