// PTX's integer arithmetic, with the carry flag.
#include "import/PtxEmitter.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise::ptx {
namespace {

Value *carryFlag(Emitter &emitter) {
  return emitter.CreateCall(
      emitter.module().getOrInsertFunction(carryFunction, emitter.getPtrTy()));
}

/// Adds or subtracts. `addc`, `subc` and `madc` take the carry flag in, and `.cc` writes it. In a
/// subtraction, the flag is the borrow.
Value *accumulate(Emitter &emitter, Value *a, Value *b, bool subtracts) {
  if (emitter.type().name == "s32" && emitter.take("sat"))
    return emitter.CreateBinaryIntrinsic(subtracts ? Intrinsic::ssub_sat : Intrinsic::sadd_sat, a,
                                         b);
  const bool writesFlag = emitter.take("cc");
  Value *carry = emitter.getFalse();
  const auto step = [&](Value *x, Value *y) {
    Value *result = subtracts ? emitter.CreateSub(x, y) : emitter.CreateAdd(x, y);
    if (writesFlag)
      carry = emitter.CreateOr(emitter.CreateICmpULT(subtracts ? x : result, y), carry);
    return result;
  };
  Value *result = step(a, b);
  if (emitter.name().ends_with("c"))
    result =
        step(result, emitter.CreateZExt(emitter.CreateLoad(emitter.getInt1Ty(), carryFlag(emitter)),
                                        a->getType()));
  if (writesFlag)
    emitter.assign(carryFlag(emitter), carry);
  return result;
}

/// The low or the high 32 bits of the 48-bit product of two 24-bit numbers.
Value *multiply24(Emitter &emitter, Value *a, Value *b) {
  const auto extend = [&](Value *word) {
    Value *top = emitter.CreateShl(emitter.CreateZExt(word, emitter.getInt64Ty()), 40);
    return emitter.type().isSigned() ? emitter.CreateAShr(top, 40) : emitter.CreateLShr(top, 40);
  };
  Value *first = extend(a), *product = emitter.CreateMul(first, extend(b));
  return emitter.CreateTrunc(emitter.CreateLShr(product, emitter.require("lo hi") == "hi" ? 16 : 0),
                             a->getType());
}

Value *multiply(Emitter &emitter, Value *a, Value *b) {
  const DataType type = emitter.type();
  const StringRef part = emitter.require(type.bits < 64 ? "lo hi wide" : "lo hi");
  if (part == "hi")
    return emitter.call(type.isSigned() ? BuiltinId::SMulHi : BuiltinId::UMulHi, {a, b});
  Type *result = emitter.getIntNTy(part == "wide" ? 2 * type.bits : type.bits);
  a = emitter.CreateIntCast(a, result, type.isSigned());
  return emitter.CreateMul(a, emitter.CreateIntCast(b, result, type.isSigned()));
}

} // namespace

void addIntegers(Emitter &emitter) {
  Value *a = emitter.read(1), *b = emitter.read(2);
  emitter.result(accumulate(emitter, a, b, emitter.name().starts_with("sub")));
}

void multiplyIntegers(Emitter &emitter) {
  Value *a = emitter.read(1), *b = emitter.read(2);
  Value *result =
      emitter.name().ends_with("24") ? multiply24(emitter, a, b) : multiply(emitter, a, b);
  if (emitter.name().starts_with("mad")) {
    DataType addend = emitter.type();
    addend.bits = result->getType()->getIntegerBitWidth();
    result = accumulate(emitter, result, emitter.read(3, addend), false);
  }
  emitter.result(result);
}

/// No division traps. One by zero has an unspecified result, and the least number divided by -1
/// wraps around.
void divideIntegers(Emitter &emitter) {
  Value *a = emitter.read(1), *b = emitter.read(2);
  const DataType type = emitter.type();
  Value *isUndefined = emitter.CreateIsNull(b);
  if (type.isSigned()) {
    Value *isLeast = emitter.CreateICmpEQ(a, emitter.getInt(APInt::getSignMask(type.bits)));
    Value *isMinusOne = emitter.CreateIsNull(emitter.CreateNot(b));
    isUndefined = emitter.CreateOr(isUndefined, emitter.CreateAnd(isLeast, isMinusOne));
  }
  b = emitter.CreateSelect(isUndefined, emitter.getIntN(type.bits, 1), b);
  if (emitter.name() == "div")
    emitter.result(type.isSigned() ? emitter.CreateSDiv(a, b) : emitter.CreateUDiv(a, b));
  else
    emitter.result(type.isSigned() ? emitter.CreateSRem(a, b) : emitter.CreateURem(a, b));
}

void negateInteger(Emitter &emitter) {
  Value *a = emitter.read(1);
  emitter.result(emitter.name() == "abs" ? emitter.call(BuiltinId::SAbs, a) : emitter.CreateNeg(a));
}

void chooseInteger(Emitter &emitter) {
  const bool isSigned = emitter.type().isSigned();
  const BuiltinId id = emitter.name() == "min" ? (isSigned ? BuiltinId::SMin : BuiltinId::UMin)
                                               : (isSigned ? BuiltinId::SMax : BuiltinId::UMax);
  Value *result = emitter.call(id, {emitter.read(1), emitter.read(2)});
  if (isSigned && emitter.take("relu"))
    result = emitter.call(BuiltinId::SMax, {result, Constant::getNullValue(result->getType())});
  emitter.result(result);
}

void sumDifference(Emitter &emitter) {
  Value *difference =
      emitter.call(emitter.type().isSigned() ? BuiltinId::SAbsDiff : BuiltinId::UAbsDiff,
                   {emitter.read(1), emitter.read(2)});
  emitter.result(emitter.CreateAdd(difference, emitter.read(3)));
}

/// `dp4a` multiplies four bytes by four bytes, and `dp2a` two half-words by the low or the high two
/// bytes.
void dotProduct(Emitter &emitter) {
  const unsigned count = emitter.name() == "dp4a" ? 4 : 2;
  const unsigned first = count == 2 && emitter.require("lo hi") == "hi" ? 2 : 0;
  const auto element = [&](unsigned operand, unsigned index, unsigned bits) {
    return emitter.CreateIntCast(partOf(emitter, emitter.readWord(operand), index, bits),
                                 emitter.getInt32Ty(), emitter.type(operand - 1).isSigned());
  };
  Value *sum = emitter.readWord(3);
  for (const unsigned index : seq(count)) {
    Value *a = element(1, index, 32 / count);
    sum = emitter.CreateAdd(sum, emitter.CreateMul(a, element(2, first + index, 8)));
  }
  emitter.result(sum);
}

} // namespace lanewise::ptx
