// Barriers: checks that every lane arrives, unless CUDA lets it exit instead.
#include "exec/interp/Subgroup.h"
#include "ir/WorkGroup.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace lanewise::interp {
namespace {

enum NamedBarrierOperand : uint8_t { Number, Count, Waits };

bool isNamed(const DecodedInstruction &barrier) {
  return barrier.builtin->id == BuiltinId::NamedBarrier;
}

} // namespace

Error Subgroup::runBarrier(const DecodedInstruction &decoded) {
  if (const LaneSet absent{maxUIntN(size) & ~active().mask}; !absent.empty() && !context.isCuda)
    return errorAt(locationOf(decoded), "divergent barrier: " + itemName(globalId(*active())) +
                                            " reaches it without " + itemName(globalId(*absent)));
  if (isNamed(decoded)) {
    const Scalar number = operandOf(decoded, Number).at(*active());
    const Scalar count = operandOf(decoded, Count).at(*active());
    if (!number.isDefined() || number.number() >= context.namedBarriers.size())
      return fault(decoded, *active(), "names a barrier that does not exist");
    if (!count.isDefined() || count.number() % warpSize != 0)
      return fault(decoded, *active(), "gives a barrier a count that is no multiple of 32");
  }
  suspend(Wait::Barrier);
  return Error::success();
}

/// An ordinary barrier has the number 0, and waits for all.
uint64_t Subgroup::barrierOperand(const Strand &strand, unsigned index) const {
  if (!isNamed(strand.current()))
    return index == Waits;
  return operandOf(strand, index).at(*strand.lanes()).number();
}

bool Subgroup::waitsForWholeGroup(const Strand &strand) const {
  return strand.wait == Wait::Barrier && barrierOperand(strand, Count) == 0 &&
         barrierOperand(strand, Waits) != 0;
}

/// The warp's lanes that have exited arrive with the others.
void Subgroup::noteNamedBarrier(unsigned number, bool opens) {
  HappensBefore &order = context.races->order;
  for (unsigned lane = 0; lane < size; ++lane)
    order.arriveAtNamedBarrier(workItem(lane), number,
                               !exited.contains(lane) &&
                                   barrierOperand(strandOf(lane), Waits) != 0);
  if (opens)
    order.openNamedBarrier(context.groupNumber, number);
}

/// A warp arrives once all its lanes have, and counts as 32 threads (PTX ISA, `barrier`).
void Subgroup::countAtNamedBarrier() {
  if (strands.empty() || any_of(strands, [&](const Strand &strand) {
        return (strand.wait != Wait::Barrier && strand.wait != Wait::Opening) ||
               waitsForWholeGroup(strand) ||
               barrierOperand(strand, Number) != barrierOperand(strands.front(), Number);
      }))
    return;
  const uint64_t number = barrierOperand(strands.front(), Number);
  NamedBarrier &barrier = context.namedBarriers[number];
  if (strands.front().wait == Wait::Barrier) {
    const uint64_t count = barrierOperand(strands.front(), Count);
    opening = barrier.timesOpened;
    barrier.arrived += warpSize;
    if (barrier.arrived >= (count != 0 ? count : uint64_t(context.subgroupCount()) * warpSize))
      barrier = {0, opening + 1};
    if (context.races)
      noteNamedBarrier(number, barrier.timesOpened != opening);
  }
  for (Strand &strand : strands) {
    strand.hasPassed = barrier.timesOpened != opening || barrierOperand(strand, Waits) == 0;
    strand.wait = strand.hasPassed ? Wait::Nothing : Wait::Opening;
  }
}

Error Subgroup::describeDeadlock(const Strand &strand, unsigned absent) const {
  const Strand &other = strandOf(absent);
  const auto nameOf = [](const Strand &each) {
    return each.wait == Wait::WarpOperation ? "warp operation" : "barrier";
  };
  return fault(strand.current(), *strand.lanes(),
               Twine("is in a deadlock: it waits at this ") + nameOf(strand) + " for " +
                   itemName(globalId(absent)) + ", which waits at the " + nameOf(other) +
                   " on line " + Twine(locationOf(other.current()).line));
}

Error Subgroup::checkAtBarrier() const {
  for (const Strand &strand : strands)
    if (strand.wait == Wait::WarpOperation)
      return describeDeadlock(strand, *missingFor(*strand.lanes()));
  for (const Strand &strand : strands) {
    const Strand &first = strands.front();
    if (barrierOperand(strand, Number) != barrierOperand(first, Number) ||
        waitsForWholeGroup(strand) != waitsForWholeGroup(first))
      return describeDeadlock(first, *strand.lanes());
    if (strand.wait == Wait::Opening)
      return fault(strand.current(), *strand.lanes(),
                   "is in a deadlock: it waits at this barrier for " +
                       Twine(barrierOperand(strand, Count)) + " threads, but only " +
                       Twine(context.namedBarriers[barrierOperand(strand, Number)].arrived) +
                       " arrive");
    if (&strand != &first && !isNamed(strand.current()) && !isNamed(first.current()) &&
        (&strand.current() != &first.current() || !isOutOfStep))
      return errorAt(locationOf(first.current()),
                     "divergent barrier: " + itemName(globalId(*first.lanes())) +
                         " reaches it without " + itemName(globalId(*strand.lanes())));
  }
  return Error::success();
}

Error Subgroup::checkSameBarrier(const Subgroup &other) const {
  const Strand &own = strands.front();
  const DecodedInstruction &barrier = own.current();
  std::string instead = "has returned";
  if (other.isFinished() && context.isCuda)
    return Error::success();
  if (!other.isFinished()) {
    const Strand &theirs = other.strands.front();
    const std::string line = utostr(locationOf(theirs.current()).line);
    if (barrierOperand(own, Number) != other.barrierOperand(theirs, Number))
      return fault(barrier, *own.lanes(),
                   "is in a deadlock: it waits at this barrier for " +
                       itemName(other.globalId(*theirs.lanes())) +
                       ", which waits at the barrier on line " + line);
    // Warps may meet at different calls of a named barrier.
    if ((isNamed(barrier) || isNamed(theirs.current())) &&
        isAtGridBarrier() == other.isAtGridBarrier())
      return Error::success();
    const bool isSameCall = &theirs.current() == &barrier;
    if (isSameCall &&
        (isOutOfStep || other.isOutOfStep || instanceOf(theirs.frames) == instanceOf(own.frames)))
      return Error::success();
    instead =
        isSameCall ? "reaches it in another iteration or call" : "waits at the one on line " + line;
  }
  return errorAt(locationOf(barrier), "divergent barrier: " + itemName(globalId(0)) +
                                          " reaches it, but " + itemName(other.globalId(0)) + " " +
                                          instead);
}

bool Subgroup::isAtGridBarrier() const {
  return strands.front().current().builtin->id == BuiltinId::GridBarrier;
}

unsigned Subgroup::barrierSpaces() const {
  const Strand &strand = strands.front();
  if (isNamed(strand.current()))
    return allMemoryFence;
  return operandOf(strand, 0).at(*strand.lanes()).number() |
         spacesFencedBefore(strand.current().instruction());
}

void Subgroup::passBarrier() {
  for (Strand &strand : strands) {
    strand.wait = Wait::Nothing;
    strand.hasPassed = true;
  }
}

} // namespace lanewise::interp
