// Each lane's address as a scalar, for accesses that are made lane by lane.
#pragma once

#include "vectorize/Progression.h"

namespace lanewise {

using LaneAddresses = llvm::SmallVector<llvm::Value *>;

/// For when all lanes are active, and the progression's condition holds.
LaneAddresses addressesOf(WideningState &lanes, const Progression &progression);

/// For any address of the access. An inactive lane gets that of an active one.
LaneAddresses activeAddresses(WideningState &lanes, const llvm::Instruction &access);

/// The same, but an inactive lane gets `spare`.
LaneAddresses addressesOr(WideningState &lanes, const llvm::Instruction &access,
                          llvm::Value *spare);

} // namespace lanewise
