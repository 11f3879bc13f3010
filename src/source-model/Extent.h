// How much memory one work-item reads or writes in one access.
#pragma once

#include <llvm/IR/Instruction.h>

#include <optional>

namespace lanewise::source_model {

struct Extent {
  /// A vector of three components is padded to four in an array, and `bytes` includes that.
  uint64_t bytes = 0, padding = 0;
  /// A GPU moves at most 16 aligned bytes for each lane at once, so a larger access, or a struct
  /// that is less aligned than its size, takes several requests of this size.
  unsigned requestBytes = 0;
};

/// For a load, a store, an atomic, or a copy or fill whose length is constant. A front end may have
/// split the access of a struct into one for each field, as for `__ldg` of a `float4`. Each of them
/// then has the extent of the whole.
std::optional<Extent> extentOf(const llvm::Instruction &access);

} // namespace lanewise::source_model
