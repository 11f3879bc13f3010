// The math dialect. Fast-math flags allow a less accurate result but do not ask for one, so they
// are dropped.
#include "frontend/mlir/Operations.h"
#include "ir/OperandRules.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace lanewise::mlir {
namespace {

using Operands = ArrayRef<Value *>;

/// Most operations have the name of their row.
const Builtin *rowOf(StringRef name) {
  name = StringSwitch<StringRef>(name)
             .Case("absf", "fabs")
             .Case("absi", "s_abs")
             .Case("clampf", "fclamp")
             .Case("ctlz", "clz")
             .Case("cttz", "ctz")
             .Case("ctpop", "popcount")
             .Case("fpowi", "pown")
             .Case("powf", "pow")
             .Case("roundeven", "rint")
             .Default(name);
  const auto *row = find_if(builtinTable(), [&](const Builtin &candidate) {
    return candidate.name == name && candidate.kind == BuiltinKind::Elementwise;
  });
  return row == builtinTable().end() ? nullptr : row;
}

Value *classify(IRBuilderBase &builder, StringRef name, Value *x) {
  Type *type = x->getType();
  if (name == "isnan")
    return builder.CreateFCmpUNO(x, x);
  Value *size = createBuiltinCall(builder, BuiltinId::Fabs, x);
  if (name == "isinf")
    return builder.CreateFCmpOEQ(size, ConstantFP::getInfinity(type));
  Value *isFinite = builder.CreateFCmpOLT(size, ConstantFP::getInfinity(type));
  if (name == "isfinite")
    return isFinite;
  const APFloat least = APFloat::getSmallestNormalized(type->getScalarType()->getFltSemantics());
  return builder.CreateAnd(isFinite, builder.CreateFCmpOGE(size, ConstantFP::get(type, least)));
}

/// A row's integers have 8, 16, 32 or 64 bits.
Value *onInteger(IRBuilderBase &builder, BuiltinId id, Value *x) {
  Type *type = x->getType();
  const unsigned bits = type->getScalarSizeInBits(),
                 wide = std::max<unsigned>(PowerOf2Ceil(bits), 8);
  if (wide > 64)
    return nullptr;
  Type *wideType = type->getWithNewBitWidth(wide);
  x = builder.CreateIntCast(x, wideType, /*isSigned=*/id == BuiltinId::SAbs);
  if (id == BuiltinId::Ctz && wide != bits)
    x = builder.CreateOr(x, uint64_t(1) << bits);
  Value *result = createBuiltinCall(builder, id, x);
  if (id == BuiltinId::Clz && wide != bits)
    result = builder.CreateSub(result, ConstantInt::get(wideType, wide - bits));
  return builder.CreateTrunc(result, type);
}

/// The exponent of `pown` has 32 bits.
Value *powerOf(IRBuilderBase &builder, Value *x, Value *n) {
  Type *type = n->getType(), *narrow = type->getWithNewBitWidth(32);
  const auto pown = [&](Value *exponent) {
    return createBuiltinCall(builder, BuiltinId::Pown,
                             {x, builder.CreateSExtOrTrunc(exponent, narrow)});
  };
  if (type->getScalarSizeInBits() <= 32)
    return pown(n);
  if (type->getScalarSizeInBits() > 64)
    return nullptr;
  n = builder.CreateSExt(n, type = type->getWithNewBitWidth(64));
  if (x->getType()->getScalarSizeInBits() <= 32) {
    // From 2^31 on, the power of any such x is 0, 1 or infinite, and only its sign is left to tell.
    Value *limited = createBuiltinCall(
        builder, BuiltinId::SClamp,
        {n, ConstantInt::getSigned(type, INT32_MIN), ConstantInt::get(type, INT32_MAX)});
    return pown(
        builder.CreateOr(builder.CreateAnd(limited, ~uint64_t(1)), builder.CreateAnd(n, 1)));
  }
  // The larger part is even and exact as a double, and both parts have the sign of n.
  Value *small = builder.CreateSRem(n, ConstantInt::get(type, uint64_t(1) << 31));
  Value *large = builder.CreateSIToFP(builder.CreateSub(n, small), x->getType());
  return builder.CreateFMul(createBuiltinCall(builder, BuiltinId::Pow, {x, large}), pown(small));
}

/// On operands that have a shape that builtins take.
Value *expandWhole(IRBuilderBase &builder, StringRef name, Operands operands) {
  Value *x = operands[0];
  if (is_contained({"isnan", "isinf", "isfinite", "isnormal"}, name))
    return classify(builder, name, x);
  const Builtin *row = rowOf(name);
  if (!row)
    return nullptr;
  if (x->getType()->isIntOrIntVectorTy())
    return onInteger(builder, row->id, x);
  if (row->id == BuiltinId::Pown)
    return powerOf(builder, x, operands[1]);
  Value *result = createBuiltinCall(builder, row->id, operands);
  // MLIR's minimum and maximum keep a NaN, and OpenCL's do not.
  return row->id == BuiltinId::Fclamp ? builder.CreateSelect(builder.CreateFCmpUNO(x, x), x, result)
                                      : result;
}

/// A vector of several dimensions has become arrays of vectors.
Value *expandAnyShape(IRBuilderBase &builder, StringRef name, Operands operands, Type *result) {
  Type *type = operands[0]->getType();
  if (isa<ScalableVectorType>(type))
    return nullptr;
  const unsigned count = componentCount(*type);
  const bool fits = count > 1 && is_contained(componentCountsOf(builtin(BuiltinId::Fabs)), count);
  if (type->isArrayTy() || (type->isVectorTy() && !fits))
    return forEachElement(builder, operands, result, [&](Operands parts) {
      return expandAnyShape(builder, name, parts, result->getContainedType(0));
    });
  Type *scalar = type->getScalarType();
  const bool isKnown =
      scalar->isIntegerTy() || scalar->isHalfTy() || scalar->isFloatTy() || scalar->isDoubleTy();
  return isKnown ? expandWhole(builder, name, operands) : nullptr;
}

} // namespace

Value *forEachElement(IRBuilderBase &builder, Operands operands, Type *result, Expansion expand) {
  const bool isArray = result->isArrayTy();
  Value *whole = PoisonValue::get(result);
  for (const unsigned index :
       seq<unsigned>(isArray ? result->getArrayNumElements() : componentCount(*result))) {
    Value *part = expand(map_to_vector(operands, [&](Value *operand) {
      return isArray ? builder.CreateExtractValue(operand, index)
                     : builder.CreateExtractElement(operand, index);
    }));
    if (!part)
      return nullptr;
    whole = isArray ? builder.CreateInsertValue(whole, part, index)
                    : builder.CreateInsertElement(whole, part, index);
  }
  return whole;
}

Value *expandMath(IRBuilderBase &builder, const Operation &operation, CallInst &call) {
  const StringRef name = StringRef(operation.name).split('.').second;
  const SmallVector<Value *> operands(call.args());
  if (name != "sincos")
    return expandAnyShape(builder, name, operands, call.getType());
  Value *pair = PoisonValue::get(call.getType());
  for (const unsigned index : {0, 1}) {
    Value *part = expandAnyShape(builder, index ? "cos" : "sin", operands, operands[0]->getType());
    if (!part)
      return nullptr;
    pair = builder.CreateInsertValue(pair, part, index);
  }
  return pair;
}

} // namespace lanewise::mlir
