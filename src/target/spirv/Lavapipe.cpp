#include "target/spirv/Lavapipe.h"

#include "target/spirv/Primitives.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <spirv/unified1/spirv.hpp11>

using namespace llvm;

namespace lanewise::spirv {
namespace {

/// Afterwards a value leaves the loop only through a phi of its merge block.
void closeLoop(BasicBlock &header, BasicBlock &merge, const DominatorTree &tree) {
  SmallVector<const DomTreeNode *> pending{tree.getNode(&header)};
  while (!pending.empty()) {
    const DomTreeNode *node = pending.pop_back_val();
    if (node->getBlock() == &merge)
      continue;
    append_range(pending, node->children());
    for (Instruction &value : *node->getBlock()) {
      PHINode *exit = nullptr;
      for (Use &use : make_early_inc_range(value.uses())) {
        const auto *phi = dyn_cast<PHINode>(use.getUser());
        if (!tree.dominates(&merge, phi ? phi->getIncomingBlock(use)
                                        : cast<Instruction>(use.getUser())->getParent()))
          continue;
        if (!exit) {
          exit = PHINode::Create(value.getType(), 2, "", merge.begin());
          // The merge block may head the next loop.
          for (BasicBlock *from : predecessors(&merge))
            exit->addIncoming(tree.dominates(&merge, from) ? exit : &value, from);
        }
        use.set(exit);
      }
    }
  }
}

/// Mesa 22 gives a lane that has left a loop the values of the other lanes' last iteration, unless
/// they come through a phi that it cannot remove. A second way out makes each such a phi.
void addUntakenExits(Function &function, const Structure &structure, Value *never) {
  const DominatorTree tree(function);
  SmallVector<std::pair<BasicBlock *, BasicBlock *>> loops;
  for (BasicBlock &block : function)
    if (const Construct construct = structure.lookup(&block);
        construct.continueTarget && tree.isReachableFromEntry(construct.merge)) {
      closeLoop(block, *construct.merge, tree);
      loops.emplace_back(&block, construct.merge);
    }
  for (const auto &[header, merge] : loops) {
    if (merge->phis().empty())
      continue;
    BasicBlock *rest = header->splitBasicBlock(header->getFirstNonPHIIt());
    header->getTerminator()->eraseFromParent();
    BranchInst::Create(merge, rest, never, header);
    for (PHINode &phi : merge->phis())
      phi.addIncoming(Constant::getNullValue(phi.getType()), header);
  }
}

/// Mesa 26 reads from a uniform address even if no lane is active. No address is uniform after
/// this.
void disguiseAddresses(Function &function, Value *varyingZero) {
  for (Instruction &instruction : instructions(function))
    if (auto *load = dyn_cast<LoadInst>(&instruction);
        load && !load->getParent()->isEntryBlock() && !primitiveOf(*load->getPointerOperand()))
      load->setOperand(0, IRBuilder<>(load).CreatePtrAdd(load->getPointerOperand(), varyingZero));
}

/// Lavapipe folds a float operation on a constant zero as it would one on integers: `x / 0` is 0.
void disguiseZeros(Function &function, Value *never) {
  for (Instruction &instruction : instructions(function))
    if (isa<BinaryOperator>(instruction) && instruction.getType()->isFPOrFPVectorTy())
      for (Use &operand : instruction.operands())
        if (const auto *constant = dyn_cast<Constant>(operand); constant && constant->isNullValue())
          operand = IRBuilder<>(&instruction)
                        .CreateSelect(never, ConstantFP::get(operand->getType(), 1), operand);
}

} // namespace

void avoidLavapipeFaults(Function &function, const Structure &structure) {
  IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  const auto input = [&](spv::BuiltIn variable) {
    return createRead(builder, Primitive::Input, {uint32_t(variable), 0});
  };
  Value *never = builder.CreateIsNull(input(spv::BuiltIn::NumWorkgroups));
  disguiseZeros(function, never);
  if (function.size() == 1)
    return;
  Value *zero =
      builder.CreateSelect(never, input(spv::BuiltIn::LocalInvocationId), builder.getInt32(0));
  disguiseAddresses(function, builder.CreateZExt(zero, builder.getInt64Ty()));
  addUntakenExits(function, structure, never);
}

} // namespace lanewise::spirv
