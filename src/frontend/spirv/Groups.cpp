// Atomics, barriers, and the operations of subgroups and work-groups.
#include "frontend/spirv/Instructions.h"
#include "frontend/spirv/Memory.h"

#include "builtins/Expansions.h"
#include "import/Operations.h"
#include "ir/Components.h"
#include "ir/MemoryOrder.h"

using namespace llvm;
using enum spv::Op;
using Semantics = spv::MemorySemanticsMask;

namespace lanewise::spirv {
namespace {

constexpr std::pair<spv::Op, AtomicRMWInst::BinOp> updates[] = {
    {OpAtomicExchange, AtomicRMWInst::Xchg},  {OpAtomicIIncrement, AtomicRMWInst::Add},
    {OpAtomicIDecrement, AtomicRMWInst::Sub}, {OpAtomicIAdd, AtomicRMWInst::Add},
    {OpAtomicISub, AtomicRMWInst::Sub},       {OpAtomicSMin, AtomicRMWInst::Min},
    {OpAtomicUMin, AtomicRMWInst::UMin},      {OpAtomicSMax, AtomicRMWInst::Max},
    {OpAtomicUMax, AtomicRMWInst::UMax},      {OpAtomicAnd, AtomicRMWInst::And},
    {OpAtomicOr, AtomicRMWInst::Or},          {OpAtomicXor, AtomicRMWInst::Xor},
    {OpAtomicFAddEXT, AtomicRMWInst::FAdd},   {OpAtomicFMinEXT, AtomicRMWInst::FMin},
    {OpAtomicFMaxEXT, AtomicRMWInst::FMax},   {OpAtomicFlagTestAndSet, AtomicRMWInst::Xchg}};

/// A reduction or scan, with its opcode for non-uniform and for uniform control flow.
struct GroupArithmetic {
  std::array<spv::Op, 2> ops;
  GroupOperation operation;
  Numbers numbers;
};

constexpr GroupArithmetic groupArithmetics[] = {
    {{OpGroupNonUniformIAdd, OpGroupIAdd}, GroupOperation::Add, Numbers::Integers},
    {{OpGroupNonUniformFAdd, OpGroupFAdd}, GroupOperation::Add, Numbers::Floats},
    {{OpGroupNonUniformIMul, OpGroupIMulKHR}, GroupOperation::Mul, Numbers::Integers},
    {{OpGroupNonUniformFMul, OpGroupFMulKHR}, GroupOperation::Mul, Numbers::Floats},
    {{OpGroupNonUniformSMin, OpGroupSMin}, GroupOperation::SMin, Numbers::Integers},
    {{OpGroupNonUniformUMin, OpGroupUMin}, GroupOperation::UMin, Numbers::Integers},
    {{OpGroupNonUniformFMin, OpGroupFMin}, GroupOperation::FMin, Numbers::Floats},
    {{OpGroupNonUniformSMax, OpGroupSMax}, GroupOperation::SMax, Numbers::Integers},
    {{OpGroupNonUniformUMax, OpGroupUMax}, GroupOperation::UMax, Numbers::Integers},
    {{OpGroupNonUniformFMax, OpGroupFMax}, GroupOperation::FMax, Numbers::Floats},
    {{OpGroupNonUniformBitwiseAnd, OpGroupBitwiseAndKHR}, GroupOperation::And, Numbers::Integers},
    {{OpGroupNonUniformBitwiseOr, OpGroupBitwiseOrKHR}, GroupOperation::Or, Numbers::Integers},
    {{OpGroupNonUniformBitwiseXor, OpGroupBitwiseXorKHR}, GroupOperation::Xor, Numbers::Integers},
    {{OpGroupNonUniformLogicalAnd, OpGroupLogicalAndKHR}, GroupOperation::And, Numbers::Bools},
    {{OpGroupNonUniformLogicalOr, OpGroupLogicalOrKHR}, GroupOperation::Or, Numbers::Bools},
    {{OpGroupNonUniformLogicalXor, OpGroupLogicalXorKHR}, GroupOperation::Xor, Numbers::Bools}};

bool hasAny(uint64_t semantics, Semantics mask) { return (semantics & uint32_t(mask)) != 0; }

AtomicOrdering orderOf(uint64_t semantics) {
  if (hasAny(semantics, Semantics::SequentiallyConsistent))
    return AtomicOrdering::SequentiallyConsistent;
  if (hasAny(semantics, Semantics::AcquireRelease))
    return AtomicOrdering::AcquireRelease;
  if (hasAny(semantics, Semantics::Acquire))
    return AtomicOrdering::Acquire;
  return hasAny(semantics, Semantics::Release) ? AtomicOrdering::Release
                                               : AtomicOrdering::Monotonic;
}

uint32_t fenceFlagsOf(uint64_t semantics) {
  return hasAny(semantics, Semantics::WorkgroupMemory) |
         hasAny(semantics, Semantics::UniformMemory | Semantics::CrossWorkgroupMemory) << 1 |
         hasAny(semantics, Semantics::ImageMemory) << 2;
}

/// Applies `operation` to each component alone, and to a Boolean as an integer.
Value *byScalar(IRBuilderBase &builder, Value *value, function_ref<Value *(Value *)> operation) {
  Type *type = value->getType();
  if (type->isIntegerTy(1))
    return builder.CreateTrunc(operation(builder.CreateZExt(value, builder.getInt32Ty())), type);
  if (!type->isVectorTy())
    return operation(value);
  return byComponent(builder, value, type,
                     [&](BuiltinOperands part) { return byScalar(builder, part[0], operation); });
}

/// Runs an expansion that may split the current block. LLVM splits a block only at an instruction,
/// and this one is still unfinished, so it gets a temporary terminator.
Value *withSplittableBlock(IRBuilderBase &builder, function_ref<Value *()> expand) {
  Instruction *end = new UnreachableInst(builder.getContext(), builder.GetInsertBlock());
  end->setDebugLoc(builder.getCurrentDebugLocation());
  builder.SetInsertPoint(end);
  Value *result = expand();
  builder.SetInsertPoint(end->getParent());
  end->eraseFromParent();
  return result;
}

/// Notes on an atomic or a fence that the scope at that operand is a work-group's or less.
template <class Operation> Operation *withScope(Operation *operation, Decoder &in, size_t index) {
  if (const auto *scope = dyn_cast<ConstantInt>(in.integer(index, 32));
      scope && is_contained({spv::Scope::Workgroup, spv::Scope::Subgroup},
                            spv::Scope(scope->getZExtValue())))
    setGroupScope(*cast<Instruction>(operation));
  return operation;
}

/// Reads a memory semantics operand. If it is not a constant, returns the strongest semantics.
uint64_t semanticsAt(Decoder &in, size_t index) {
  const auto *known = dyn_cast<ConstantInt>(in.integer(index, 32));
  return known ? known->getZExtValue() : UINT32_MAX;
}

bool isOfWorkGroup(Decoder &in, size_t index) {
  const auto scope = spv::Scope(in.constantOf(in.word(index)));
  in.require(scope == spv::Scope::Workgroup || scope == spv::Scope::Subgroup,
             "the scope is not Workgroup or Subgroup");
  return scope == spv::Scope::Workgroup;
}

Value *groupArithmetic(Decoder &in, GroupOperation operation, Numbers numbers) {
  IRBuilderBase &builder = in.builder;
  // In the order of SPIR-V's group operations. The next one is ClusteredReduce, for subgroups only.
  constexpr BuiltinId forms[] = {BuiltinId::SubGroupReduce, BuiltinId::SubGroupScanInclusive,
                                 BuiltinId::SubGroupScanExclusive};
  const Scope scope = isOfWorkGroup(in, 0) ? Scope::WorkGroup : Scope::Subgroup;
  const uint32_t form = in.word(1);
  if (form >= std::size(forms) + (scope == Scope::Subgroup))
    return in.opaqueStatement();
  Value *value = in.operand(2, in.resultType(numbers));
  Value *clusterSize = form == std::size(forms) ? in.integer(3, 32) : nullptr;
  return withSplittableBlock(builder, [&] {
    return byScalar(builder, value, [&](Value *scalar) {
      return clusterSize ? reduceClusters(builder, operation, scalar, clusterSize)
                         : reduceOrScan(builder, scope, forms[form], operation, scalar);
    });
  });
}

} // namespace

Handled translateAtomic(Decoder &in) {
  IRBuilderBase &builder = in.builder;
  const auto *update = find_if(updates, [&](const auto &entry) { return entry.first == in.at.op; });
  const bool isUpdate = update != std::end(updates);
  const bool compares =
      in.at.op == OpAtomicCompareExchange || in.at.op == OpAtomicCompareExchangeWeak;
  const bool stores = in.at.op == OpAtomicStore || in.at.op == OpAtomicFlagClear;
  if (!isUpdate && !compares && !stores && in.at.op != OpAtomicLoad)
    return std::nullopt;
  const bool isFlag = in.at.op == OpAtomicFlagTestAndSet || in.at.op == OpAtomicFlagClear;
  const bool isFloat = isUpdate && AtomicRMWInst::isFPOperation(update->second);
  const bool moves = in.at.op == OpAtomicLoad || in.at.op == OpAtomicExchange;
  Type *type = isFlag   ? builder.getInt32Ty()
               : stores ? in.operand(3, Numbers::Any)->getType()
                        : in.resultType(moves     ? Numbers::Any
                                        : isFloat ? Numbers::Floats
                                                  : Numbers::Integers);
  Value *data = nullptr;
  if (isFlag || in.at.op == OpAtomicIIncrement || in.at.op == OpAtomicIDecrement)
    data = ConstantInt::get(type, !stores);
  else if (in.at.op != OpAtomicLoad)
    data = in.operand(compares ? 4 : 3, type);
  Value *expected = compares ? in.operand(5, type) : nullptr;
  const IdValue place = in.item(0).coordinates ? in.item(0) : in.pointer(0);
  if (type->isVectorTy() && type->isFPOrFPVectorTy())
    return in.opaqueStatement();
  if (!in.require(!type->isVectorTy() && !type->isIntegerTy(1) && !place.holdsDescriptor &&
                      !place.query,
                  "an atomic operation takes a number in memory"))
    return nullptr;

  const AtomicOrdering order = orderOf(semanticsAt(in, 2));
  Value *result = nullptr;
  if (place.coordinates) {
    const auto operation = isUpdate ? update->second
                           : stores ? AtomicRMWInst::Xchg
                                    : AtomicRMWInst::Or;
    // Image atomics are relaxed in kernel IR, so a stronger ordering needs fences around them.
    const auto fenceIf = [&](bool isOrdered) {
      if (isOrdered)
        in.call(BuiltinId::MemFence, {builder.getInt32(fenceFlagsOf(semanticsAt(in, 2)))});
    };
    fenceIf(isReleaseOrStronger(order));
    result =
        imageAtomic(in, place, operation, data ? data : Constant::getNullValue(type), expected);
    fenceIf(isAcquireOrStronger(order));
  } else if (isUpdate) {
    result = withScope(builder.CreateAtomicRMW(update->second, place.ir, data, {}, order), in, 1);
  } else if (compares) {
    result = builder.CreateExtractValue(
        withScope(
            builder.CreateAtomicCmpXchg(place.ir, expected, data, {}, order,
                                        AtomicCmpXchgInst::getStrongestFailureOrdering(order)),
            in, 1),
        0);
  } else if (stores) {
    withScope(builder.CreateStore(data, place.ir), in, 1)
        ->setAtomic(oneWayOrder(order, AtomicOrdering::Release));
  } else {
    LoadInst *load = withScope(builder.CreateLoad(type, place.ir), in, 1);
    load->setAtomic(oneWayOrder(order, AtomicOrdering::Acquire));
    result = load;
  }
  markAccess(in, in.word(0));
  return in.at.op == OpAtomicFlagTestAndSet ? builder.CreateIsNotNull(result) : result;
}

Handled translateSynchronization(Decoder &in) {
  IRBuilderBase &builder = in.builder;
  switch (in.at.op) {
  case OpControlBarrier: {
    const bool ofWorkGroup = isOfWorkGroup(in, 0);
    Value *flags = builder.getInt32(fenceFlagsOf(semanticsAt(in, 2)));
    // A barrier orders memory only among the work-items that it waits for. A wider memory scope
    // needs a fence on each side.
    const bool isWider = !is_contained(
        {spv::Scope(in.constantOf(in.word(0))), spv::Scope::Subgroup, spv::Scope::Invocation},
        spv::Scope(in.constantOf(in.word(1))));
    if (isWider)
      in.call(BuiltinId::MemFence, {flags});
    Value *barrier =
        in.call(ofWorkGroup ? BuiltinId::Barrier : BuiltinId::SubGroupBarrier, {flags});
    return isWider ? in.call(BuiltinId::MemFence, {flags}) : barrier;
  }
  case OpMemoryBarrier:
    return withScope(
        in.call(BuiltinId::MemFence, {builder.getInt32(fenceFlagsOf(semanticsAt(in, 1)))}), in, 0);
  case OpGroupWaitEvents:
    in.require(isOfWorkGroup(in, 0), "the scope Subgroup is not supported");
    return in.call(BuiltinId::Barrier, {builder.getInt32(fenceFlagsOf(UINT32_MAX))});
  case OpGroupAsyncCopy: {
    in.require(isOfWorkGroup(in, 0), "the scope Subgroup is not supported");
    const IdValue to = in.pointer(1), from = in.pointer(2);
    Value *count = in.integer(3, 64), *stride = in.integer(4, 64),
          *event = in.operand(5, builder.getInt64Ty());
    if (!in.require(to.pointee && to.pointee->kind <= DataType::Vector &&
                        to.pointee->ir->getScalarSizeInBits() >= 8 && !from.holdsDescriptor,
                    "it copies only numbers and vectors"))
      return nullptr;
    return withSplittableBlock(builder, [&] {
      copyInWorkGroup(builder, to.pointee->ir->getScalarSizeInBits(),
                      componentCount(*to.pointee->ir), to.ir, from.ir, count, stride);
      return event;
    });
  }
  default:
    return std::nullopt;
  }
}

Handled translateGroup(Decoder &in) {
  IRBuilderBase &builder = in.builder;
  for (const GroupArithmetic &entry : groupArithmetics)
    if (is_contained(entry.ops, in.at.op))
      return groupArithmetic(in, entry.operation, entry.numbers);
  // The index of the first data operand. The instructions of the older KHR extensions have no scope
  // operand before it.
  const size_t first =
      !is_contained({OpSubgroupBallotKHR, OpSubgroupFirstInvocationKHR, OpSubgroupAllKHR,
                     OpSubgroupAnyKHR, OpSubgroupAllEqualKHR, OpSubgroupReadInvocationKHR},
                    in.at.op);
  if ((in.at.op >= OpGroupNonUniformElect && in.at.op <= OpGroupNonUniformQuadSwap) ||
      in.at.op == OpGroupNonUniformRotateKHR)
    in.require(!isOfWorkGroup(in, 0), "the scope Workgroup is not supported");
  Type *truth = builder.getInt1Ty();
  const auto ballot = [&](size_t index) {
    return in.operand(index, typeOfLetter('m', nullptr, in.context));
  };
  const auto onScalars = [&](Value *value, function_ref<Value *(Value *)> operation) {
    return withSplittableBlock(builder, [&] { return byScalar(builder, value, operation); });
  };
  const auto data = [&] { return in.operand(first, in.resultType(Numbers::Any)); };
  const auto readLane = [&](Value *source, BuiltinId id = BuiltinId::SubGroupShuffle) {
    return onScalars(data(), [&](Value *scalar) { return in.call(id, {scalar, source}); });
  };
  const auto lane = [&] { return in.call(BuiltinId::SubGroupLocalId); };
  const auto counted = [&](BallotQuery query, size_t index) {
    Value *count = queryBallot(builder, query, ballot(index));
    return builder.CreateZExtOrTrunc(count, in.resultType(Numbers::Integers)->getScalarType());
  };
  switch (in.at.op) {
  case OpGroupNonUniformElect:
    return in.call(BuiltinId::SubGroupElect);
  case OpGroupAll:
  case OpGroupAny:
    if (isOfWorkGroup(in, 0))
      return onScalars(in.operand(1, truth), [&](Value *scalar) {
        return reduceOrScan(builder, Scope::WorkGroup, BuiltinId::SubGroupReduce,
                            in.at.op == OpGroupAll ? GroupOperation::UMin : GroupOperation::UMax,
                            scalar);
      });
    return in.call(in.at.op == OpGroupAll ? BuiltinId::SubGroupAll : BuiltinId::SubGroupAny,
                   {in.operand(1, truth)});
  case OpGroupNonUniformAll:
  case OpSubgroupAllKHR:
    return in.call(BuiltinId::SubGroupAll, {in.operand(first, truth)});
  case OpGroupNonUniformAny:
  case OpSubgroupAnyKHR:
    return in.call(BuiltinId::SubGroupAny, {in.operand(first, truth)});
  case OpGroupNonUniformAllEqual:
  case OpSubgroupAllEqualKHR: {
    Value *all = builder.getTrue();
    byScalar(builder, in.operand(first, Numbers::Any), [&](Value *scalar) {
      all = builder.CreateAnd(isEqualInAllLanes(builder, scalar), all);
      return scalar;
    });
    return all;
  }
  case OpGroupNonUniformBallot:
  case OpSubgroupBallotKHR:
    return in.call(BuiltinId::SubGroupBallot, {in.operand(first, truth)});
  case OpGroupNonUniformBroadcastFirst:
  case OpSubgroupFirstInvocationKHR:
    return onScalars(
        data(), [&](Value *scalar) { return in.call(BuiltinId::SubGroupBroadcastFirst, scalar); });
  case OpGroupBroadcast:
    if (isOfWorkGroup(in, 0)) {
      SmallVector<Value *, 3> ids;
      byScalar(builder, in.operand(2, Numbers::Integers),
               [&](Value *id) { return ids.emplace_back(id); });
      return onScalars(data(),
                       [&](Value *scalar) { return broadcastInWorkGroup(builder, scalar, ids); });
    }
    [[fallthrough]];
  case OpGroupNonUniformBroadcast:
  case OpSubgroupReadInvocationKHR:
    return readLane(in.integer(first + 1, 32), BuiltinId::SubGroupBroadcast);
  case OpGroupNonUniformShuffle:
    return readLane(in.integer(2, 32));
  case OpGroupNonUniformShuffleXor:
  case OpGroupNonUniformShuffleUp:
  case OpGroupNonUniformShuffleDown: {
    Value *amount = in.integer(2, 32);
    return readLane(builder.CreateBinOp(in.at.op == OpGroupNonUniformShuffleXor  ? Instruction::Xor
                                        : in.at.op == OpGroupNonUniformShuffleUp ? Instruction::Sub
                                                                                 : Instruction::Add,
                                        lane(), amount));
  }
  case OpGroupNonUniformRotateKHR: {
    Value *delta = in.integer(2, 32);
    return readLane(
        rotatedLane(builder, delta, in.operandCount() > 3 ? in.integer(3, 32) : nullptr));
  }
  case OpGroupNonUniformQuadBroadcast: {
    Value *corner = builder.CreateAnd(lane(), ~3U);
    return readLane(builder.CreateOr(corner, in.integer(2, 32)));
  }
  case OpGroupNonUniformQuadSwap:
    return readLane(builder.CreateXor(lane(), (in.constantOf(in.word(2)) + 1) & 3));
  case OpQuadAll:
  case OpQuadAny:
    return onScalars(in.operand(0, truth), [&](Value *scalar) {
      return reduceClusters(builder,
                            in.at.op == OpQuadAll ? GroupOperation::And : GroupOperation::Or,
                            scalar, builder.getInt32(4));
    });
  case OpGroupNonUniformInverseBallot:
  case OpGroupNonUniformBallotBitExtract: {
    Value *bits = ballot(1);
    return isLaneInBallot(builder, bits,
                          in.at.op == OpGroupNonUniformInverseBallot ? lane() : in.integer(2, 32));
  }
  case OpGroupNonUniformBallotBitCount:
    // SPIR-V's Reduce, InclusiveScan and ExclusiveScan are in the order of BallotQuery.
    return in.require(in.word(1) <= uint32_t(spv::GroupOperation::ExclusiveScan),
                      "the group operation is not supported")
               ? counted(BallotQuery(in.word(1)), 2)
               : nullptr;
  case OpGroupNonUniformBallotFindLSB:
    return counted(BallotQuery::FindLsb, 1);
  case OpGroupNonUniformBallotFindMSB:
    return counted(BallotQuery::FindMsb, 1);
  default:
    return std::nullopt;
  }
}

} // namespace lanewise::spirv
