// Which LLVM types are *native*, so that SPIR-V computes on them directly, and how others are held.
#pragma once

#include "spirv-format/Profile.h"

#include <llvm/IR/DerivedTypes.h>

namespace lanewise::spirv {

/// The width of the native integer that holds one of 2 to 64 bits. The extra bits are kept zero.
unsigned containerBits(unsigned bits, const Profile &profile);

/// Whether integers of 33 to 64 bits, and addresses, are held as <2 x i32>. Longs.h has the rest.
inline bool splitsLongs(const Profile &profile) {
  return profile.isVulkan() && !profile.allows(spv::Capability::Int64);
}

/// Whether it is an integer of over 64 bits. That is held as <2 x i64>, or as <4 x i32> if the
/// profile `splitsLongs`, with the extra bits zero.
inline bool isWide(const llvm::Type *type) {
  return type->isIntegerTy() && type->getIntegerBitWidth() > 64;
}

/// A Boolean, number or pointer, or a vector of Booleans or numbers, that SPIR-V has as it is.
/// Any other vector is held as an array.
bool isNative(const llvm::Type *type, const Profile &profile);

} // namespace lanewise::spirv
