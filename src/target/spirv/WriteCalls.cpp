// Calls: to functions, builtins and primitives.
#include "target/spirv/FunctionWriter.h"

#include "builtins/SpirvMath.h"
#include "spirv-format/BuiltIns.h"
#include "target/spirv/Primitives.h"

#include <spirv/unified1/OpenCL.std.h>

using namespace llvm;
using spv::Capability;
using spv::Op;

namespace lanewise::spirv {
namespace {

uint32_t numberAt(const CallInst &call, unsigned index) {
  return cast<ConstantInt>(call.getArgOperand(index))->getZExtValue();
}

/// The opcodes of one GroupOperation: non-uniform ones, and `Groups` ones that need all lanes.
struct ScanOpcodes {
  Op integers = Op::OpNop;
  Op floats = Op::OpNop;
  Op groupIntegers = Op::OpNop;
  Op groupFloats = Op::OpNop;
};

constexpr ScanOpcodes scanOpcodes[] = {
    {Op::OpGroupNonUniformIAdd, Op::OpGroupNonUniformFAdd, Op::OpGroupIAdd, Op::OpGroupFAdd},
    {Op::OpGroupNonUniformIMul, Op::OpGroupNonUniformFMul},
    {.integers = Op::OpGroupNonUniformSMin, .groupIntegers = Op::OpGroupSMin},
    {.integers = Op::OpGroupNonUniformUMin, .groupIntegers = Op::OpGroupUMin},
    {.floats = Op::OpGroupNonUniformFMin, .groupFloats = Op::OpGroupFMin},
    {.integers = Op::OpGroupNonUniformSMax, .groupIntegers = Op::OpGroupSMax},
    {.integers = Op::OpGroupNonUniformUMax, .groupIntegers = Op::OpGroupUMax},
    {.floats = Op::OpGroupNonUniformFMax, .groupFloats = Op::OpGroupFMax},
    {Op::OpGroupNonUniformBitwiseAnd},
    {Op::OpGroupNonUniformBitwiseOr},
    {Op::OpGroupNonUniformBitwiseXor},
};
static_assert(std::size(scanOpcodes) == size_t(GroupOperation::Xor) + 1);

} // namespace

Id FunctionWriter::writeCall(CallInst &call) {
  if (const std::optional<Primitive> primitive = primitiveOf(call)) {
    switch (*primitive) {
    case Primitive::Input:
      return writeInput(call);
    case Primitive::ArgumentWord:
      return writeArgumentWord(numberAt(call, 0));
    case Primitive::Specialization:
      return declarations.specialization(numberAt(call, 0));
    case Primitive::Word:
    case Primitive::Descriptor:
      return 0;
    case Primitive::FromHalf:
    case Primitive::ToHalf:
      return writeHalfConversion(call, primitive == Primitive::ToHalf);
    case Primitive::MultiplyHigh:
      return emit(Op::OpCompositeExtract, call.getType(),
                  {emit(Op::OpUMulExtended, StructType::get(call.getType(), call.getType()),
                        idsOf(call.args())),
                   1});
    }
  }
  const Builtin *entry = builtinOf(call);
  if (!entry || !call.getCalledFunction()->isDeclaration())
    return writeFunctionCall(call);
  if (entry->kind == BuiltinKind::Image)
    return entry->id == BuiltinId::Sampler ? writeSampler(call) : writeImageCall(call);
  if (entry->kind == BuiltinKind::Pointer)
    return writeSpaceOf(call);
  if (entry->kind == BuiltinKind::Synchronization) {
    writeSynchronization(call, *entry);
    return 0;
  }
  return entry->kind == BuiltinKind::Subgroup ? writeCollective(call, *entry)
                                              : writeExtended(call, *entry);
}

Id FunctionWriter::writeFunctionCall(CallInst &call) {
  Operands operands = idsOf(call.args());
  if (const Id callee = module.functions.lookup(call.getCalledFunction())) {
    operands.insert(operands.begin(), callee);
    return emit(Op::OpFunctionCall, call.getType(), operands);
  }
  const Intrinsic::ID id = call.getIntrinsicID();
  if (id != Intrinsic::ctpop && id != Intrinsic::bitreverse)
    builder.addUnmetNeed("an instruction that SPIR-V does not have");
  return emit(id == Intrinsic::ctpop ? Op::OpBitCount : Op::OpBitReverse, call.getType(), operands);
}

/// A cast to a storage class gives null unless the pointer is in it.
Id FunctionWriter::writeSpaceOf(CallInst &call) {
  if (profile.isVulkan())
    builder.addUnmetNeed("generic pointers, which Vulkan does not have");
  LLVMContext &context = call.getContext();
  Type *address = Type::getInt64Ty(context);
  Id space = idOf(ConstantInt::get(call.getType(), GlobalSpace));
  for (const auto &[storage, found] : {std::pair(spv::StorageClass::Workgroup, LocalSpace),
                                       std::pair(spv::StorageClass::Function, PrivateSpace)}) {
    const Id cast = emit(Op::OpGenericCastToPtrExplicit, PointerType::get(context, found),
                         {idOf(call.getArgOperand(0)), storage});
    const Id isInside =
        emit(Op::OpINotEqual, Type::getInt1Ty(context),
             {emit(Op::OpConvertPtrToU, address, {cast}), idOf(ConstantInt::get(address, 0))});
    space = emit(Op::OpSelect, call.getType(),
                 {isInside, idOf(ConstantInt::get(call.getType(), found)), space});
  }
  return space;
}

Id FunctionWriter::writeInput(CallInst &call) {
  const BuiltInInfo &entry = infoOf(spv::BuiltIn(numberAt(call, 0)));
  if (profile.isVulkan() && entry.isOfSubgroup)
    builder.require(Capability::GroupNonUniform);
  const Id scalar = declarations.type(call.getType());
  const Id type = entry.isVector ? declarations.vectorType(scalar, 3) : scalar;
  const Id value =
      emit(Op::OpLoad, type, {use(declarations.input(entry.id, type), spv::StorageClass::Input)});
  return entry.isVector ? emit(Op::OpCompositeExtract, scalar, {value, numberAt(call, 1)}) : value;
}

/// Without the capability Float16 a half can only be in memory, so this goes through a variable.
Id FunctionWriter::writeHalfConversion(CallInst &call, bool toHalf) {
  builder.require(Capability::Float16Buffer);
  Type *bits = Type::getInt16Ty(call.getContext());
  const Id variable = temporaries.at(bits);
  const Id half = builder.unique(Op::OpTypeFloat, 0, {16});
  const Id pointer =
      emit(Op::OpBitcast, declarations.pointerType(spv::StorageClass::Function, half), {variable});
  const Id set = builder.import("OpenCL.std");
  const Id zero = idOf(ConstantInt::get(Type::getInt64Ty(call.getContext()), 0));
  const Id operand = idOf(call.getArgOperand(0));
  if (!toHalf) {
    add(Op::OpStore, {variable, operand});
    return emit(Op::OpExtInst, call.getType(), {set, OpenCLLIB::Vload_half, zero, pointer});
  }
  using enum spv::FPRoundingMode;
  constexpr spv::FPRoundingMode modes[] = {RTE, RTZ, RTP, RTN};
  emit(Op::OpExtInst, Type::getVoidTy(call.getContext()),
       {set, OpenCLLIB::Vstore_half_r, operand, zero, pointer, modes[numberAt(call, 1)]});
  return emit(Op::OpLoad, bits, {variable});
}

Id FunctionWriter::writeExtended(CallInst &call, const Builtin &entry) {
  const InstructionSet set = profile.isVulkan() ? InstructionSet::Glsl : InstructionSet::OpenCL;
  const StringRef setName = profile.isVulkan() ? "GLSL.std.450" : "OpenCL.std";
  const ExtendedInstruction &instruction = instructionOf(entry, set);
  if (!instruction)
    builder.addUnmetNeed(entry.opencl ? "the capability Kernel, which Vulkan does not have"
                                      : "an instruction that " + setName + " does not have");
  // Require Int8 or Int16: in a wider container, the instruction would compute a wrong result.
  for (Type *type : call.getFunctionType()->subtypes())
    if (type->isIntegerTy(8) || type->isIntegerTy(16))
      declarations.integerType(type->getIntegerBitWidth());

  Operands operands{builder.import(setName), instruction.number};
  operands.append(idsOf(call.args()));
  Type *type = call.getType();
  if (profile.isVulkan() || !type->isStructTy())
    return emit(Op::OpExtInst, type, operands);
  Type *secondType = type->getStructElementType(1);
  operands.push_back(temporaries.at(secondType));
  const Id first = emit(Op::OpExtInst, type->getStructElementType(0), operands);
  const Id second = emit(Op::OpLoad, secondType, {operands.back()});
  return emit(Op::OpCompositeConstruct, type, {first, second});
}

/// If all lanes take part, uses the `Groups` instructions, which more OpenCL drivers have.
Id FunctionWriter::writeCollective(CallInst &call, const Builtin &entry) {
  const bool asGroup = !profile.isVulkan() && call.hasMetadata(allLanesMetadata) &&
                       profile.allows(Capability::Groups);
  const auto write = [&](Op op, Capability capability) {
    builder.require(capability);
    if (capability != Capability::Groups)
      builder.require(Capability::GroupNonUniform);
    Operands operands{declarations.word(spv::Scope::Subgroup)};
    operands.append(idsOf(call.args()));
    return emit(op, call.getType(), operands);
  };
  switch (entry.id) {
  case BuiltinId::SubGroupAll:
    return asGroup ? write(Op::OpGroupAll, Capability::Groups)
                   : write(Op::OpGroupNonUniformAll, Capability::GroupNonUniformVote);
  case BuiltinId::SubGroupAny:
    return asGroup ? write(Op::OpGroupAny, Capability::Groups)
                   : write(Op::OpGroupNonUniformAny, Capability::GroupNonUniformVote);
  case BuiltinId::SubGroupElect:
    return write(Op::OpGroupNonUniformElect, Capability::GroupNonUniform);
  case BuiltinId::SubGroupBallot:
    return write(Op::OpGroupNonUniformBallot, Capability::GroupNonUniformBallot);
  case BuiltinId::SubGroupBroadcastFirst:
    return write(Op::OpGroupNonUniformBroadcastFirst, Capability::GroupNonUniformBallot);
  case BuiltinId::SubGroupBroadcast:
    if (asGroup)
      return write(Op::OpGroupBroadcast, Capability::Groups);
    // Before version 1.5 the lane must be a constant.
    if (isa<ConstantInt>(call.getArgOperand(1)) || profile.version >= Version{5})
      return write(Op::OpGroupNonUniformBroadcast, Capability::GroupNonUniformBallot);
    [[fallthrough]];
  case BuiltinId::SubGroupShuffle:
    return write(Op::OpGroupNonUniformShuffle, Capability::GroupNonUniformShuffle);
  default:
    return writeScan(call, entry, asGroup);
  }
}

Id FunctionWriter::writeScan(CallInst &call, const Builtin &entry, bool asGroup) {
  const ScanOpcodes &instructions = scanOpcodes[numberAt(call, 0)];
  const bool ofFloats = call.getType()->isFPOrFPVectorTy();
  Op op = ofFloats ? instructions.groupFloats : instructions.groupIntegers;
  if (asGroup && op != Op::OpNop) {
    builder.require(Capability::Groups);
  } else {
    op = ofFloats ? instructions.floats : instructions.integers;
    builder.require(Capability::GroupNonUniformArithmetic);
    builder.require(Capability::GroupNonUniform);
  }
  if (op == Op::OpNop)
    builder.addUnmetNeed("an operation that suits the type of its value");
  using enum spv::GroupOperation;
  return emit(op, call.getType(),
              {declarations.word(spv::Scope::Subgroup),
               entry.id == BuiltinId::SubGroupReduce          ? Reduce
               : entry.id == BuiltinId::SubGroupScanInclusive ? InclusiveScan
                                                              : ExclusiveScan,
               idOf(call.getArgOperand(1))});
}

} // namespace lanewise::spirv
