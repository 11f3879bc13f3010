// Conversions between numbers and pointers.
#include "frontend/spirv/Instructions.h"
#include "import/Operations.h"

using namespace llvm;
using enum spv::Op;
using spv::Decoration;

namespace lanewise::spirv {
namespace {

Value *numericCast(Decoder &in) {
  const bool toFloat = is_contained({OpConvertSToF, OpConvertUToF, OpFConvert}, in.at.op);
  const bool fromFloat = is_contained({OpConvertFToU, OpConvertFToS, OpFConvert}, in.at.op);
  const bool fromSigned = is_contained({OpConvertSToF, OpSConvert, OpSatConvertSToU}, in.at.op);
  const bool toSigned = is_contained({OpConvertFToS, OpSConvert, OpSatConvertUToS}, in.at.op);
  Type *type = in.resultType(toFloat ? Numbers::Floats : Numbers::Integers);
  Value *value = in.operand(0, fromFloat ? Numbers::Floats : Numbers::Integers, type);
  const auto rounding = in.outline.literal(in.at.result, Decoration::FPRoundingMode);
  const bool saturates = in.at.op == OpSatConvertSToU || in.at.op == OpSatConvertUToS ||
                         in.outline.decoration(in.at.result, Decoration::SaturatedConversion);
  // A float out of an integer's range must not give poison.
  const bool isPlain = !rounding && !saturates && (toFloat || !fromFloat || !in.root.function);
  if (isPlain)
    return in.builder.CreateCast(CastInst::getCastOpcode(value, fromSigned, type, toSigned), value,
                                 type);
  // SPIR-V numbers the rounding modes as `Rounding` does.
  if (!in.require(rounding <= unsigned(Rounding::TowardNegative), "the rounding mode is not known"))
    return nullptr;
  return convertNumber(in.builder, value, type,
                       {fromSigned, toSigned, saturates,
                        rounding ? std::optional(Rounding(*rounding)) : std::nullopt});
}

bool isImage(const Type &type) {
  return type.isTargetExtTy() ||
         (type.isStructTy() &&
          any_of(type.subtypes(), [](const Type *part) { return part->isTargetExtTy(); }));
}

/// GL_ARB_bindless_texture converts between an image and its handle of 64 bits. The handle is taken
/// for the address of a descriptor, so that the image is as uniform as the handle.
Value *castHandle(Decoder &in, Value *value, Type *type) {
  IRBuilderBase &builder = in.builder;
  if (in.options.toRun || !in.root.function ||
      !CastInst::isBitCastable(value->getType(), builder.getInt64Ty()))
    return in.opaqueStatement();
  Value *address = builder.CreateIntToPtr(builder.CreateBitCast(value, builder.getInt64Ty()),
                                          builder.getPtrTy(ConstantSpace));
  return builder.CreateAlignedLoad(type, address, Align(8));
}

Value *bitcast(Decoder &in) {
  IRBuilderBase &builder = in.builder;
  IdValue source = in.item(0);
  const DataType &type = in.typeOf(in.at.type);
  Value *value = source.ir;
  if (in.at.op == OpBitcast && !in.outline.isKernel &&
      (isImage(*type.ir) || isImage(*value->getType())))
    return castHandle(in, value, type.ir);
  if (type.ir->isPointerTy() && value->getType()->isPointerTy()) {
    if (!in.require(!source.descriptorIndex && type.kind == DataType::Pointer &&
                        source.type->kind == DataType::Pointer &&
                        (type.storage == source.type->storage || (!source.reader && !source.query)),
                    "the pointer cannot be cast"))
      return nullptr;
    if (type.storage != source.type->storage)
      return builder.CreateAddrSpaceCast(value, type.ir);
    source.type = &type;
    source.pointee = type.element;
    source.componentStride = 0;
    return in.define(source);
  }
  if (!in.require(!in.outline.hasNarrowPointers ||
                      (!type.ir->isPointerTy() && !value->getType()->isPointerTy()),
                  "pointers have 64 bits, so they do not fit this module's integers"))
    return nullptr;
  if (value->getType()->isPointerTy())
    value = builder.CreatePtrToInt(value, builder.getInt64Ty());
  Type *bits = type.ir->isPointerTy() ? builder.getInt64Ty() : type.ir;
  if (in.at.op != OpBitcast && value->getType()->isIntegerTy() && bits->isIntegerTy())
    value = builder.CreateZExtOrTrunc(value, bits);
  if (!in.require(CastInst::isBitCastable(value->getType(), bits), "the two types differ in size"))
    return nullptr;
  value = builder.CreateBitCast(value, bits);
  return type.ir->isPointerTy() ? builder.CreateIntToPtr(value, type.ir) : value;
}

} // namespace

Handled translateConversion(Decoder &in) {
  IRBuilderBase &builder = in.builder;
  switch (in.at.op) {
  case OpConvertFToU:
  case OpConvertFToS:
  case OpConvertSToF:
  case OpConvertUToF:
  case OpUConvert:
  case OpSConvert:
  case OpFConvert:
  case OpSatConvertSToU:
  case OpSatConvertUToS:
    return numericCast(in);
  case OpQuantizeToF16: {
    Type *type = in.resultType(Numbers::Floats);
    Value *number = in.operand(0, type);
    if (!in.require(type->getScalarType()->isFloatTy(), "it takes floats of 32 bits"))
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
    return bitcast(in);
  case OpGenericCastToPtrExplicit: {
    Type *type = in.resultType(), *generic = builder.getPtrTy(GenericSpace);
    const unsigned space = type->isPointerTy() ? type->getPointerAddressSpace() : GenericSpace;
    if (!in.require(space != GenericSpace && space != ConstantSpace,
                    "the result has the wrong type"))
      return nullptr;
    const StringRef name = space == GlobalSpace  ? "__to_global"
                           : space == LocalSpace ? "__to_local"
                                                 : "__to_private";
    return builder.CreateCall(in.module.getOrInsertFunction(name, type, generic),
                              in.operand(0, generic));
  }
  case OpGenericPtrMemSemantics:
    // OpenCL C's flags for local and global memory are 1 and 2. SPIR-V's are 0x100 and 0x200.
    return builder.CreateShl(createGetFence(builder, in.operand(0, builder.getPtrTy(GenericSpace))),
                             8);
  default:
    return std::nullopt;
  }
}

} // namespace lanewise::spirv
