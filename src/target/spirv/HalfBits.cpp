#include "target/spirv/HalfBits.h"

using namespace llvm;

namespace lanewise::spirv {
namespace {

constexpr unsigned halfFraction = 10, halfBias = 15;
constexpr uint64_t halfSign = 0x8000, halfInfinity = 0x7c00, halfQuietNan = 0x7e00;

/// The bits of a half for those of a finite, positive number, which has `fraction` bits after its
/// point. They are past `halfInfinity` if it overflows. `goesUp` is null to round to nearest.
Value *roundMagnitude(IRBuilderBase &builder, Value *magnitude, unsigned fraction, Value *goesUp) {
  const unsigned width = magnitude->getType()->getIntegerBitWidth();
  const auto number = [&](uint64_t value) { return builder.getIntN(width, value); };
  const auto least = [&](Value *left, Value *right) {
    return builder.CreateBinaryIntrinsic(Intrinsic::umin, left, right);
  };
  // The exponent field of the least normal half. A smaller number loses more digits.
  Value *leastNormal = number(maskTrailingOnes<uint64_t>(width - fraction - 2) - halfBias + 1);
  Value *exponent = builder.CreateLShr(magnitude, fraction);
  Value *capped = least(exponent, leastNormal);
  // Below the normal halves this leaves the digits. Above, it also leaves the half's exponent.
  Value *surplus = builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, capped, number(1));
  Value *digits = builder.CreateSub(magnitude, builder.CreateShl(surplus, fraction));
  Value *shift = least(
      builder.CreateAdd(builder.CreateSub(leastNormal, capped), number(fraction - halfFraction)),
      number(fraction + 2));
  Value *allLost = builder.CreateSub(builder.CreateShl(number(1), shift), number(1));
  Value *bias = nullptr;
  if (goesUp) {
    bias = builder.CreateSelect(goesUp, allLost, number(0));
  } else {
    Value *isOdd = builder.CreateAnd(builder.CreateLShr(digits, shift), 1);
    bias = builder.CreateAdd(builder.CreateLShr(allLost, 1), isOdd);
  }
  return builder.CreateLShr(builder.CreateAdd(digits, bias), shift);
}

} // namespace

Value *floatOfHalfBits(IRBuilderBase &builder, Value *bits) {
  constexpr unsigned floatFraction = 23, floatBias = 127;
  Type *real = builder.getFloatTy(), *word = builder.getInt32Ty();
  bits = builder.CreateZExt(bits, word);
  Value *sign = builder.CreateShl(builder.CreateAnd(bits, halfSign), 16);
  Value *magnitude = builder.CreateAnd(bits, halfSign - 1);
  Value *isFinite = builder.CreateICmpULT(magnitude, builder.getInt32(halfInfinity));
  Value *moved = builder.CreateShl(magnitude, floatFraction - halfFraction);
  Value *normal = builder.CreateAdd(
      moved,
      builder.CreateSelect(isFinite, builder.getInt32((floatBias - halfBias) << floatFraction),
                           builder.getInt32((255 - 31) << floatFraction)));
  Value *denormal = builder.CreateBitCast(
      builder.CreateFMul(builder.CreateSIToFP(magnitude, real), ConstantFP::get(real, 0x1p-24)),
      word);
  Value *isDenormal = builder.CreateICmpULT(magnitude, builder.getInt32(1 << halfFraction));
  return builder.CreateBitCast(
      builder.CreateOr(builder.CreateSelect(isDenormal, denormal, normal), sign), real);
}

Value *halfBitsOf(IRBuilderBase &builder, Value *number, Rounding rounding) {
  const unsigned width = number->getType()->getScalarSizeInBits();
  const unsigned fraction = number->getType()->getFPMantissaWidth() - 1;
  const auto constant = [&](uint64_t value) { return builder.getIntN(width, value); };
  Value *bits = builder.CreateBitCast(number, builder.getIntNTy(width));
  Value *isNegative = builder.CreateIsNeg(bits);
  Value *magnitude = builder.CreateAnd(bits, APInt::getSignedMaxValue(width));
  Value *goesUp = rounding == Rounding::NearestEven      ? nullptr
                  : rounding == Rounding::TowardZero     ? builder.getFalse()
                  : rounding == Rounding::TowardNegative ? isNegative
                                                         : builder.CreateNot(isNegative);
  Value *largest = constant(halfInfinity);
  if (goesUp)
    largest = builder.CreateSelect(goesUp, largest, constant(halfInfinity - 1));
  Value *finite = builder.CreateBinaryIntrinsic(
      Intrinsic::umin, roundMagnitude(builder, magnitude, fraction, goesUp), largest);

  Value *infinity = builder.getInt(APInt::getBitsSet(width, fraction, width - 1));
  Value *nan = builder.CreateOr(
      builder.CreateAnd(builder.CreateLShr(magnitude, fraction - halfFraction), halfSign - 1),
      halfQuietNan);
  Value *special =
      builder.CreateSelect(builder.CreateICmpEQ(magnitude, infinity), constant(halfInfinity), nan);
  Value *result = builder.CreateSelect(builder.CreateICmpULT(magnitude, infinity), finite, special);
  result =
      builder.CreateOr(result, builder.CreateSelect(isNegative, constant(halfSign), constant(0)));
  return builder.CreateTrunc(result, builder.getInt16Ty());
}

} // namespace lanewise::spirv
