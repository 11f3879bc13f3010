// Finds addresses that are affine in the lane number, so that one vector access serves all lanes.
#pragma once

#include "vectorize/WideningState.h"

#include <optional>

namespace lanewise {

/// If `condition` is true, each active lane i has the value `base + i * stride`. Lane 0 need not be
/// active, so `base` may be a value that the program never computes.
struct Progression {
  llvm::Value *base;
  int64_t stride;
  /// A scalar i1, or null if the progression always holds.
  llvm::Value *condition = nullptr;
  /// Whether `condition` includes the guess that a run-time factor, as in `x[id * incx]`, is 1.
  bool needsUnitFactor = false;
};

/// Emits scalar code for the base and the condition of an address. It goes beyond the uniformity
/// analysis by testing at run time what that cannot prove. For example, `p[min(id, n)]` has the
/// stride of `p[id]` if the last lane's `id <= n`, and `p[id % w]` has it if all lanes are in one
/// row.
///
/// Every active lane must access the address, since that is what proves that it is not poison.
std::optional<Progression> findProgression(WideningState &lanes, const llvm::Use &address);

/// If `index`, an index of the address, is extended from 32 bits and cannot be near wrapping, this
/// is the operand of that extension. That holds if the address stays within a small object: any
/// local or private one, or a buffer of a function with `smallBuffersAttribute`.
const llvm::Use *smallIndexOf(const llvm::User &address, const llvm::Value &index);

} // namespace lanewise
