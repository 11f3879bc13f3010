// Subgroup operations, which see exactly the lanes that are active.
#include "exec/interp/Subgroup.h"

#include <cmath>

using namespace llvm;

namespace lanewise::interp {
namespace {

Scalar identityOf(GroupOperation operation, bool isFloat, unsigned width) {
  switch (operation) {
  case GroupOperation::Mul:
    return isFloat ? fromReal(1, width) : Scalar(width, 1);
  case GroupOperation::SMin:
    return APInt::getSignedMaxValue(width);
  case GroupOperation::SMax:
    return APInt::getSignedMinValue(width);
  case GroupOperation::UMin:
  case GroupOperation::And:
    return APInt::getAllOnes(width);
  case GroupOperation::FMin:
    return fromReal(INFINITY, width);
  case GroupOperation::FMax:
    return fromReal(-INFINITY, width);
  default:
    return {width, 0};
  }
}

} // namespace

void Subgroup::runVote(const DecodedInstruction &decoded) {
  LaneSet votes;
  Scalar ballot(128, 0);
  for (const unsigned lane : active()) {
    const Scalar vote = operandOf(decoded, 0).at(lane);
    if (vote.bits.isOne())
      votes.insert(lane);
    ballot.undefined.setBitVal(lane, !vote.isDefined());
  }
  ballot.bits = votes.mask;
  const bool verdict =
      decoded.builtin->id == BuiltinId::SubGroupAll ? votes == active() : !votes.empty();
  SmallVector<Scalar, 4> result(decoded.result.size);
  if (decoded.builtin->id == BuiltinId::SubGroupBallot)
    split(ballot, result);
  else
    result[0] = Scalar(1, verdict).dependOn(ballot);
  for (const unsigned lane : active())
    write(frames.back(), decoded.result, lane, result);
}

void Subgroup::runShuffle(const DecodedInstruction &decoded) {
  const auto sourceOf = [&](unsigned lane) {
    return decoded.operands.size() > 1 ? operandOf(decoded, 1).at(lane) : Scalar(32, *active());
  };
  bool disagree = false;
  if (decoded.builtin->id == BuiltinId::SubGroupBroadcast)
    for (const unsigned lane : active())
      disagree |= sourceOf(lane).bits != sourceOf(*active()).bits;
  for (const unsigned lane : active()) {
    const Scalar source = sourceOf(lane);
    const bool valid = !disagree && active().contains(source.number());
    for (unsigned part = 0; part < decoded.result.size; ++part) {
      Scalar value = operandOf(decoded, 0).at(valid ? source.number() : *active(), part);
      setResult(decoded, lane, value.dependOn(source).poisonIf(!valid), part);
    }
  }
}

/// Reductions and scans combine the active lanes in ascending order.
void Subgroup::runScan(const DecodedInstruction &decoded) {
  const BuiltinId builtin = decoded.builtin->id;
  const auto operation = static_cast<GroupOperation>(operandOf(decoded, 0).at(*active()).number());
  const Type &type = *decoded.value->getType();
  const bool isFloat = type.isFPOrFPVectorTy();
  for (unsigned part = 0; part < decoded.result.size; ++part) {
    Scalar total = identityOf(operation, isFloat, scalarWidth(type));
    for (const unsigned lane : active()) {
      const Scalar value = operandOf(decoded, 1).at(lane, part);
      const Scalar before = std::exchange(
          total, lane == *active() ? value : combine(operation, isFloat, total, value));
      setResult(decoded, lane, builtin == BuiltinId::SubGroupScanExclusive ? before : total, part);
    }
    if (builtin == BuiltinId::SubGroupReduce)
      for (const unsigned lane : active())
        setResult(decoded, lane, total, part);
  }
}

void Subgroup::runCollective(const DecodedInstruction &decoded) {
  switch (decoded.builtin->id) {
  case BuiltinId::SubGroupElect:
    for (const unsigned lane : active())
      setResult(decoded, lane, Scalar(1, lane == *active()));
    return;
  case BuiltinId::SubGroupAll:
  case BuiltinId::SubGroupAny:
  case BuiltinId::SubGroupBallot:
    return runVote(decoded);
  case BuiltinId::SubGroupBroadcast:
  case BuiltinId::SubGroupBroadcastFirst:
  case BuiltinId::SubGroupShuffle:
    return runShuffle(decoded);
  case BuiltinId::SubGroupReduce:
  case BuiltinId::SubGroupScanInclusive:
  case BuiltinId::SubGroupScanExclusive:
    return runScan(decoded);
  default:
    llvm_unreachable("not a subgroup operation");
  }
}

} // namespace lanewise::interp
