#include "frontend/spirv/Reconvergence.h"

#include "ir/Builtins.h"
#include "transform/Passes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace lanewise::spirv {
namespace {

bool seesOtherLanes(const BasicBlock &block) {
  return any_of(block, [](const Instruction &instruction) {
    const auto *call = dyn_cast<CallInst>(&instruction);
    const Builtin *row = builtinOf(instruction);
    return row ? row->kind == BuiltinKind::Subgroup || row->id == BuiltinId::Descriptor
               : call && call->isConvergent();
  });
}

/// The blocks of the loop's construct from which no path leads back to the header.
SmallVector<BasicBlock *> exitPathsOf(const StructuredLoop &loop) {
  SetVector<BasicBlock *> construct, cycle;
  construct.insert(loop.header);
  for (size_t next = 0; next < construct.size(); ++next)
    for (BasicBlock *block : successors(construct[next]))
      if (block != loop.merge && block != loop.afterCall)
        construct.insert(block);
  bool repeats = false;
  cycle.insert(loop.header);
  for (size_t next = 0; next < cycle.size(); ++next)
    for (BasicBlock *block : predecessors(cycle[next]))
      if (construct.contains(block)) {
        repeats = true;
        cycle.insert(block);
      }
  construct.remove_if([&](BasicBlock *block) { return !repeats || cycle.contains(block); });
  return SmallVector<BasicBlock *>(construct.getArrayRef());
}

/// No pass folds a vote, and the analysis knows that this one is the same everywhere.
void addBackEdge(BasicBlock &block, BasicBlock &header) {
  BasicBlock *rest = block.splitBasicBlock(block.getTerminator(), "leave");
  Instruction *jump = block.getTerminator();
  IRBuilder<> builder(jump);
  builder.CreateCondBr(createBuiltinCall(builder, BuiltinId::SubGroupAny, {builder.getTrue()}),
                       rest, &header);
  jump->eraseFromParent();
  for (PHINode &phi : header.phis())
    phi.addIncoming(PoisonValue::get(phi.getType()), &block);
}

} // namespace

void keepExitsInTheirIterations(Function &function, ArrayRef<StructuredLoop> loops) {
  if (none_of(function, seesOtherLanes))
    return;
  std::optional<DominatorTree> dominators;
  for (const StructuredLoop &loop : reverse(loops))
    for (BasicBlock *block : exitPathsOf(loop)) {
      if (!seesOtherLanes(*block))
        continue;
      if (!dominators) {
        // Otherwise the variables would be carried along the new edges.
        cantFail(runPasses(function, "sroa<preserve-cfg>"));
        dominators.emplace(function);
      }
      // It is not, in a module that breaks the rules of structure.
      if (dominators->getNode(block) && dominators->dominates(loop.header, block))
        addBackEdge(*block, *loop.header);
    }
}

} // namespace lanewise::spirv
