#include "analysis/CycleForest.h"

#include <llvm/IR/CFG.h>

#include <numeric>

using namespace llvm;

namespace lanewise::uniformity {
namespace {

/// Blocks are named by their place in preorder.
struct SearchTree {
  std::vector<const BasicBlock *> blocks;
  std::vector<unsigned> lastDescendant;
  std::vector<SmallVector<unsigned, 2>> predecessors;
};

SearchTree search(const Function &function, CycleForest &forest) {
  SearchTree tree;
  std::vector<unsigned> numberOf(function.getMaxBlockNumber());
  std::vector<std::pair<unsigned, unsigned>> path;
  const auto enter = [&](const BasicBlock *block) {
    forest.entries[block->getNumber()].isReachable = true;
    numberOf[block->getNumber()] = tree.blocks.size();
    path.emplace_back(tree.blocks.size(), succ_size(block));
    tree.blocks.push_back(block);
    tree.lastDescendant.emplace_back();
    tree.predecessors.emplace_back();
  };
  for (enter(&function.getEntryBlock()); !path.empty();) {
    const unsigned current = path.back().first;
    if (path.back().second == 0) {
      tree.lastDescendant[current] = tree.blocks.size() - 1;
      forest.reversePostOrder.push_back(tree.blocks[current]);
      path.pop_back();
      continue;
    }
    const BasicBlock *next =
        tree.blocks[current]->getTerminator()->getSuccessor(--path.back().second);
    if (!forest[next].isReachable)
      enter(next);
    tree.predecessors[numberOf[next->getNumber()]].push_back(current);
  }
  std::ranges::reverse(forest.reversePostOrder);
  return tree;
}

} // namespace

CycleForest::CycleForest(const Function &function) : entries(function.getMaxBlockNumber()) {
  SearchTree tree = search(function, *this);

  // Inner cycles are found first, and shrink to their headers.
  std::vector<unsigned> shrunkTo(tree.blocks.size());
  std::iota(shrunkTo.begin(), shrunkTo.end(), 0);
  const auto representative = [&](unsigned block) {
    while (shrunkTo[block] != block)
      block = shrunkTo[block] = shrunkTo[shrunkTo[block]];
    return block;
  };

  SmallVector<unsigned> work;
  for (unsigned header = tree.blocks.size(); header-- > 0;) {
    const auto isDescendant = [&](unsigned block) {
      return header <= block && block <= tree.lastDescendant[header];
    };
    SmallVector<unsigned, 2> &outside = tree.predecessors[header];
    copy_if(outside, std::back_inserter(work), isDescendant);
    if (work.empty())
      continue;
    erase_if(outside, isDescendant);
    Entry &cycle = entries[tree.blocks[header]->getNumber()];
    cycle.isHeader = true;
    while (!work.empty()) {
      const unsigned member = representative(work.pop_back_val());
      if (member == header)
        continue;
      shrunkTo[member] = header;
      entries[tree.blocks[member]->getNumber()].enclosing = tree.blocks[header];
      for (const unsigned source : SmallVector(std::move(tree.predecessors[member]))) {
        cycle.isIrreducible |= !isDescendant(source);
        if (isDescendant(source))
          work.push_back(source);
        else
          outside.push_back(source);
      }
    }
  }
}

} // namespace lanewise::uniformity
