#include "report/MaskingBranches.h"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;
using namespace lanewise::source_model;

namespace lanewise::report {

MaskingBranches::MaskingBranches(Function &function, Sources &sources) {
  cycles.compute(function);
  findControllers(function);
  // An inlined call has no instruction left, so the first block of its body stands for it.
  DenseSet<const DILocation *> calls;
  for (const Instruction &instruction : instructions(function))
    for (const DILocation *location = lineOf(instruction); location;) {
      blocksOfLine[sources.sourceLineOf(*location)].insert(instruction.getParent());
      const DILocation *call = location->getInlinedAt();
      location = calls.insert(call).second ? call : nullptr;
    }
}

void MaskingBranches::findControllers(Function &function) {
  const PostDominatorTree tree(function);
  for (const BasicBlock &block : function) {
    const DomTreeNode *join = tree.getNode(&block)->getIDom();
    for (const BasicBlock *successor : successors(&block))
      for (const DomTreeNode *node = tree.getNode(successor); node && node != join;
           node = node->getIDom())
        controllers[node->getBlock()].insert(&block);
  }
}

std::vector<MaskingBranch> MaskingBranches::of(SourceLine place) const {
  const auto found = blocksOfLine.find(place);
  if (found == blocksOfLine.end())
    return {};
  const Blocks &own = found->second;
  Blocks reached;
  const auto addControllersOf = [&](const BasicBlock *block) {
    if (const auto entry = controllers.find(block); entry != controllers.end())
      reached.insert_range(entry->second);
  };
  for_each(own, addControllersOf);

  std::vector<MaskingBranch> branches;
  for (size_t next = 0; next < reached.size(); ++next) {
    const BasicBlock *block = reached[next];
    addControllersOf(block);
    const Cycle *cycle = cycles.getCycle(block);
    const auto isInside = [&](const BasicBlock *other) { return cycle->contains(other); };
    if (const DILocation *location = lineOf(*block->getTerminator()))
      branches.push_back(
          {location, cycle && any_of(own, isInside) && !all_of(successors(block), isInside)});
  }
  return branches;
}

} // namespace lanewise::report
