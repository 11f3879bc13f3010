// Tests the analysis's claims and the attributes' promises against the values in the lanes.
#include "exec/interp/Subgroup.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise::interp {
namespace {

struct Difference {
  unsigned component, first, second;
};

/// The same test as in `findDifference`, for one register whose scalars are all plain.
bool hasStride(const uint64_t *words, unsigned width, LaneSet lanes, uint64_t stride) {
  const uint64_t base = words[*lanes] - *lanes * stride;
  uint64_t differences = 0;
  for (const unsigned lane : lanes)
    differences |= words[lane] ^ (base + lane * stride);
  return (differences & maxUIntN(width)) == 0;
}

/// Finds two lanes with defined values that violate `value[i] == base + i * stride`.
std::optional<Difference> findDifference(LaneSet lanes, int64_t stride, const LaneValues &values) {
  for (unsigned part = 0; part < values.size; ++part) {
    if (values.file.isPlain(values.first + part, lanes) &&
        hasStride(values.words(part), values.file.width(values.first + part), lanes, stride))
      continue;
    std::optional<Scalar> base;
    unsigned first = 0;
    for (const unsigned lane : lanes) {
      const Scalar value = values.at(lane, part);
      if (!value.isDefined())
        continue;
      if (!base) {
        base = value;
        first = lane;
      } else if (stride == 0 ? value.bits != base->bits
                             : value.bits - base->bits !=
                                   APInt(value.width(), stride, true, true) * (lane - first)) {
        return Difference{part, first, lane};
      }
    }
  }
  return std::nullopt;
}

std::string describe(const Claim &claim) {
  switch (claim.scope) {
  case Scope::None:
    return "have the lane stride " + itostr(*claim.laneStride);
  case Scope::WorkGroup:
    return "be uniform in the work-group";
  case Scope::Dispatch:
    return "be uniform in the dispatch";
  default:
    return "be uniform in the subgroup";
  }
}

std::string describe(const APInt &bits, const Type &type) {
  if (type.isIntOrIntVectorTy())
    return toString(bits, 10, /*Signed=*/bits.getBitWidth() > 1);
  if (type.isFPOrFPVectorTy())
    return formatv("{0:e8}", static_cast<double>(toReal(bits)));
  return "0x" + toString(bits, 16, /*Signed=*/false);
}

} // namespace

Error Subgroup::refuted(const ClaimSubject &subject, const Claim &claim,
                        const Witnesses::Witness &first, const Witnesses::Witness &second) const {
  const DecodedInstruction &decoded = subject.decoded;
  const DecodedFunction &routine = *frames.back().routine;
  const BasicBlock &block = *frames.back().block().block;
  const Value *value = decoded.value;
  std::string what = nameOf(*value);
  if (subject.operand) {
    value = decoded.instruction().getOperand(subject.operand - decoded.operands.begin());
    what = formatv("{0}, as used by {1} in {2},", nameOf(*value),
                   decoded.result.size != 0 ? what : decoded.instruction().getOpcodeName(),
                   nameOf(block));
  } else if (decoded.result.size == 0) {
    what = "the branch of " + nameOf(block);
  }
  const auto describeWitness = [&](const Witnesses::Witness &witness) {
    if (!value->getType()->isVoidTy())
      return itemName(witness.globalId) + " has " + describe(witness.bits, *value->getType());
    const DecodedBlock &target = routine.blocks[witness.bits.getZExtValue()];
    return itemName(witness.globalId) + " goes to " +
           nameOf(*(target.block ? target : routine.blocks[target.header]).block);
  };
  return make_error<Refutation>(
      locationOf(decoded), formatv("refuted claim in '{0}': {1} is said to {2}, but {3} and {4}",
                                   block.getParent()->getName(), what, describe(claim),
                                   describeWitness(first), describeWitness(second)));
}

Error Subgroup::checkClaim(const ClaimSubject &subject, const Claim &claim, const void *site,
                           LaneSet lanes, const LaneValues &values) {
  if (isOutOfStep)
    return Error::success();
  const auto witness = [&](unsigned lane, unsigned part) {
    return Witnesses::Witness{values.at(lane, part).bits, globalId(lane)};
  };
  const auto checkStride = [&](int64_t stride, const Claim &part) -> Error {
    if (const std::optional<Difference> found = findDifference(lanes, stride, values))
      return refuted(subject, part, witness(found->first, found->component),
                     witness(found->second, found->component));
    return Error::success();
  };
  if (claim.scope != Scope::None)
    if (Error error = checkStride(0, claim))
      return error;
  if (claim.laneStride && (claim.scope == Scope::None || *claim.laneStride != 0))
    if (Error error = checkStride(*claim.laneStride, {Scope::None, claim.laneStride}))
      return error;
  if (claim.scope < Scope::WorkGroup)
    return Error::success();

  Witnesses &seen = context.witnesses;
  if (!instanceNumber)
    instanceNumber = seen.instances.try_emplace(instance(), seen.instances.size()).first->second;
  Witnesses::Table &table = claim.scope == Scope::Dispatch ? seen.inDispatch : seen.inGroup;
  for (unsigned part = 0; part < values.size; ++part) {
    LaneSet rest = lanes;
    while (!rest.empty() && !values.at(*rest, part).isDefined())
      ++rest;
    if (rest.empty())
      continue;
    const auto [first, isNew] = table.try_emplace({*instanceNumber, site, part});
    if (isNew)
      first->second = witness(*rest, part);
    else if (first->second.bits != values.at(*rest, part).bits)
      return refuted(subject, claim, first->second, witness(*rest, part));
  }
  return Error::success();
}

Error Subgroup::checkDefinition(const DecodedInstruction &decoded) {
  if (decoded.claim.saysNothing())
    return Error::success();
  return checkClaim({decoded}, decoded.claim, &decoded.claim, active(), resultOf(decoded));
}

Error Subgroup::checkUse(const DecodedInstruction &decoded, const DecodedOperand &operand,
                         LaneSet lanes) {
  if (operand.claim.saysNothing())
    return Error::success();
  return checkClaim({decoded, &operand}, operand.claim, &operand.claim, lanes,
                    read(frames.back(), operand.slot));
}

Error Subgroup::checkBranch(const DecodedInstruction &decoded, ArrayRef<LaneSet> bySuccessor) {
  const DecodedBlock &block = frames.back().block();
  RegisterFile targets({32U}, size);
  for (auto [target, lanes] : zip(block.targets, bySuccessor))
    targets.fill(0, lanes, Scalar(32, target));
  return checkClaim({decoded}, {block.branchClaim, std::nullopt}, &block.branchClaim, active(),
                    {targets, 0, 1});
}

/// `alwaysuniform` promises a uniform result; `nodivergencesource` does if the arguments are.
Error Subgroup::checkPromises(const DecodedInstruction &decoded) {
  const auto varies = [&](const DecodedOperand &operand) {
    return findDifference(active(), 0, read(frames.back(), operand.slot)).has_value();
  };
  const std::optional<Difference> found = findDifference(active(), 0, resultOf(decoded));
  if (!found || (!decoded.alwaysUniform && any_of(decoded.operands, varies)))
    return Error::success();
  const auto gets = [&](unsigned lane) {
    return itemName(globalId(lane)) + " gets " +
           describe(resultOf(decoded).at(lane, found->component).bits, *decoded.value->getType());
  };
  return errorAt(locationOf(decoded),
                 formatv("broken promise: the call to '{0}' is {1}, but {2} and {3}",
                         cast<CallInst>(decoded.value)->getCalledFunction()->getName(),
                         decoded.alwaysUniform ? "alwaysuniform"
                                               : "nodivergencesource and has uniform arguments",
                         gets(found->first), gets(found->second)));
}

} // namespace lanewise::interp
