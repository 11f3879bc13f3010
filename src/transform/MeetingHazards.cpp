// Warp operations and barriers that wait for lanes which lockstep holds.
#include "analysis/WarpMasks.h"
#include "ir/Builtins.h"
#include "transform/Forks.h"

using namespace llvm;

namespace lanewise::lockstep {
namespace {

bool isMask(const Instruction &each) { return isBuiltinCall(each, BuiltinId::WarpMask); }
bool isMeeting(const Instruction &each) { return isMask(each) || isBarrier(each); }

bool waitsForWholeWarp(const Instruction &meeting) {
  const auto *mask = dyn_cast<ConstantInt>(meeting.getOperand(0));
  return isBarrier(meeting) || (mask && mask->isMinusOne());
}

/// The ballots from which a mask is computed.
SmallVector<const Instruction *> ballotsBehind(const Value &mask) {
  SmallSetVector<const Value *, 8> inputs;
  SmallVector<const Instruction *> ballots;
  inputs.insert(&mask);
  for (size_t next = 0; next < inputs.size(); ++next)
    if (isBuiltinCall(*inputs[next], BuiltinId::SubGroupBallot))
      ballots.push_back(cast<Instruction>(inputs[next]));
    else if (isa<Instruction>(inputs[next]) && !isa<CallInst, LoadInst>(inputs[next]))
      inputs.insert_range(cast<Instruction>(inputs[next])->operand_values());
  return ballots;
}

/// Whether a mask that comes from a ballot has only lanes that took the running side: because
/// the ballot comes after the branch, or is one of the branch's condition.
bool followsBranch(const Instruction &meeting, const Fork &fork) {
  const Instruction &branch = *fork.split->getTerminator();
  return any_of(ballotsBehind(*meeting.getOperand(0)), [&](const Instruction *ballot) {
    bool isOlder = false;
    walk(fork.running, fork.join, [&](const Instruction &each) {
      isOlder |= &each == &meeting;
      return &each != ballot;
    });
    return !isOlder || (isa<BranchInst>(branch) && agree(conditionOf(*ballot->getOperand(0)),
                                                         conditionOf(*branch.getOperand(0))));
  });
}

enum Names : uint8_t { Never, Perhaps, Surely };

/// Whether the mask of a running lane names a held one.
Names namesHeldLanes(KernelFacts &facts, const Instruction &meeting, const Fork &fork) {
  if (!facts.splits.maySplit(*fork.split))
    return Never;
  if (waitsForWholeWarp(meeting))
    return facts.splits.surelySplits(*fork.split) ? Surely : Perhaps;
  const ArrayRef<Constant *> masks = facts.splits.inEachThread(*meeting.getOperand(0));
  if (masks.empty())
    return followsBranch(meeting, fork) ? Never : Perhaps;
  const ThreadSet running = facts.splits.threadsOn(*fork.split, *fork.running) &
                            facts.splits.threadsAt(*meeting.getParent()),
                  held = facts.splits.threadsOn(*fork.split, *fork.held);
  // The smallest aligned run of lanes that holds every such pair.
  unsigned tile = 1;
  for (const auto [thread, mask] : enumerate(masks))
    for (const unsigned lane : seq(running[thread] ? warpSize : 0))
      if (cast<ConstantInt>(mask)->getValue()[lane] && held[thread / warpSize * warpSize + lane])
        tile = std::max<unsigned>(tile, NextPowerOf2(lane ^ (thread % warpSize)));
  if (!facts.splits.maySplit(*fork.split, tile))
    return Never;
  return facts.splits.inEachThread(*fork.split->getTerminator()->getOperand(0)).empty() ? Perhaps
                                                                                        : Surely;
}

/// Whether only some of the lanes that have reconverged at the join go on to the instruction.
bool isSplitAgain(KernelFacts &facts, const Instruction &instruction, const Fork &fork) {
  const BasicBlock *block = instruction.getParent();
  for (const DomTreeNode *node = facts.dominators.getNode(block)->getIDom(); node;
       node = node->getIDom()) {
    BasicBlock *decider = node->getBlock();
    if (facts.dominators.dominates(decider, fork.split))
      break;
    if (const BasicBlock *join = facts.joinOf(*decider);
        (!join || !facts.dominators.dominates(join, block)) && facts.splits.maySplit(*decider))
      return true;
  }
  return false;
}

bool mayMatch(const Instruction &left, const Instruction &right) {
  if (isBarrier(left) || isBarrier(right))
    return isBarrier(left) && isBarrier(right);
  const Value *first = left.getOperand(0), *second = right.getOperand(0);
  return areSameOperation(left, right) &&
         (first == second || !isa<Constant>(first) || !isa<Constant>(second));
}

/// The held lanes may also come to a matching operation that the whole warp runs later on. Nobody
/// means that, since it shifts all further meetings by one. So it counts only if the branch
/// surely splits the warp, and not where the analysis merely fails to prove the opposite.
std::optional<LockstepHazard::Kind> judge(KernelFacts &facts, const Instruction &waiting,
                                          const Instruction &other, const Fork &fork,
                                          const Blocks &heldSide) {
  const bool matches = mayMatch(waiting, other);
  if (!matches && (facts.wantsEvidence || !waitsForWholeWarp(other)))
    return std::nullopt;
  const Names names = namesHeldLanes(facts, waiting, fork);
  if (names == Never ||
      (names == Perhaps && (facts.wantsEvidence || isBarrier(waiting) || !matches)))
    return std::nullopt;
  if (!matches)
    return LockstepHazard::Deadlock;
  const bool isMeant = &waiting == &other || heldSide.contains(other.getParent()) ||
                       isSplitAgain(facts, other, fork);
  if (isMeant || (names == Surely && !facts.wantsEvidence))
    return LockstepHazard::Meeting;
  return std::nullopt;
}

} // namespace

std::optional<LockstepHazard> findMeeting(KernelFacts &facts, const Fork &fork) {
  SmallVector<Instruction *> meetings;
  walk(fork.running, fork.join, [&](Instruction &each) {
    if (isMask(each) || (isBarrier(each) && !facts.wantsEvidence))
      meetings.push_back(&each);
    return !isMeeting(each) || !waitsForWholeWarp(each);
  });
  const Blocks heldSide = meetings.empty() ? Blocks() : sideOf(fork.held, fork);
  std::optional<LockstepHazard> hazard;
  for (Instruction *waiting : meetings)
    walk(fork.held, nullptr, [&](Instruction &other) {
      if (hazard || !isMeeting(other))
        return !hazard;
      if (const auto kind = judge(facts, *waiting, other, fork, heldSide))
        hazard = {*kind, fork.split, waiting, &other};
      return !waitsForWholeWarp(other) &&
             !(isMask(*waiting) && computeSame(*waiting->getOperand(0), *other.getOperand(0)));
    });
  return hazard;
}

} // namespace lanewise::lockstep
