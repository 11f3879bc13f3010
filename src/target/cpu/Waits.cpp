#include "target/cpu/Waits.h"

#include "ir/WorkGroup.h"
#include "target/cpu/GlobalIds.h"
#include "target/cpu/WideBarriers.h"
#include "transform/Interactions.h"
#include "transform/Iterations.h"
#include "transform/LaneScheduler.h"
#include "transform/Normalize.h"
#include "transform/WaitLoops.h"
#include "transform/WarpSplits.h"
#include "transform/Warps.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

/// A work-group polls this often before it lets others have its thread. It is a power of two.
constexpr uint32_t pollsPerSuspension = 256;

bool calls(const Function &kernel, BuiltinId id) {
  return any_of(instructions(kernel), [&](const Value &each) { return isBuiltinCall(each, id); });
}

bool hasBarrier(const BasicBlock &block) {
  return any_of(block, [](const Value &each) { return isBuiltinCall(each, BuiltinId::Barrier); });
}

bool pollsInIrreducibleCycle(Function &kernel) {
  InteractionFinder finder;
  if (!finder.of(kernel).polls)
    return false;
  CycleInfo cycles;
  cycles.compute(kernel);
  for (const BasicBlock &block : kernel)
    for (const Cycle *cycle = cycles.getCycle(&block); cycle; cycle = cycle->getParentCycle())
      if (!cycle->isReducible() && finder.of(block).polls)
        return true;
  return false;
}

/// The counter may start at any value.
void suspendNowAndThen(Instruction &place) {
  IRBuilder<> builder(&place);
  Value *counter = localVariable(*place.getModule(), "group.polls", builder.getInt32Ty());
  Value *count = builder.CreateAdd(
      builder.CreateFreeze(builder.CreateLoad(builder.getInt32Ty(), counter)), builder.getInt32(1));
  builder.CreateStore(count, counter);
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(
      builder.CreateIsNull(builder.CreateAnd(count, pollsPerSuspension - 1)), &place, false));
  createSuspension(builder, Suspension::Polling);
}

void yieldInWaitLoops(Function &kernel) {
  if (pollsInIrreducibleCycle(kernel))
    makeReducible(kernel);
  struct BackEdge {
    BasicBlock *latch, *header;
    bool yields, suspends;
  };
  SmallVector<BackEdge> edges;
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  for (const auto &[loop, polls] : findWaitLoops(kernel, loops)) {
    // Only CUDA lets a work-group wait for a later one. Other kernels get away with that while each
    // group has a core, but the sanitizer may give them just one.
    const bool suspends =
        (isCudaKernel(kernel) || calls(kernel, BuiltinId::Probe)) &&
        any_of(polls, [](const Instruction *poll) {
          return !addressOf(*poll) ||
                 addressOf(*poll)->getType()->getPointerAddressSpace() != LocalSpace;
        });
    const SmallSetVector<BasicBlock *, 4> before(from_range, predecessors(loop->getHeader()));
    for (BasicBlock *latch : before) {
      // A barrier in each iteration lets the rest of the work-group run anyway.
      const bool yields = none_of(loop->blocks(), [&](const BasicBlock *block) {
        return hasBarrier(*block) && dominators.dominates(block, latch);
      });
      if (loop->contains(latch) && !hasUntakenBackEdge(*latch) && (yields || suspends))
        edges.push_back({latch, loop->getHeader(), yields, suspends});
    }
  }
  for (const BackEdge &edge : edges) {
    Instruction *jump = SplitBlockPredecessors(edge.header, edge.latch, ".yield")->getTerminator();
    if (IRBuilder<> builder(jump); edge.yields)
      createBuiltinCall(builder, BuiltinId::Yield);
    if (edge.suspends)
      suspendNowAndThen(*jump);
  }
}

/// Specialized warps meet at barriers in different branches. Only the vectors of a kernel with a
/// `yield` can wait at several barriers at once, so such a kernel gets one.
void allowBarriersInBothArms(Function &kernel) {
  if (count_if(kernel, hasBarrier) < 2)
    return;
  const PostDominatorTree postDominators(kernel);
  for (BasicBlock &block : kernel) {
    if (succ_size(&block) < 2 || !comesFromThreadIds(*block.getTerminator()->getOperand(0)))
      continue;
    const BasicBlock *join = postDominators.getNode(&block)->getIDom()->getBlock();
    SmallPtrSet<const BasicBlock *, 4> first;
    unsigned armsWithNew = 0;
    for (BasicBlock *arm : successors(&block)) {
      const size_t known = first.size();
      SmallSetVector<BasicBlock *, 16> reached;
      reached.insert(arm);
      for (size_t next = 0; next < reached.size(); ++next)
        if (reached[next] != join && hasBarrier(*reached[next]))
          first.insert(reached[next]);
        else if (reached[next] != join)
          reached.insert_range(successors(reached[next]));
      armsWithNew += first.size() > known;
    }
    if (armsWithNew > 1) {
      IRBuilder<> builder(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      createBuiltinCall(builder, BuiltinId::Yield);
      return;
    }
  }
}

} // namespace

bool needsScheduling(const Function &kernel) {
  return isCudaKernel(kernel) &&
         (calls(kernel, BuiltinId::WarpMask) || calls(kernel, BuiltinId::Yield));
}

void createSuspension(IRBuilderBase &builder, Suspension reason) {
  createBuiltinCall(builder, BuiltinId::Suspend, builder.getInt32(uint32_t(reason)));
}

bool hasGridBarrier(const Function &kernel) {
  return any_of(instructions(kernel), [](const Instruction &each) {
    const auto *reason = isBuiltinCall(each, BuiltinId::Suspend)
                             ? dyn_cast<ConstantInt>(each.getOperand(0))
                             : nullptr;
    return reason && reason->equalsInt(uint32_t(Suspension::GridBarrier));
  });
}

bool hasYieldPoints(const Function &kernel) {
  return calls(kernel, BuiltinId::Yield) || calls(kernel, BuiltinId::Suspend);
}

void addYieldPoints(Function &kernel) {
  if (isCudaKernel(kernel))
    prepareWarps(kernel);
  lowerGridBarriers(kernel);
  yieldInWaitLoops(kernel);
  lowerNamedBarriers(kernel);
  if (isCudaKernel(kernel))
    allowBarriersInBothArms(kernel);
  if (isCudaKernel(kernel) && !needsScheduling(kernel))
    cantFail(runWarpsInLockstep(kernel, {}));
}

void scheduleWarps(Function &kernel, std::optional<Size3> localSize) {
  if (!needsScheduling(kernel))
    return;
  const std::vector<LockstepHazard> hazards = findHazards(kernel, localSize);
  if (hazards.empty())
    cantFail(runWarpsInLockstep(kernel, {}));
  else
    scheduleLanes(kernel, hazards, exitsNeedRounds(kernel, {}),
                  [](IRBuilderBase &builder) { createSuspension(builder, Suspension::Deadlock); });
  removeWarpMasks(kernel);
  recognizeGlobalIds(kernel);
}

} // namespace lanewise::cpu
