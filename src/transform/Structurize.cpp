#include "transform/Structurize.h"

#include "ir/KernelIR.h"
#include "transform/StructurizeCycles.h"
#include "transform/StructurizeLayout.h"
#include "transform/StructurizeRegions.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise {
namespace {

using namespace structurizer;

Error checkSupported(const Function &function) {
  for (const Instruction &instruction : instructions(function)) {
    const auto refuse = [&](const Twine &what) {
      return errorAt(locationOf(instruction),
                     "cannot structurize '" + function.getName() + "', which has " + what);
    };
    if (instruction.isTerminator() &&
        !isa<BranchInst, SwitchInst, ReturnInst, UnreachableInst>(instruction))
      return refuse(Twine("the terminator '") + instruction.getOpcodeName() + "'");
    // No phi can carry a token, and that of a loop must stay in its header.
    if (instruction.getType()->isTokenTy() && !instruction.getParent()->isEntryBlock())
      return refuse("a token outside its entry block");
  }
  return Error::success();
}

/// Makes the branch unconditional if its successors are all the same.
void foldTrivialChoice(BasicBlock &block) {
  Instruction *old = block.getTerminator();
  if (succ_empty(&block) || !all_equal(successors(&block)) ||
      (isa<BranchInst>(old) && old->getNumSuccessors() == 1))
    return;
  BasicBlock *target = old->getSuccessor(0);
  for (PHINode &phi : target->phis()) {
    Value *value = phi.getIncomingValueForBlock(&block);
    phi.removeIncomingValueIf([&](unsigned i) { return phi.getIncomingBlock(i) == &block; },
                              /*DeletePHIIfEmpty=*/false);
    phi.addIncoming(value, &block);
  }
  IRBuilder<>(old).CreateBr(target)->copyMetadata(*old, LLVMContext::MD_loop);
  old->eraseFromParent();
}

} // namespace

Expected<Structure> structurize(Function &function, const StructurizeOptions &options) {
  if (Error error = checkSupported(function))
    return std::move(error);
  // The verdicts are all read here, before anything changes.
  const Regions regions = options.skipUniformRegions
                              ? findUniformRegions(function, *options.skipUniformRegions)
                              : Regions();
  EliminateUnreachableBlocks(function, nullptr, /*KeepOneInputPHIs=*/true);
  for (BasicBlock &block : function)
    if (!regions.contains(&block))
      foldTrivialChoice(block);
    else if (succ_size(&block) > 1)
      block.getTerminator()->setMetadata("structurizecfg.uniform",
                                         MDNode::get(block.getContext(), {}));
  Graph graph(function, regions);
  if (addDispatchHeaders(graph))
    graph = Graph(function, regions);
  return layOut(graph, regions);
}

} // namespace lanewise
