#include "target/spirv/NativeTypes.h"

using namespace llvm;

namespace lanewise::spirv {

unsigned containerBits(unsigned bits, const Profile &profile) {
  if ((bits == 8 && profile.allows(spv::Capability::Int8)) ||
      (bits == 16 && profile.allows(spv::Capability::Int16)))
    return bits;
  return bits <= 32 ? 32 : 64;
}

bool isNative(const Type *type, const Profile &profile) {
  if (const auto *vector = dyn_cast<FixedVectorType>(type)) {
    const unsigned count = vector->getNumElements();
    if (splitsLongs(profile) && type->isIntOrIntVectorTy(64))
      return false;
    const bool hasLong = !profile.isVulkan() && profile.allows(spv::Capability::Vector16);
    return ((count >= 2 && count <= 4) || (hasLong && (count == 8 || count == 16))) &&
           !type->isPtrOrPtrVectorTy() && isNative(vector->getElementType(), profile);
  }
  // A Vulkan device without Float16 gets a half as it gets any integer of 16 bits.
  if (type->isHalfTy() && profile.isVulkan() && !profile.allows(spv::Capability::Float16))
    return profile.allows(spv::Capability::Int16);
  if (!type->isIntegerTy())
    return type->isFloatingPointTy() || type->isPointerTy();
  const unsigned bits = type->getIntegerBitWidth();
  return bits == 1 || bits == containerBits(bits, profile);
}

} // namespace lanewise::spirv
