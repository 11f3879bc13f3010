#include "transform/Warps.h"

#include "analysis/Uniformity.h"
#include "ir/Builtins.h"
#include "ir/WorkGroup.h"
#include "transform/AddressSpaces.h"
#include "transform/Passes.h"
#include "transform/Rounds.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/IteratedDominanceFrontier.h>
#include <llvm/Analysis/PostDominators.h>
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

/// Whether some threads may exit before a barrier in a way that the target gets wrong. A target
/// with `WarpSupport::exits` still does if a part of a warp writes memory and then exits: the rest
/// of the warp may pass the barrier before that write.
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
    return instruction.mayWriteToMemory() && instruction.willReturn();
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

} // namespace

Error lowerWarps(Function &kernel, WarpSupport target) {
  if (!isCudaKernel(kernel))
    return Error::success();
  // `thread_group::sync` has a case for each kind of group. Inlining has shown which one is taken.
  if (any_of(instructions(kernel), [](const Instruction &instruction) {
        return isBuiltinCall(instruction, BuiltinId::GridBarrier);
      }))
    cantFail(runPasses(kernel, "instcombine<no-verify-fixpoint>,sccp,unreachableblockelim"));
  for (Instruction &instruction : make_early_inc_range(instructions(kernel)))
    if (isBuiltinCall(instruction, BuiltinId::WarpMask))
      instruction.eraseFromParent();
    else if (isBuiltinCall(instruction, BuiltinId::GridBarrier) ||
             isBuiltinCall(instruction, BuiltinId::NamedBarrier))
      return errorAt(locationOf(instruction), "this target has no barrier of this kind");
  inferAddressSpaces(kernel);
  keepVolatileAccessesInStep(kernel);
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

} // namespace lanewise
