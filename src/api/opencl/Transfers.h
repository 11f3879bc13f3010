// What the commands on buffers and on images have in common.
#pragma once

#include "api/opencl/Box.h"
#include "api/opencl/Memory.h"

namespace lanewise::opencl {

/// One end of a copy. The box is missing if the host's description of it is not valid.
struct End {
  /// Null for the host's memory.
  Ref<Memory> buffer;
  std::byte *base;
  std::optional<Box> box;
};

End onHost(const void *pointer, std::optional<Box> box);

cl_int submitCopy(const Submission &submission, cl_command_type type, bool blocking, End source,
                  End target);

/// Maps `memory` from `offset` on.
void *submitMap(const Submission &submission, cl_command_type type, bool blocking, Memory &memory,
                cl_map_flags flags, size_t offset, cl_int *status);

/// A pattern that a host wants memory filled with.
class FillPattern {
public:
  /// Empty unless the pattern is a value of some OpenCL type, and fits the range a whole number of
  /// times.
  static std::optional<FillPattern> read(const void *pattern, size_t patternSize, uintptr_t start,
                                         size_t size);

  operator llvm::ArrayRef<std::byte>() const { return {bytes.data(), size}; }

private:
  std::array<std::byte, sizeof(cl_long16)> bytes = {};
  size_t size = 0;
};

bool areValidMapFlags(cl_map_flags flags);
bool areValidMigrationFlags(cl_mem_migration_flags flags);

/// The size of the pattern is a power of two, and divides that of `bytes`.
void fillBytes(llvm::MutableArrayRef<std::byte> bytes, llvm::ArrayRef<std::byte> pattern);

} // namespace lanewise::opencl
