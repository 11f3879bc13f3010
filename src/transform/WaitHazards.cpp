// Loops that poll what only the threads that lockstep holds can write.
#include "analysis/WarpMasks.h"
#include "ir/Builtins.h"
#include "transform/Forks.h"
#include "transform/Interactions.h"

#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace lanewise::lockstep {
namespace {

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

/// The first write from `starts` on, before a barrier, that `accepts`.
Instruction *findWrite(ArrayRef<BasicBlock *> starts,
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
bool mayEndWait(KernelFacts &facts, const Instruction &write) {
  const bool signals =
      !isa<CallInst>(write) || builtinOf(write) ? InteractionFinder().of(write).signals : false;
  return any_of(facts.waits, [&](const WaitLoop &wait) {
    return any_of(wait.polls, [&](const Instruction *poll) {
      return signals && (!write.isAtomic() || isa<StoreInst>(write) || changesMemory(write))
                 ? mayAlias(write, *poll)
                 : writesSameAddress(write, *poll);
    });
  });
}

/// Whether lanes leave the loop one by one: it takes a lock, or each waits for a value of its
/// own.
bool letsLanesPassInTurn(KernelFacts &facts, const Instruction &poll) {
  SmallSetVector<const Value *, 4> results;
  results.insert(&poll);
  for (size_t next = 0; next < results.size(); ++next)
    for (const User *user : results[next]->users())
      if (isa<CastInst, ExtractValueInst, FreezeInst>(user))
        results.insert(user);
      else if (isa<ICmpInst>(user) && any_of(user->operand_values(), [&](const Value *operand) {
                 return !results.contains(operand) &&
                        !facts.splits.uniformity(facts.lanes).shapeOf(*operand).isUniform();
               }))
        return true;
  return changesMemory(poll);
}

/// A loop that writes the polled address itself is written for lockstep, and releases its lock.
bool endsOwnWait(const WaitLoop &wait, const Instruction &poll) {
  return any_of(wait.loop->blocks(), [&](const BasicBlock *block) {
    return any_of(*block, [&](const Instruction &each) {
      return !is_contained(wait.polls, &each) && writesSameAddress(each, poll);
    });
  });
}

/// Lanes that skip a lock do not hold it, so its release is no signal of theirs.
bool heldLanesSignal(KernelFacts &facts, const WaitLoop &wait, const Instruction &poll,
                     const Instruction &write, const Fork &fork) {
  return !changesMemory(poll) && facts.splits.surelySplits(*fork.split, facts.lanes) &&
         !facts.dominators.dominates(wait.loop->getHeader(), write.getParent());
}

/// A write of the held lanes that may end the poll. If they are held inside the loop, they run in
/// each iteration until they leave it.
Instruction *findHeldWrite(KernelFacts &facts, const WaitLoop &wait, const Instruction &poll,
                           const Fork &fork) {
  const bool isInside = wait.loop->contains(fork.split);
  if (facts.wantsEvidence &&
      (endsOwnWait(wait, poll) || (isInside && !letsLanesPassInTurn(facts, poll))))
    return nullptr;
  SmallVector<BasicBlock *> starts;
  isInside ? wait.loop->getExitBlocks(starts) : starts.push_back(fork.held);
  const auto endsWait = [&](const Instruction &write) {
    if (!facts.wantsEvidence)
      return mayEndWait(facts, write);
    return writesSameAddress(write, poll) && !wait.loop->contains(&write) &&
           (isInside || heldLanesSignal(facts, wait, poll, write, fork));
  };
  WarpSplits &splits = facts.splits;
  return findWrite(starts, [&](const Instruction &write) {
    if (!endsWait(write) || !splits.maySplit(*fork.split, facts.lanes))
      return false;
    const ThreadSet held = isInside ? ~ThreadSet() : splits.threadsOn(*fork.split, *fork.held);
    return splits.mayShareWarp(splits.threadsAt(*poll.getParent()),
                               splits.threadsAt(*write.getParent()) & held, facts.lanes);
  });
}

} // namespace

std::optional<LockstepHazard> findWait(KernelFacts &facts, const Fork &fork) {
  const Blocks side = facts.waits.empty() ? Blocks() : sideOf(fork.running, fork);
  for (const WaitLoop &wait : facts.waits)
    for (Instruction *poll : wait.polls)
      if (side.contains(wait.loop->getHeader()))
        if (Instruction *write = findHeldWrite(facts, wait, *poll, fork))
          return LockstepHazard{LockstepHazard::Wait, fork.split, poll, write};
  return std::nullopt;
}

std::optional<LockstepHazard> findWaitForWarp(KernelFacts &facts, const Fork &fork) {
  const auto firstWarpAt = [&](const Instruction &each) {
    const ThreadSet threads = facts.splits.threadsAt(*each.getParent());
    return *find_if(seq(largestBlock + 1), [&](unsigned thread) {
      return thread == largestBlock || threads[thread];
    }) / warpSize;
  };
  const Blocks side = facts.waits.empty() ? Blocks() : sideOf(fork.running, fork);
  for (const WaitLoop &wait : facts.waits)
    for (Instruction *poll : wait.polls)
      if (side.contains(poll->getParent()) && !changesMemory(*poll))
        if (Instruction *write = findWrite(fork.held, [&](const Instruction &each) {
              return writesSameAddress(each, *poll) && firstWarpAt(each) > firstWarpAt(*poll);
            }))
          return LockstepHazard{LockstepHazard::WaitForWarp, fork.split, poll, write};
  return std::nullopt;
}

} // namespace lanewise::lockstep
