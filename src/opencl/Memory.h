// Memory objects. The device shares the host's memory, so each is one range of it, never a copy.
#pragma once

#include "opencl/Queue.h"

namespace lanewise::opencl {

class Memory : public Object<Memory, _cl_mem, CL_INVALID_MEM_OBJECT> {
public:
  Memory(Context &context, cl_mem_flags flags, llvm::MutableArrayRef<std::byte> bytes,
         Memory *parent, llvm::ArrayRef<cl_mem_properties> properties)
      : context(&context), parent(parent), flags(flags), bytes(bytes), properties(properties) {}
  /// Frees the bytes, unless they are the host's or the parent's.
  ~Memory();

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
  DestructorCallbacks<cl_mem> destructorCallbacks;

private:
  mutable std::mutex mutex;
  std::vector<const void *> mappings;
};

/// What is wrong with a command on this memory object, which is null for a wrong handle.
cl_int checkOperand(const Submission &submission, const Memory *memory);

} // namespace lanewise::opencl
