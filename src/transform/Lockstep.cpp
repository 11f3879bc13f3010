#include "transform/Lockstep.h"

#include "analysis/WarpMasks.h"
#include "ir/Builtins.h"
#include "transform/Interactions.h"
#include "transform/WaitLoops.h"
#include "transform/WarpSplits.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise {
namespace {

using Blocks = SmallSetVector<BasicBlock *, 16>;

bool isMask(const Instruction &each) { return isBuiltinCall(each, BuiltinId::WarpMask); }
bool isBarrier(const Instruction &each) { return isBuiltinCall(each, BuiltinId::Barrier); }
bool isMeeting(const Instruction &each) { return isMask(each) || isBarrier(each); }

bool waitsForWholeWarp(const Instruction &meeting) {
  const auto *mask = dyn_cast<ConstantInt>(meeting.getOperand(0));
  return isBarrier(meeting) || (mask && mask->isMinusOne());
}

/// Visits the instructions from `starts` on. A path ends at `end`, and where `visit` is false.
void walk(ArrayRef<BasicBlock *> starts, const BasicBlock *end,
          function_ref<bool(Instruction &)> visit) {
  Blocks blocks(from_range, starts);
  for (size_t next = 0; next < blocks.size(); ++next)
    if (blocks[next] != end && all_of(*blocks[next], visit))
      blocks.insert_range(successors(blocks[next]));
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

bool mayAlias(const Instruction &write, const Instruction &poll) {
  if (!addressOf(write) || !addressOf(poll))
    return !addressOf(write) && !addressOf(poll);
  const Value *left = getUnderlyingObject(addressOf(write));
  const Value *right = getUnderlyingObject(addressOf(poll));
  if (isa<GlobalVariable>(left) && isa<GlobalVariable>(right))
    return left == right;
  const unsigned first = left->getType()->getPointerAddressSpace();
  const unsigned second = right->getType()->getPointerAddressSpace();
  return first == second || first == GenericSpace || second == GenericSpace;
}

bool writesSameAddress(const Instruction &write, const Instruction &poll) {
  return (isa<StoreInst>(write) || changesMemory(write)) && addressOf(poll) &&
         computeSame(*addressOf(write), *addressOf(poll));
}

class HazardFinder {
public:
  HazardFinder(Function &kernel, std::optional<Size3> localSize, bool wantsEvidence)
      : wantsEvidence(wantsEvidence), dominators(kernel), postDominators(kernel), loops(dominators),
        waits(findWaitLoops(kernel, loops)), splits(kernel, localSize, wantsEvidence) {}

  std::optional<LockstepHazard> at(BasicBlock &split) {
    return forEachWay(split, [&](const Fork &fork) {
      const std::optional<LockstepHazard> hazard = findMeeting(fork);
      return hazard ? hazard : findWait(fork);
    });
  }

  std::optional<LockstepHazard> betweenWarpsAt(BasicBlock &split) {
    return forEachWay(split, [&](const Fork &fork) { return findWaitForWarp(fork); });
  }

private:
  /// A branch, the successors that the running and the held lanes take, and where they reconverge.
  struct Fork {
    BasicBlock *split, *running, *held, *join;
  };

  BasicBlock *joinOf(const BasicBlock &split) const {
    return postDominators.getNode(&split)->getIDom()->getBlock();
  }

  std::optional<LockstepHazard>
  forEachWay(BasicBlock &split, function_ref<std::optional<LockstepHazard>(const Fork &)> find) {
    if (!dominators.isReachableFromEntry(&split))
      return std::nullopt;
    const Blocks ways(from_range, successors(&split));
    for (BasicBlock *running : ways)
      for (BasicBlock *held : ways)
        if (running != held)
          if (const auto hazard = find({&split, running, held, joinOf(split)}))
            return hazard;
    return std::nullopt;
  }

  /// What the lanes that go to `start` may reach before they reconverge or pass a barrier.
  static Blocks sideOf(BasicBlock *start, const Fork &fork) {
    Blocks side;
    walk(start, fork.join, [&](Instruction &each) {
      side.insert(each.getParent());
      return !isBarrier(each);
    });
    return side;
  }

  /// Whether a mask that comes from a ballot has only lanes that took the running side: because
  /// the ballot comes after the branch, or is one of the branch's condition.
  static bool followsBranch(const Instruction &meeting, const Fork &fork) {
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
  Names namesHeldLanes(const Instruction &meeting, const Fork &fork) {
    if (!splits.maySplit(*fork.split))
      return Never;
    if (waitsForWholeWarp(meeting))
      return splits.surelySplits(*fork.split) ? Surely : Perhaps;
    const ArrayRef<Constant *> masks = splits.inEachThread(*meeting.getOperand(0));
    if (masks.empty())
      return followsBranch(meeting, fork) ? Never : Perhaps;
    const ThreadSet running = splits.threadsOn(*fork.split, *fork.running) &
                              splits.threadsAt(*meeting.getParent()),
                    held = splits.threadsOn(*fork.split, *fork.held);
    // The smallest aligned run of lanes that holds every such pair.
    unsigned tile = 1;
    for (const auto [thread, mask] : enumerate(masks))
      for (const unsigned lane : seq(running[thread] ? warpSize : 0))
        if (cast<ConstantInt>(mask)->getValue()[lane] && held[thread / warpSize * warpSize + lane])
          tile = std::max<unsigned>(tile, NextPowerOf2(lane ^ (thread % warpSize)));
    if (!splits.maySplit(*fork.split, tile))
      return Never;
    return splits.inEachThread(*fork.split->getTerminator()->getOperand(0)).empty() ? Perhaps
                                                                                    : Surely;
  }

  /// Whether only some of the lanes that have reconverged at the join go on to the instruction.
  bool isSplitAgain(const Instruction &instruction, const Fork &fork) {
    const BasicBlock *block = instruction.getParent();
    for (const DomTreeNode *node = dominators.getNode(block)->getIDom(); node;
         node = node->getIDom()) {
      BasicBlock *decider = node->getBlock();
      if (dominators.dominates(decider, fork.split))
        break;
      if (const BasicBlock *join = joinOf(*decider);
          (!join || !dominators.dominates(join, block)) && splits.maySplit(*decider))
        return true;
    }
    return false;
  }

  static bool mayMatch(const Instruction &left, const Instruction &right) {
    if (isBarrier(left) || isBarrier(right))
      return isBarrier(left) && isBarrier(right);
    const Value *first = left.getOperand(0), *second = right.getOperand(0);
    return areSameOperation(left, right) &&
           (first == second || !isa<Constant>(first) || !isa<Constant>(second));
  }

  /// The held lanes may also come to a matching operation that the whole warp runs later on. Nobody
  /// means that, since it shifts all further meetings by one. So it counts only if the branch
  /// surely splits the warp, and not where the analysis merely fails to prove the opposite.
  std::optional<LockstepHazard::Kind> judge(const Instruction &waiting, const Instruction &other,
                                            const Fork &fork, const Blocks &heldSide) {
    const bool matches = mayMatch(waiting, other);
    if (!matches && (wantsEvidence || !waitsForWholeWarp(other)))
      return std::nullopt;
    const Names names = namesHeldLanes(waiting, fork);
    if (names == Never || (names == Perhaps && (wantsEvidence || isBarrier(waiting) || !matches)))
      return std::nullopt;
    if (!matches)
      return LockstepHazard::Deadlock;
    const bool isMeant =
        &waiting == &other || heldSide.contains(other.getParent()) || isSplitAgain(other, fork);
    if (isMeant || (names == Surely && !wantsEvidence))
      return LockstepHazard::Meeting;
    return std::nullopt;
  }

  std::optional<LockstepHazard> findMeeting(const Fork &fork) {
    SmallVector<Instruction *> meetings;
    walk(fork.running, fork.join, [&](Instruction &each) {
      if (isMask(each) || (isBarrier(each) && !wantsEvidence))
        meetings.push_back(&each);
      return !isMeeting(each) || !waitsForWholeWarp(each);
    });
    const Blocks heldSide = meetings.empty() ? Blocks() : sideOf(fork.held, fork);
    std::optional<LockstepHazard> hazard;
    for (Instruction *waiting : meetings)
      walk(fork.held, nullptr, [&](Instruction &other) {
        if (hazard || !isMeeting(other))
          return !hazard;
        if (const auto kind = judge(*waiting, other, fork, heldSide))
          hazard = {*kind, fork.split, waiting, &other};
        return !waitsForWholeWarp(other) &&
               !(isMask(*waiting) && computeSame(*waiting->getOperand(0), *other.getOperand(0)));
      });
    return hazard;
  }

  /// The first write from `starts` on, before a barrier, that `accepts`.
  static Instruction *findWrite(ArrayRef<BasicBlock *> starts,
                                function_ref<bool(const Instruction &)> accepts) {
    Instruction *found = nullptr;
    walk(starts, nullptr, [&](Instruction &each) {
      if (!found && each.mayWriteToMemory() && accepts(each))
        found = &each;
      return !found && !isBarrier(each);
    });
    return found;
  }

  /// A write may end one wait through a chain of others, so any poll of the kernel counts.
  bool mayEndWait(const Instruction &write) const {
    const bool signals =
        !isa<CallInst>(write) || builtinOf(write) ? InteractionFinder().of(write).signals : false;
    return any_of(waits, [&](const WaitLoop &wait) {
      return any_of(wait.polls, [&](const Instruction *poll) {
        return signals && (!write.isAtomic() || isa<StoreInst>(write) || changesMemory(write))
                   ? mayAlias(write, *poll)
                   : writesSameAddress(write, *poll);
      });
    });
  }

  /// Whether lanes leave the loop one by one: it takes a lock, or each waits for a value of its
  /// own.
  bool letsLanesPassInTurn(const Instruction &poll) {
    SmallSetVector<const Value *, 4> results;
    results.insert(&poll);
    for (size_t next = 0; next < results.size(); ++next)
      for (const User *user : results[next]->users())
        if (isa<CastInst, ExtractValueInst, FreezeInst>(user))
          results.insert(user);
        else if (isa<ICmpInst>(user) && any_of(user->operand_values(), [&](const Value *operand) {
                   return !results.contains(operand) &&
                          !splits.uniformity().shapeOf(*operand).isUniform();
                 }))
          return true;
    return changesMemory(poll);
  }

  /// A loop that writes the polled address itself is written for lockstep, and releases its lock.
  static bool endsOwnWait(const WaitLoop &wait, const Instruction &poll) {
    return any_of(wait.loop->blocks(), [&](const BasicBlock *block) {
      return any_of(*block, [&](const Instruction &each) {
        return !is_contained(wait.polls, &each) && writesSameAddress(each, poll);
      });
    });
  }

  std::optional<LockstepHazard> findWait(const Fork &fork) {
    const Blocks side = waits.empty() ? Blocks() : sideOf(fork.running, fork);
    for (const WaitLoop &wait : waits) {
      if (!side.contains(wait.loop->getHeader()))
        continue;
      // Lanes that are held inside the loop run in each iteration, until they leave it.
      const bool isInside = wait.loop->contains(fork.split);
      SmallVector<BasicBlock *> starts;
      isInside ? wait.loop->getExitBlocks(starts) : starts.push_back(fork.held);
      for (Instruction *poll : wait.polls) {
        if (wantsEvidence &&
            (endsOwnWait(wait, *poll) || (isInside && !letsLanesPassInTurn(*poll))))
          continue;
        Instruction *write = findWrite(starts, [&](const Instruction &each) {
          return (wantsEvidence
                      ? writesSameAddress(each, *poll) && !wait.loop->contains(each.getParent())
                      : mayEndWait(each)) &&
                 splits.maySplit(*fork.split) &&
                 splits.mayShareWarp(
                     splits.threadsAt(*poll->getParent()),
                     splits.threadsAt(*each.getParent()) &
                         (isInside ? ~ThreadSet() : splits.threadsOn(*fork.split, *fork.held)));
        });
        if (write && (!wantsEvidence || isInside || heldLanesSignal(wait, *poll, *write, fork)))
          return LockstepHazard{LockstepHazard::Wait, fork.split, poll, write};
      }
    }
    return std::nullopt;
  }

  /// Lanes that skip a lock do not hold it, so its release is no signal of theirs.
  bool heldLanesSignal(const WaitLoop &wait, const Instruction &poll, const Instruction &write,
                       const Fork &fork) {
    return !changesMemory(poll) && splits.surelySplits(*fork.split) &&
           !dominators.dominates(wait.loop->getHeader(), write.getParent());
  }

  std::optional<LockstepHazard> findWaitForWarp(const Fork &fork) {
    const auto firstWarpAt = [&](const Instruction &each) {
      const ThreadSet threads = splits.threadsAt(*each.getParent());
      return *find_if(seq(largestBlock + 1), [&](unsigned thread) {
        return thread == largestBlock || threads[thread];
      }) / warpSize;
    };
    const Blocks side = waits.empty() ? Blocks() : sideOf(fork.running, fork);
    for (const WaitLoop &wait : waits)
      for (Instruction *poll : wait.polls)
        if (side.contains(poll->getParent()) && !changesMemory(*poll))
          if (Instruction *write = findWrite(fork.held, [&](const Instruction &each) {
                return writesSameAddress(each, *poll) && firstWarpAt(each) > firstWarpAt(*poll);
              }))
            return LockstepHazard{LockstepHazard::WaitForWarp, fork.split, poll, write};
    return std::nullopt;
  }

  const bool wantsEvidence;
  const DominatorTree dominators;
  const PostDominatorTree postDominators;
  const LoopInfo loops;
  const std::vector<WaitLoop> waits;
  WarpSplits splits;
};

} // namespace

std::vector<LockstepHazard> findHazards(Function &kernel, std::optional<Size3> localSize) {
  HazardFinder finder(kernel, localSize, /*wantsEvidence=*/false);
  std::vector<LockstepHazard> hazards;
  for (BasicBlock &block : kernel)
    if (const std::optional<LockstepHazard> hazard = finder.at(block))
      hazards.push_back(*hazard);
  return hazards;
}

std::optional<LockstepHazard> findEvidentHazard(Function &kernel, bool warpsTakeTurns) {
  HazardFinder finder(kernel, requiredLocalSize(kernel), /*wantsEvidence=*/true);
  for (BasicBlock &block : kernel) {
    if (const std::optional<LockstepHazard> hazard = finder.at(block))
      return hazard;
    if (const auto hazard = warpsTakeTurns ? std::nullopt : finder.betweenWarpsAt(block))
      return hazard;
  }
  return std::nullopt;
}

} // namespace lanewise
