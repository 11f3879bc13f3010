// Memory objects. The device shares the host's memory, so each is one range of it, never a copy.
#pragma once

#include "api/opencl/Queue.h"
#include "image/ImageData.h"
#include "runtime/Allocations.h"

namespace lanewise::opencl {

class Memory : public Object<Memory, _cl_mem, CL_INVALID_MEM_OBJECT> {
public:
  Memory(Context &context, cl_mem_flags flags, llvm::MutableArrayRef<std::byte> bytes,
         Memory *parent, llvm::ArrayRef<cl_mem_properties> properties,
         std::optional<ImageLayout> layout = std::nullopt)
      : context(&context), parent(parent), flags(flags), bytes(bytes), properties(properties),
        layout(layout) {
    // The sanitizer does not see what is written to a buffer through an image.
    if (parent && layout)
      allocations::markSet(bytes.data(), bytes.size());
  }
  /// Frees the bytes, unless they are the host's or the parent's.
  ~Memory();

  /// Look up a handle. They return null unless it is a live buffer, or a live image.
  static Memory *buffer(cl_mem handle);
  static Memory *image(cl_mem handle);

  bool contains(size_t offset, size_t size) const {
    return offset <= bytes.size() && size <= bytes.size() - offset;
  }
  bool hostMayRead() const { return !(flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)); }
  bool hostMayWrite() const { return !(flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)); }

  void addMapping(const void *address);
  /// False if nothing is mapped there.
  bool removeMapping(const void *address);
  size_t mappingCount() const;

  const Ref<Context> context;
  /// The object whose bytes these are part of, if any.
  const Ref<Memory> parent;
  const cl_mem_flags flags;
  const llvm::MutableArrayRef<std::byte> bytes;
  const std::vector<cl_mem_properties> properties;
  /// Only an image has one.
  const std::optional<ImageLayout> layout;
  /// Distinguishes this object from a released one that had the same address.
  const uint64_t serial = ++created;
  DestructorCallbacks<cl_mem> destructorCallbacks;

private:
  static inline std::atomic<uint64_t> created = 0;

  mutable ForkSafeMutex mutex;
  std::vector<const void *> mappings;
};

bool areValidFlags(cl_mem_flags flags);
/// The flags of a sub-buffer or view. It inherits what it omits, and may not allow more access.
std::optional<cl_mem_flags> flagsOfPart(cl_mem_flags flags, cl_mem_flags whole);

/// Validates a command and one memory object that it uses. `memory` is null for an invalid handle.
cl_int checkOperand(const Submission &submission, const Memory *memory);

} // namespace lanewise::opencl
