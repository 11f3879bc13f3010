// CUDA's `_sync` operations. Each waits until every lane of its mask has exited, or waits at the
// same kind of operation with the same mask (PTX ISA, `shfl.sync`, `vote.sync`, `bar.warp.sync`).
#include "exec/interp/Subgroup.h"

using namespace llvm;

namespace lanewise::interp {

Error Subgroup::runWarpMask(const DecodedInstruction &decoded) {
  for (const unsigned lane : active()) {
    const Scalar mask = operandOf(decoded, 0).at(lane);
    if (!mask.isDefined() || !LaneSet{mask.number()}.contains(lane))
      return fault(decoded, lane, "runs a warp operation whose mask does not name it");
    masks[lane] = {mask.number() & maxUIntN(size)};
  }
  isMasked = context.isCuda;
  return finishInstruction();
}

bool Subgroup::hasWholeMasks() const {
  uint64_t named = 0;
  for (const unsigned lane : active())
    named |= masks[lane].mask;
  return (named & ~active().mask & ~exited.mask) == 0;
}

/// The lanes that keep the warp operation of `lane` from completing.
LaneSet Subgroup::missingFor(unsigned lane) const {
  const Strand &own = strandOf(lane);
  LaneSet missing;
  for (const unsigned other : LaneSet{masks[lane].mask & ~own.lanes().mask & ~exited.mask})
    if (const Strand &theirs = strandOf(other);
        theirs.wait != Wait::WarpOperation || masks[other] != masks[lane] ||
        theirs.current().builtin != own.current().builtin ||
        theirs.current().result.size != own.current().result.size)
      missing.insert(other);
  return missing;
}

/// Computes the result of a lane's operation. Each lane's operands are those of its own call.
void Subgroup::exchange(unsigned lane) {
  const auto operand = [&](unsigned index, unsigned of) {
    return operandOf(strandOf(of), index).at(of);
  };
  const Strand &own = strandOf(lane);
  const LaneSet members{masks[lane].mask & ~exited.mask};
  isOutOfStep |= (members.mask & ~own.lanes().mask) != 0;
  SmallVector<Scalar, 4> result(own.current().result.size);
  if (own.current().builtin->id == BuiltinId::SubGroupBallot) {
    Scalar ballot(128, 0);
    for (const unsigned member : members) {
      ballot.bits.setBitVal(member, operand(0, member).bits.isOne());
      ballot.undefined.setBitVal(member, !operand(0, member).isDefined());
    }
    split(ballot, result);
  } else if (own.current().builtin->id == BuiltinId::SubGroupShuffle) {
    const Scalar source = operand(1, lane);
    const bool isValid = LaneSet{members.mask | own.lanes().mask}.contains(source.number()) &&
                         operand(0, source.number()).width() == operand(0, lane).width();
    result.front() = operand(0, isValid ? source.number() : lane);
    result.front().dependOn(source).poisonIf(!isValid);
  }
  write(own.frames.back(), own.current().result, lane, result);
}

void Subgroup::completeWarpOperations() {
  LaneSet complete;
  for (const Strand &strand : strands)
    for (const unsigned lane : strand.wait == Wait::WarpOperation ? strand.lanes() : LaneSet())
      if (missingFor(lane).empty())
        complete.insert(lane);
  for (const unsigned lane : complete)
    exchange(lane);
  if (context.races) {
    LaneSet atBarrier;
    for (const unsigned lane : complete)
      if (strandOf(lane).current().builtin->id == BuiltinId::SubGroupBarrier)
        atBarrier.insert(lane);
    noteSubgroupBarrier(atBarrier, /*usesMasks=*/true, [&](unsigned lane) {
      return operandOf(strandOf(lane), 0).at(lane).number();
    });
  }
  for (const size_t index : seq(complete.empty() ? 0 : strands.size())) {
    Strand &strand = strands[index];
    if ((strand.lanes().mask & complete.mask) == 0)
      continue;
    Strand rest{withLanes(strand.frames, ~complete.mask), Wait::WarpOperation};
    strand = {withLanes(std::move(strand.frames), complete.mask), Wait::Nothing, true};
    if (!rest.lanes().empty())
      strands.push_back(std::move(rest));
  }
}

} // namespace lanewise::interp
