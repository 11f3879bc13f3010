#include "transform/Warps.h"

#include "analysis/Uniformity.h"
#include "ir/Builtins.h"
#include "ir/WorkGroup.h"
#include "transform/AddressSpaces.h"
#include "transform/LateStores.h"
#include "transform/Lockstep.h"
#include "transform/Passes.h"
#include "transform/Rounds.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/IteratedDominanceFrontier.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise {
namespace {

using Blocks = SetVector<BasicBlock *>;

/// Before Volta a warp ran in lockstep, and much code still passes values through volatile shared
/// memory with no barrier. So each such access gets a subgroup barrier before it.
void keepVolatileAccessesInStep(Function &kernel) {
  for (Instruction &instruction : instructions(kernel)) {
    const Value *address = getLoadStorePointerOperand(&instruction);
    if (address && instruction.isVolatile() &&
        is_contained({LocalSpace, GenericSpace}, address->getType()->getPointerAddressSpace())) {
      IRBuilder<> builder(&instruction);
      createBuiltinCall(builder, BuiltinId::SubGroupBarrier, {builder.getInt32(localMemoryFence)});
    }
  }
}

Blocks blocksWith(Function &kernel, function_ref<bool(const Instruction &)> test) {
  Blocks blocks;
  for (BasicBlock &block : kernel)
    if (any_of(block, test))
      blocks.insert(&block);
  return blocks;
}

Blocks withAncestors(Blocks blocks) {
  for (size_t next = 0; next < blocks.size(); ++next)
    blocks.insert_range(predecessors(blocks[next]));
  return blocks;
}

StringRef describe(LockstepHazard::Kind kind) {
  switch (kind) {
  case LockstepHazard::Wait:
    return "this loop waits for another thread of its warp";
  case LockstepHazard::WaitForWarp:
    return "this loop waits for a later warp of its block";
  default:
    return "this warp operation waits for threads in another branch";
  }
}

Error checkLockstepSuffices(Function &kernel, WarpSupport target) {
  for (const Instruction &instruction : instructions(kernel))
    if (isBuiltinCall(instruction, BuiltinId::GridBarrier))
      return errorAt(locationOf(instruction), "only the CPU has a barrier for the whole grid");
    else if (isBuiltinCall(instruction, BuiltinId::NamedBarrier))
      return errorAt(locationOf(instruction), "only the CPU has a barrier for a part of a block");
  if (const std::optional<LockstepHazard> hazard = findEvidentHazard(kernel, target.progress))
    return errorAt(locationOf(*hazard->waits),
                   describe(hazard->kind) + " (line " + Twine(locationOf(*hazard->awaited).line) +
                       "), but only the CPU schedules threads independently");
  return Error::success();
}

/// A named barrier that waits for the whole block differs from any other only in its number.
void unnameWholeBarriers(Function &kernel) {
  for (Instruction &instruction : make_early_inc_range(instructions(kernel)))
    if (IRBuilder<> builder(&instruction); isBuiltinCall(instruction, BuiltinId::NamedBarrier) &&
                                           instruction.getOperand(1) == builder.getInt32(0) &&
                                           instruction.getOperand(2) == builder.getTrue()) {
      createBuiltinCall(builder, BuiltinId::Barrier, builder.getInt32(allMemoryFence));
      instruction.eraseFromParent();
    }
}

} // namespace

bool exitsNeedRounds(Function &kernel, WarpSupport target) {
  const Blocks barriers = blocksWith(kernel, [](const Instruction &instruction) {
    return isBuiltinCall(instruction, BuiltinId::Barrier);
  });
  if (barriers.empty())
    return false;
  PostDominatorTree postDominators(kernel);
  ReverseIDFCalculator frontier(postDominators);
  const SmallPtrSet<BasicBlock *, 8> defining(from_range, barriers);
  frontier.setDefiningBlocks(defining);
  SmallVector<BasicBlock *> deciding;
  frontier.calculate(deciding);
  if (deciding.empty())
    return false;

  const Uniformity uniformity(kernel, {});
  const Blocks beforeBarriers = withAncestors(barriers);
  const Blocks beforeWrites = withAncestors(blocksWith(kernel, [](const Instruction &instruction) {
    return instruction.mayWriteToMemory() && instruction.willReturn() &&
           !isAssumeLikeIntrinsic(&instruction);
  }));
  return any_of(deciding, [&](BasicBlock *block) {
    if (!target.exits)
      return uniformity.branchScope(*block) < Scope::WorkGroup;
    return uniformity.branchScope(*block) < Scope::Subgroup &&
           any_of(
               successors(block),
               [&](BasicBlock *next) {
                 return beforeWrites.contains(next) && !beforeBarriers.contains(next);
               });
  });
}

void prepareWarps(Function &kernel) {
  // `thread_group::sync` has a case for each kind of group. Inlining has shown which one is taken.
  if (any_of(instructions(kernel), [](const Instruction &instruction) {
        return isBuiltinCall(instruction, BuiltinId::GridBarrier);
      }))
    cantFail(runPasses(kernel, "instcombine<no-verify-fixpoint>,sccp,unreachableblockelim"));
  unnameWholeBarriers(kernel);
  inferAddressSpaces(kernel);
  keepVolatileAccessesInStep(kernel);
}

void removeWarpMasks(Function &kernel) {
  for (Instruction &instruction : make_early_inc_range(instructions(kernel)))
    if (isBuiltinCall(instruction, BuiltinId::WarpMask))
      instruction.eraseFromParent();
}

Error runWarpsInLockstep(Function &kernel, WarpSupport target) {
  removeWarpMasks(kernel);
  if (!target.warps)
    if (Error error = emulateWarpQueries(kernel))
      return error;
  const bool emulates = !target.warps && usesSubgroups(kernel);
  if (emulates || exitsNeedRounds(kernel, target))
    runInRounds(kernel, emulates);
  if (!usesSubgroups(kernel))
    kernel.setMetadata("intel_reqd_sub_group_size", nullptr);
  return Error::success();
}

Error lowerWarps(Function &kernel, WarpSupport target) {
  if (!isCudaKernel(kernel))
    return Error::success();
  // Rounds order a thread's last stores before the barrier. They stop at `__syncwarp` only if they
  // emulate warps. The barriers that `prepareWarps` adds wait for nobody, so they do not count.
  target.warps = target.warps && !exitMayDelayStore(kernel, BuiltinId::SubGroupBarrier);
  prepareWarps(kernel);
  target.exits = target.exits && !exitMayDelayStore(kernel, BuiltinId::Barrier);
  if (Error error = checkLockstepSuffices(kernel, target))
    return error;
  return runWarpsInLockstep(kernel, target);
}

} // namespace lanewise
