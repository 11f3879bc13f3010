// Which lanes of a subgroup run next. They stay one strand until some of CUDA's threads have to
// wait. Those are then split from the lanes that wait to reconverge with them, which run on alone.
#include "exec/interp/Subgroup.h"

using namespace llvm;

namespace lanewise::interp {

Subgroup::CallStack Subgroup::withLanes(CallStack stack, uint64_t lanes) {
  for (CallFrame &frame : stack) {
    frame.active.mask &= lanes;
    for (LaneSet &waiting : frame.waiting)
      waiting.mask &= lanes;
  }
  return stack;
}

const Subgroup::Strand &Subgroup::strandOf(unsigned lane) const {
  return *find_if(strands, [&](const Strand &strand) { return strand.lanes().contains(lane); });
}

bool Subgroup::isPolling() const {
  return any_of(strands, [](const Strand &strand) { return strand.wait == Wait::Turn; });
}

/// Strands that wait at the same call become one again. At a barrier they must also be in the same
/// iteration, so that a mismatch is still seen.
void Subgroup::addStrand(Strand strand) {
  const auto isAtSamePlace = [&](const Strand &other) {
    return other.wait == strand.wait &&
           std::ranges::equal(other.frames, strand.frames,
                              [](const CallFrame &left, const CallFrame &right) {
                                return &left.current() == &right.current();
                              }) &&
           (strand.wait != Wait::Barrier || instanceOf(other.frames) == instanceOf(strand.frames));
  };
  const auto twin = strand.wait == Wait::WarpOperation || strand.wait == Wait::Barrier
                        ? find_if(strands, isAtSamePlace)
                        : strands.end();
  if (twin == strands.end())
    return strands.push_back(std::move(strand));
  for (CallFrame &frame : twin->frames)
    frame.active.mask |= strand.lanes().mask;
  isOutOfStep = true;
}

void Subgroup::suspend(Wait wait) {
  const LaneSet lanes = active();
  const bool hasOthers = context.isCuda && any_of(frames, [&](const CallFrame &frame) {
                           return any_of(frame.waiting, [](LaneSet set) { return !set.empty(); }) ||
                                  frame.active != lanes;
                         });
  if (hasOthers) {
    addStrand({withLanes(frames, ~lanes.mask)});
    frames = withLanes(std::move(frames), lanes.mask);
  }
  addStrand({std::exchange(frames, {}), wait});
}

Error Subgroup::resume(Strand strand) {
  frames = std::move(strand.frames);
  instanceNumber.reset();
  if (strand.hasPassed || active().empty())
    if (Error error = strand.hasPassed ? finishInstruction() : enterNextBlock())
      return error;
  while (!frames.empty())
    if (Error error = runInstruction(frames.back().current()))
      return error;
  return Error::success();
}

Expected<bool> Subgroup::run() {
  for (Strand &strand : strands)
    if (strand.wait == Wait::Turn)
      strand.wait = Wait::Nothing;
  for (bool hasRun = false;; hasRun = true) {
    const auto canRun = [](const Strand &strand) { return strand.wait == Wait::Nothing; };
    if (none_of(strands, canRun)) {
      completeWarpOperations();
      countAtNamedBarrier();
    }
    const auto next = find_if(strands, canRun);
    if (next == strands.end())
      return hasRun;
    Strand strand = std::move(*next);
    strands.erase(next);
    if (Error error = resume(std::move(strand)))
      return error;
  }
}

} // namespace lanewise::interp
