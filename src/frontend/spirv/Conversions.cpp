// Conversions between numbers and pointers.
#include "frontend/spirv/Translator.h"

using namespace llvm;
using enum spv::Op;
using spv::Decoration;

namespace lanewise::spirv {

Value *Translator::convertNumber() {
  const bool toFloat = is_contained({OpConvertSToF, OpConvertUToF, OpFConvert}, at.op);
  const bool fromFloat = is_contained({OpConvertFToU, OpConvertFToS, OpFConvert}, at.op);
  const bool fromSigned = is_contained({OpConvertSToF, OpSConvert, OpSatConvertSToU}, at.op);
  const bool toSigned = is_contained({OpConvertFToS, OpSConvert, OpSatConvertUToS}, at.op);
  Type *type = resultType(toFloat ? Numbers::Floats : Numbers::Integers);
  Value *value = operand(0, fromFloat ? Numbers::Floats : Numbers::Integers, type);
  const auto rounding = outline.literal(at.result, Decoration::FPRoundingMode);
  const bool saturates = at.op == OpSatConvertSToU || at.op == OpSatConvertUToS ||
                         outline.decoration(at.result, Decoration::SaturatedConversion);
  // A float out of an integer's range must not give poison.
  const bool isPlain = !rounding && !saturates && (toFloat || !fromFloat || !root.function);
  if (isPlain)
    return builder.CreateCast(CastInst::getCastOpcode(value, fromSigned, type, toSigned), value,
                              type);
  constexpr StringLiteral integers[] = {"char", "short", "int", "long"};
  constexpr StringLiteral floats[] = {"", "half", "float", "double"};
  constexpr StringLiteral modes[] = {"_rte", "_rtz", "_rtp", "_rtn"};
  if (!require(rounding.value_or(0) < std::size(modes), "the rounding mode is not known"))
    return nullptr;
  return callOpenCL(Twine("convert_") + (toFloat || toSigned ? "" : "u") +
                        (toFloat ? floats : integers)[Log2_32(type->getScalarSizeInBits() / 8)] +
                        (saturates ? "_sat" : "") + (rounding ? modes[*rounding] : ""),
                    {value}, type, fromSigned);
}

Value *Translator::bitcast() {
  Item source = item(0);
  const DataType &type = typeOf(at.type);
  Value *value = source.ir;
  if (type.ir->isPointerTy() && value->getType()->isPointerTy()) {
    if (!require(!source.descriptorIndex && type.kind == DataType::Pointer &&
                     source.type->kind == DataType::Pointer &&
                     (type.storage == source.type->storage || (!source.reader && !source.query)),
                 "the pointer cannot be cast"))
      return nullptr;
    if (type.storage != source.type->storage)
      return builder.CreateAddrSpaceCast(value, type.ir);
    source.type = &type;
    source.pointee = type.element;
    source.componentStride = 0;
    return define(source);
  }
  if (!require(!outline.hasNarrowPointers ||
                   (!type.ir->isPointerTy() && !value->getType()->isPointerTy()),
               "pointers have 64 bits, so they do not fit this module's integers"))
    return nullptr;
  if (value->getType()->isPointerTy())
    value = builder.CreatePtrToInt(value, builder.getInt64Ty());
  Type *bits = type.ir->isPointerTy() ? builder.getInt64Ty() : type.ir;
  if (at.op != OpBitcast && value->getType()->isIntegerTy() && bits->isIntegerTy())
    value = builder.CreateZExtOrTrunc(value, bits);
  if (!require(CastInst::isBitCastable(value->getType(), bits), "the two types differ in size"))
    return nullptr;
  value = builder.CreateBitCast(value, bits);
  return type.ir->isPointerTy() ? builder.CreateIntToPtr(value, type.ir) : value;
}

Translator::Handled Translator::translateConversion() {
  switch (at.op) {
  case OpConvertFToU:
  case OpConvertFToS:
  case OpConvertSToF:
  case OpConvertUToF:
  case OpUConvert:
  case OpSConvert:
  case OpFConvert:
  case OpSatConvertSToU:
  case OpSatConvertUToS:
    return convertNumber();
  case OpQuantizeToF16: {
    Type *type = resultType(Numbers::Floats);
    Value *number = operand(0, type);
    if (!require(type->getScalarType()->isFloatTy(), "it takes floats of 32 bits"))
      return nullptr;
    Value *rounded = builder.CreateFPExt(
        builder.CreateFPTrunc(number, type->getWithNewType(builder.getHalfTy())), type);
    // What is too small for a normal half becomes zero.
    Value *isLow = builder.CreateFCmpOLT(rounded, ConstantFP::get(type, 0x1p-14));
    Value *isTiny =
        builder.CreateAnd(isLow, builder.CreateFCmpOGT(rounded, ConstantFP::get(type, -0x1p-14)));
    return builder.CreateSelect(isTiny, builder.CreateFMul(rounded, ConstantFP::getZero(type)),
                                rounded);
  }
  case OpBitcast:
  case OpConvertPtrToU:
  case OpConvertUToPtr:
  case OpPtrCastToGeneric:
  case OpGenericCastToPtr:
  case OpConvertUToAccelerationStructureKHR:
    return bitcast();
  case OpGenericCastToPtrExplicit: {
    Type *type = resultType(), *generic = builder.getPtrTy(GenericSpace);
    const unsigned space = type->isPointerTy() ? type->getPointerAddressSpace() : GenericSpace;
    if (!require(space != GenericSpace && space != ConstantSpace, "the result has the wrong type"))
      return nullptr;
    const StringRef name = space == GlobalSpace  ? "__to_global"
                           : space == LocalSpace ? "__to_local"
                                                 : "__to_private";
    return builder.CreateCall(module.getOrInsertFunction(name, type, generic), operand(0, generic));
  }
  case OpGenericPtrMemSemantics: {
    // Local and global memory are the bits 1 and 2 there, and 0x100 and 0x200 here.
    Value *fence =
        callOpenCL("get_fence", {operand(0, builder.getPtrTy(GenericSpace))}, builder.getInt32Ty());
    return builder.CreateShl(fence, 8);
  }
  default:
    return std::nullopt;
  }
}

} // namespace lanewise::spirv
