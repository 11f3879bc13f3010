// Operations that combine lanes: subgroup builtins, and atomics on one address.
#include "vectorize/Widen.h"

#include "ir/GroupOperations.h"
#include "vectorize/Permute.h"

using namespace llvm;

namespace lanewise {
namespace {

/// Shifts a vector up by `distance` lanes, and fills the low lanes with the operation's identity.
Value *shiftUp(WideningState &lanes, GroupOperation operation, Value *values, unsigned distance) {
  SmallVector<int> from;
  for (const unsigned lane : seq(lanes.width))
    from.push_back(lane >= distance ? lane - distance : lanes.width + lane);
  return lanes.builder.CreateShuffleVector(values, identityOf(operation, values->getType()), from);
}

Value *scanInclusive(WideningState &lanes, GroupOperation operation, Value *values) {
  values = lanes.blend(lanes.mask, values, identityOf(operation, values->getType()));
  for (unsigned distance = 1; distance < lanes.width; distance *= 2)
    values = combine(lanes.builder, operation, shiftUp(lanes, operation, values, distance), values);
  return values;
}

Value *scanExclusive(WideningState &lanes, GroupOperation operation, Value *values) {
  return shiftUp(lanes, operation, scanInclusive(lanes, operation, values), 1);
}

/// Zeroes the inactive lanes, which may hold poison, before a shuffle or a broadcast can read them.
Value *withoutPoison(WideningState &lanes, Value *values) {
  return lanes.blend(lanes.mask, values, Constant::getNullValue(values->getType()));
}

/// Applies `operation` to the <W x T> of each component of `source`, and reassembles the results.
Value *byComponent(WideningState &lanes, const Value &source,
                   function_ref<Value *(Value *)> operation) {
  Value *wide = lanes.wideOf(source);
  if (!source.getType()->isVectorTy())
    return operation(wide);
  return lanes.assemble(source.getType(),
                        [&](unsigned index) { return operation(lanes.part(wide, index)); });
}

Value *widenGroupOperation(WideningState &lanes, BuiltinId id, const CallInst &call) {
  const auto operation =
      static_cast<GroupOperation>(cast<ConstantInt>(call.getArgOperand(0))->getZExtValue());
  Value *scan = byComponent(lanes, *call.getArgOperand(1), [&](Value *values) {
    return id == BuiltinId::SubGroupScanExclusive ? scanExclusive(lanes, operation, values)
                                                  : scanInclusive(lanes, operation, values);
  });
  if (id != BuiltinId::SubGroupReduce)
    return scan;
  return lanes.extractLane(scan, call.getType(), lanes.builder.getInt32(lanes.width - 1));
}

/// Emits a subgroup operation. The result is scalar if the builtin is always uniform, else wide.
Value *exchange(WideningState &lanes, BuiltinId id, const CallInst &call) {
  IRBuilder<> &builder = lanes.builder;
  const auto operand = [&](unsigned index) { return lanes.wideOf(*call.getArgOperand(index)); };
  switch (id) {
  case BuiltinId::SubGroupAny:
    return lanes.any(lanes.activeWhere(operand(0)));
  case BuiltinId::SubGroupAll:
    return builder.CreateNot(lanes.any(lanes.activeWhere(builder.CreateNot(operand(0)))));
  case BuiltinId::SubGroupElect:
    return builder.CreateICmpEQ(lanes.laneNumbers(builder.getInt32Ty()),
                                lanes.splat(lanes.firstLane()));
  case BuiltinId::SubGroupBallot:
    return builder.CreateBitCast(
        builder.CreateZExt(lanes.bitsOf(lanes.activeWhere(operand(0))), builder.getInt128Ty()),
        call.getType());
  case BuiltinId::SubGroupBroadcastFirst:
    return lanes.scalarOf(*call.getArgOperand(0));
  case BuiltinId::SubGroupBroadcast:
    return lanes.extractLane(
        withoutPoison(lanes, operand(0)), call.getType(),
        builder.CreateAnd(lanes.scalarOf(*call.getArgOperand(1)), lanes.width - 1));
  case BuiltinId::SubGroupShuffle: {
    // Reading an inactive lane may give any value, so a uniform operand is simply broadcast.
    if (lanes.uniformity.shapeAt(call.getArgOperandUse(0)).isUniform())
      return lanes.splat(lanes.scalarOf(*call.getArgOperand(0)));
    Value *from = builder.CreateAnd(builder.CreateFreeze(operand(1)), lanes.width - 1);
    return byComponent(lanes, *call.getArgOperand(0), [&](Value *values) {
      return permute(builder, withoutPoison(lanes, values), from);
    });
  }
  default:
    return widenGroupOperation(lanes, id, call);
  }
}

std::optional<GroupOperation> combinerOf(AtomicRMWInst::BinOp operation) {
  using Atomic = AtomicRMWInst;
  using enum GroupOperation;
  constexpr std::pair<Atomic::BinOp, GroupOperation> combiners[] = {
      {Atomic::Add, Add},  {Atomic::Sub, Add},   {Atomic::And, And},
      {Atomic::Or, Or},    {Atomic::Xor, Xor},   {Atomic::Max, SMax},
      {Atomic::Min, SMin}, {Atomic::UMax, UMax}, {Atomic::UMin, UMin}};
  for (const auto &[atomic, combiner] : combiners)
    if (atomic == operation)
      return combiner;
  return std::nullopt;
}

} // namespace

Value *widenSubgroupOperation(WideningState &lanes, const CallInst &call) {
  const Builtin &entry = *builtinOf(call);
  Value *result = exchange(lanes, entry.id, call);
  const bool isWide = entry.atLeast == Scope::None;
  if (isWide == lanes.isWide(call))
    return result;
  return isWide ? lanes.extractLane(result, call.getType(), lanes.firstLane())
                : lanes.splat(result);
}

/// If all lanes update one address, their operands are reduced and a single atomic is executed. A
/// prefix scan then gives each lane the old value that it would have seen had the lanes gone in
/// order.
Value *widenAtomic(WideningState &lanes, const AtomicRMWInst &atomic) {
  const std::optional<GroupOperation> combiner = combinerOf(atomic.getOperation());
  if (!combiner || !lanes.uniformity.shapeAt(atomic.getOperandUse(0)).isUniform())
    return repeatForEachLane(lanes, atomic);
  Value *values = lanes.wideOf(*atomic.getValOperand());
  Value *old = copyWith(lanes, atomic, [&](const Value &operand) {
    return &operand == atomic.getValOperand()
               ? lanes.builder.CreateExtractElement(scanInclusive(lanes, *combiner, values),
                                                    lanes.width - 1)
               : lanes.scalarOf(operand);
  });
  Value *before = scanExclusive(lanes, *combiner, values);
  return atomic.getOperation() == AtomicRMWInst::Sub
             ? lanes.builder.CreateSub(lanes.splat(old), before)
             : combine(lanes.builder, *combiner, lanes.splat(old), before);
}

} // namespace lanewise
