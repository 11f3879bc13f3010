// The objects of one type that a program has handles for, so that a stale handle gives an error.
#pragma once

#include "api/cuda/Api.h"

#include <memory>
#include <unordered_map>

namespace lanewise::cuda {

/// It must be a global variable. A reset of the device empties it.
template <class Object, class Handle> class Handles {
public:
  static Handle of(const Object *object) {
    return reinterpret_cast<Handle>(const_cast<Object *>(object));
  }

  /// Keeps the object, and stores its handle.
  cudaError_t add(Handle *place, std::shared_ptr<Object> object) {
    if (!place)
      return cudaErrorInvalidValue;
    *place = of(object.get());
    objects[*place] = std::move(object);
    return cudaSuccess;
  }

  /// Null if there is none.
  std::shared_ptr<Object> find(Handle handle) const {
    const auto found = objects.find(handle);
    return found == objects.end() ? nullptr : found->second;
  }

  /// Calls `use` with the object, which lives until that returns.
  cudaError_t with(Handle handle, const auto &use) const {
    const std::shared_ptr<Object> object = find(handle);
    return object ? use(*object) : invalid;
  }

  cudaError_t remove(Handle handle) { return objects.erase(handle) ? cudaSuccess : invalid; }

  /// The error for a handle that is not known.
  explicit Handles(cudaError_t invalid = cudaErrorInvalidResourceHandle) : invalid(invalid) {}

private:
  const cudaError_t invalid;
  std::unordered_map<Handle, std::shared_ptr<Object>> objects;
  OnReset reset{[this] { objects.clear(); }};
};

} // namespace lanewise::cuda
