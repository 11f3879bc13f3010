// PTX's `cvt`, and the encodings of its floating-point types.
#include "import/Operations.h"
#include "import/PtxEmitter.h"

using namespace llvm;

namespace lanewise::ptx {
namespace {

Type *realType(Emitter &emitter, unsigned bits) {
  return bits == 16   ? emitter.getHalfTy()
         : bits == 32 ? emitter.getFloatTy()
                      : emitter.getDoubleTy();
}

Value *bitsOf(Emitter &emitter, Value *real) {
  return emitter.CreateBitCast(real, emitter.getIntNTy(real->getType()->getScalarSizeInBits()));
}

const fltSemantics &semanticsOf(const DataType &type) {
  return type.kind == DataType::BrainFloat ? APFloat::BFloat()
         : type.elementBits() == 16        ? APFloat::IEEEhalf()
         : type.bits == 32                 ? APFloat::IEEEsingle()
                                           : APFloat::IEEEdouble();
}

/// Replaces the bits of a subnormal number by those of a zero with its sign.
Value *flush(Emitter &emitter, Value *bits, const DataType &type) {
  Value *exponent = emitter.CreateAnd(bits, APFloat::getInf(semanticsOf(type)).bitcastToAPInt());
  Value *sign = emitter.CreateAnd(bits, APInt::getSignMask(type.elementBits()));
  return emitter.CreateSelect(emitter.CreateIsNull(exponent), sign, bits);
}

/// Rounds a float's lowest `count` bits away. An empty `rounding` is to nearest with ties away from
/// zero.
Value *roundBits(Emitter &emitter, Value *real, unsigned count, std::optional<Rounding> rounding) {
  Value *bits = bitsOf(emitter, real);
  const uint32_t mask = maskTrailingOnes<uint32_t>(count);
  Value *increment = emitter.getInt32(rounding ? 0 : mask / 2 + 1);
  if (rounding == Rounding::NearestEven)
    increment = emitter.CreateAdd(emitter.CreateAnd(emitter.CreateLShr(bits, count), 1),
                                  emitter.getInt32(mask / 2));
  else if (rounding && rounding != Rounding::TowardZero)
    increment =
        emitter.CreateSelect(rounding == Rounding::TowardNegative ? emitter.CreateIsNeg(bits)
                                                                  : emitter.CreateIsNotNeg(bits),
                             emitter.getInt32(mask), increment);
  Value *rounded = emitter.CreateAdd(bits, increment);
  return emitter.CreateAnd(
      emitter.CreateSelect(emitter.CreateFCmpUNO(real, real), emitter.getInt32(INT32_MAX), rounded),
      ~mask);
}

/// Converts any number to a float, rounding to odd.
Value *toOddFloat(Emitter &emitter, Value *number, bool isSigned) {
  if (number->getType()->isFloatTy())
    return number;
  const auto toward = [&](Rounding rounding) {
    return bitsOf(emitter, convertNumber(emitter, number, emitter.getFloatTy(),
                                         {.fromSigned = isSigned, .rounding = rounding}));
  };
  Value *down = toward(Rounding::TowardNegative), *up = toward(Rounding::TowardPositive);
  return emitter.CreateBitCast(
      emitter.CreateSelect(emitter.CreateTrunc(down, emitter.getInt1Ty()), down, up),
      emitter.getFloatTy());
}

/// The bits of one element of `type`, for an integer or a real.
Value *encode(Emitter &emitter, Value *number, bool isSigned, const DataType &type,
              Rounding rounding) {
  if (type.kind == DataType::BrainFloat)
    return partOf(emitter, roundBits(emitter, toOddFloat(emitter, number, isSigned), 16, rounding),
                  1, 16);
  return bitsOf(emitter, convertNumber(emitter, number, realType(emitter, type.elementBits()),
                                       {.fromSigned = isSigned, .rounding = rounding}));
}

Value *roundToWhole(Emitter &emitter, Value *real, Rounding rounding) {
  constexpr BuiltinId byRounding[] = {BuiltinId::Rint, BuiltinId::Trunc, BuiltinId::Ceil,
                                      BuiltinId::Floor};
  return emitter.call(byRounding[unsigned(rounding)], real);
}

/// It always saturates. A NaN gives 0, or just the highest bit if either type has 64 bits.
Value *realToInteger(Emitter &emitter, Value *real, const DataType &to) {
  emitter.take("sat");
  const std::optional<Rounding> rounding = emitter.takeRounding("i");
  if (!rounding)
    emitter.require("rni rzi rpi rmi");
  Value *result = convertNumber(emitter, real, emitter.getIntNTy(to.bits),
                                {.toSigned = to.isSigned(), .rounding = rounding});
  if (to.bits < 64 && !real->getType()->isDoubleTy())
    return result;
  return emitter.CreateSelect(emitter.CreateFCmpUNO(real, real),
                              emitter.getInt(APInt::getSignMask(to.bits)), result);
}

/// Applies `.satfinite`. A NaN stays.
Value *clampToFinite(Emitter &emitter, Value *real, const DataType &to) {
  Value *largest =
      ConstantFP::get(real->getType(), APFloat::getLargest(semanticsOf(to)).convertToDouble());
  Value *limit = emitter.call(BuiltinId::Copysign, {largest, real});
  return emitter.CreateSelect(emitter.CreateFCmpOGT(emitter.call(BuiltinId::Fabs, real), largest),
                              limit, real);
}

/// A packed result takes its upper half from the first input.
Value *realsToReals(Emitter &emitter, const DataType &from, const DataType &to, bool flushes) {
  const bool saturates = emitter.take("sat"), rectifies = emitter.take("relu");
  const bool staysFinite = to.elementBits() == 16 && emitter.take("satfinite");
  const std::optional<Rounding> whole = emitter.takeRounding("i");
  SmallVector<Value *, 2> reals;
  for (const unsigned index : reverse(seq(to.count))) {
    Value *real =
        toReals(emitter, emitter.read(1 + index, from), from, flushes && from.name == "f32")[0];
    real = clampReal(emitter, whole ? roundToWhole(emitter, real, *whole) : real, saturates,
                     rectifies);
    reals.push_back(staysFinite ? clampToFinite(emitter, real, to) : real);
  }
  const std::optional<Rounding> rounding = emitter.takeRounding();
  if (to.name != "tf32")
    return fromReals(emitter, reals, to, rounding.value_or(Rounding::NearestEven),
                     flushes && to.name == "f32");
  if (!rounding)
    emitter.require("rna");
  return roundBits(emitter, emitter.CreateFPCast(reals[0], emitter.getFloatTy()), 13, rounding);
}

} // namespace

SmallVector<Value *, 2> toReals(Emitter &emitter, Value *bits, const DataType &type, bool flushes) {
  SmallVector<Value *, 2> reals;
  for (const unsigned index : seq(type.count)) {
    Value *element = partOf(emitter, bits, index, type.elementBits());
    if (flushes)
      element = flush(emitter, element, type);
    if (type.kind == DataType::BrainFloat)
      element = concatenate(emitter, {emitter.getInt16(0), element});
    Value *real =
        emitter.CreateBitCast(element, realType(emitter, element->getType()->getIntegerBitWidth()));
    reals.push_back(real->getType()->isHalfTy() ? emitter.CreateFPExt(real, emitter.getFloatTy())
                                                : real);
  }
  return reals;
}

Value *fromReals(Emitter &emitter, ArrayRef<Value *> reals, const DataType &type, Rounding rounding,
                 bool flushes) {
  SmallVector<Value *, 2> elements;
  for (Value *real : reals) {
    Value *bits = encode(emitter, real, true, type, rounding);
    elements.push_back(flushes ? flush(emitter, bits, type) : bits);
  }
  return concatenate(emitter, elements);
}

Value *clampReal(Emitter &emitter, Value *real, bool saturates, bool rectifies) {
  Value *zero = ConstantFP::get(real->getType(), 0), *one = ConstantFP::get(real->getType(), 1);
  if (rectifies)
    return emitter.CreateSelect(emitter.CreateFCmpUGT(real, zero), real, zero);
  if (!saturates)
    return real;
  real = emitter.CreateSelect(emitter.CreateFCmpOGT(real, zero), real, zero);
  return emitter.CreateSelect(emitter.CreateFCmpOLT(real, one), real, one);
}

Value *roundToOdd(Emitter &emitter, Value *rounded, Value *error) {
  Value *bits = bitsOf(emitter, rounded);
  Value *isTooLarge = emitter.CreateIsNeg(emitter.CreateXor(bits, bitsOf(emitter, error)));
  Value *odd =
      emitter.CreateOr(emitter.CreateSub(bits, emitter.CreateZExt(isTooLarge, bits->getType())), 1);
  Value *isInexact = emitter.CreateFCmpONE(error, ConstantFP::get(error->getType(), 0));
  return emitter.CreateBitCast(emitter.CreateSelect(isInexact, odd, bits), rounded->getType());
}

void convert(Emitter &emitter) {
  const DataType to = emitter.type(0), from = emitter.type(1);
  const bool flushes = emitter.take("ftz");
  if (from.count != 1 || (to.count != 1 && !from.isFloat()))
    return emitter.refuse();
  if (from.isFloat() && to.isFloat())
    return emitter.result(realsToReals(emitter, from, to, flushes));
  Value *bits = emitter.read(1, from);
  if (from.isFloat())
    return emitter.result(realToInteger(emitter, toReals(emitter, bits, from, flushes)[0], to),
                          to.isSigned());
  if (to.isFloat())
    return emitter.result(encode(emitter, bits, from.isSigned(), to,
                                 emitter.takeRounding().value_or(Rounding::NearestEven)));
  emitter.result(convertNumber(emitter, bits, emitter.getIntNTy(to.bits),
                               {from.isSigned(), to.isSigned(), emitter.take("sat")}),
                 to.isSigned());
}

} // namespace lanewise::ptx
