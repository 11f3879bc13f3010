#include "exec/interp/Scalar.h"

#include "image/ImageTypes.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/DerivedTypes.h>

using namespace llvm;

namespace lanewise::interp {

bool isSupported(const Type &type) {
  if (isa<FixedVectorType, ArrayType, StructType>(type))
    return type.isSized() && all_of(type.subtypes(), [](Type *part) { return isSupported(*part); });
  return type.isIntOrPtrTy() || type.isHalfTy() || type.isFloatTy() || type.isDoubleTy() ||
         type.isVoidTy() || imageTypeOf(type) || isSamplerType(type);
}

uint64_t scalarCount(const Type &type) {
  if (const auto *vector = dyn_cast<FixedVectorType>(&type))
    return vector->getNumElements();
  if (const auto *array = dyn_cast<ArrayType>(&type))
    return SaturatingMultiply(array->getNumElements(), scalarCount(*array->getElementType()));
  if (!type.isStructTy())
    return type.isVoidTy() ? 0 : 1;
  uint64_t count = 0;
  for (const Type *field : type.subtypes())
    count = SaturatingAdd(count, scalarCount(*field));
  return count;
}

/// A poison part becomes undefined bits, so that it does not poison the other parts.
Scalar concatenate(Datum parts) {
  const unsigned width = parts.front().width();
  if (parts.size() == 1 && !parts.front().poison)
    return parts.front();
  Scalar whole(width * parts.size(), 0);
  for (auto [index, part] : enumerate(parts)) {
    whole.bits.insertBits(part.bits, index * width);
    whole.undefined.insertBits(part.poison ? APInt::getAllOnes(width) : part.undefined,
                               index * width);
  }
  return whole;
}

void split(const Scalar &whole, OutDatum parts) {
  if (parts.size() == 1) {
    parts.front() = whole;
    return;
  }
  const unsigned width = whole.width() / parts.size();
  for (auto [index, part] : enumerate(parts)) {
    part.bits = whole.bits.extractBits(width, index * width);
    part.undefined = whole.undefined.extractBits(width, index * width);
    part.poison = whole.poison;
  }
}

Real toReal(const Scalar &scalar) {
  if (scalar.width() == 16)
    return APFloat(APFloat::IEEEhalf(), scalar.bits).convertToDouble();
  return scalar.width() == 32 ? scalar.bits.bitsToFloat() : scalar.bits.bitsToDouble();
}

Scalar fromReal(Real value, unsigned width) {
  if (width == 32)
    return APInt::floatToBits(static_cast<float>(value));
  if (width == 64)
    return APInt::doubleToBits(static_cast<double>(value));
  APFloat half(static_cast<double>(value));
  bool inexact = false;
  half.convert(APFloat::IEEEhalf(), APFloat::rmNearestTiesToEven, &inexact);
  return half.bitcastToAPInt();
}

} // namespace lanewise::interp
