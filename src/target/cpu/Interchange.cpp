#include "target/cpu/Interchange.h"

#include "analysis/Uniformity.h"
#include "ir/Builtins.h"
#include "ir/KernelIR.h"
#include "support/CacheLine.h"
#include "target/cpu/Slopes.h"
#include "transform/Passes.h"

#include <llvm/Analysis/IteratedDominanceFrontier.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

bool walksDownColumns(Loop &loop, const LoopInfo &loops, const Slopes &alongLanes) {
  const Slopes inLoop(loop, loops);
  bool walks = false;
  for (const BasicBlock *block : loop.blocks())
    for (const Instruction &instruction : *block) {
      if (isBuiltinCall(instruction, BuiltinId::Barrier))
        return false;
      const Value *address = getLoadStorePointerOperand(&instruction);
      if (!address || is_contained<unsigned>({PrivateSpace, LocalSpace},
                                             getLoadStoreAddressSpace(&instruction)))
        continue;
      const Slope across = alongLanes.of(*address), down = inLoop.of(*address);
      walks |= across.kind == Slope::Known && !across.isZero() &&
               (down.kind == Slope::Symbolic || down.step > cacheLine || down.step < -cacheLine);
    }
  return walks;
}

bool returnsAtOnce(const BasicBlock *block) {
  return isa<ReturnInst>(*block->getFirstNonPHIOrDbg());
}

/// Whether each branch that the loop is control-dependent on, its own exits included, goes the same
/// way in the whole work-group, or else is an early return.
bool isRunTogether(const Loop &loop, PostDominatorTree &postDominators, const LoopInfo &loops,
                   const Uniformity &uniformity) {
  ReverseIDFCalculator frontier(postDominators);
  const SmallPtrSet<BasicBlock *, 1> header = {loop.getHeader()};
  frontier.setDefiningBlocks(header);
  SmallVector<BasicBlock *> deciding;
  frontier.calculate(deciding);
  return all_of(deciding, [&](BasicBlock *block) {
    return uniformity.branchScope(*block) >= Scope::WorkGroup ||
           (!loops.getLoopFor(block) && succ_size(block) == 2 &&
            any_of(successors(block), returnsAtOnce));
  });
}

/// Strip-mines the loop, and starts each strip with a barrier.
void addChunks(const Loop &loop, unsigned chunk) {
  BasicBlock *preheader = loop.getLoopPreheader(), *header = loop.getHeader(),
             *latch = loop.getLoopLatch();
  LLVMContext &context = header->getContext();
  BasicBlock *outer = BasicBlock::Create(context, "chunk", header->getParent(), header);
  BasicBlock *again = BasicBlock::Create(context, "chunk.next", header->getParent(), header);
  preheader->getTerminator()->replaceSuccessorWith(header, outer);
  latch->getTerminator()->replaceSuccessorWith(header, again);
  latch->getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);

  IRBuilder<> builder(outer);
  for (PHINode &phi : header->phis()) {
    PHINode *start = builder.CreatePHI(phi.getType(), 2);
    start->addIncoming(phi.getIncomingValueForBlock(preheader), preheader);
    start->addIncoming(phi.getIncomingValueForBlock(latch), again);
    phi.setIncomingValueForBlock(preheader, start);
    phi.replaceIncomingBlockWith(preheader, outer);
    phi.replaceIncomingBlockWith(latch, again);
  }
  createBuiltinCall(builder, BuiltinId::Barrier, builder.getInt32(0));
  builder.CreateBr(header);

  builder.SetInsertPoint(header->begin());
  PHINode *done = builder.CreatePHI(builder.getInt32Ty(), 2, "in.chunk");
  builder.SetInsertPoint(again);
  Value *next = builder.CreateAdd(done, builder.getInt32(1), "", true, true);
  builder.CreateCondBr(builder.CreateICmpEQ(next, builder.getInt32(chunk)), outer, header);
  done->addIncoming(builder.getInt32(0), outer);
  done->addIncoming(next, again);
}

} // namespace

void interchangeLoops(Function &function, unsigned width, unsigned chunk) {
  if (chunk == 0)
    return;
  cantFail(runPasses(function, "loop-simplify"));
  const DominatorTree dominators(function);
  PostDominatorTree postDominators(function);
  const LoopInfo loops(dominators);
  SmallVector<Loop *> chosen;
  {
    const Slopes alongLanes(function, dominators, loops, [&](const Instruction &instruction) {
      return isBuiltinCall(instruction,
                           width == 1 ? BuiltinId::SubGroupId : BuiltinId::SubGroupLocalId);
    });
    const Uniformity uniformity(function, {.subgroupSize = width});
    for (Loop *loop : loops.getLoopsInPreorder())
      if (loop->isInnermost() && loop->isLoopSimplifyForm() &&
          walksDownColumns(*loop, loops, alongLanes) &&
          isRunTogether(*loop, postDominators, loops, uniformity))
        chosen.push_back(loop);
  }
  for (const Loop *loop : chosen)
    addChunks(*loop, chunk);
}

} // namespace lanewise::cpu
