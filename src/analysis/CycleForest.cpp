#include "analysis/CycleForest.h"

#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>

#include <numeric>

using namespace llvm;

namespace lanewise::uniformity {
namespace {

/// Blocks are named by their place in preorder.
struct SearchTree {
  std::vector<unsigned> blocks;
  std::vector<unsigned> lastDescendant;
  std::vector<SmallVector<unsigned, 2>> predecessors;
};

SearchTree search(unsigned start, CycleForest &forest) {
  constexpr unsigned unseen = ~0U;
  SearchTree tree;
  std::vector<unsigned> placeOf(forest.entries.size(), unseen);
  tree.blocks.reserve(placeOf.size());
  tree.lastDescendant.resize(placeOf.size());
  tree.predecessors.resize(placeOf.size());
  std::vector<std::pair<unsigned, ArrayRef<unsigned>>> path;
  const auto enter = [&](unsigned block) {
    forest.entries[block].isReachable = true;
    placeOf[block] = tree.blocks.size();
    path.emplace_back(tree.blocks.size(), forest.successorsOf(block));
    tree.blocks.push_back(block);
  };
  for (enter(start); !path.empty();) {
    const unsigned current = path.back().first;
    if (path.back().second.empty()) {
      tree.lastDescendant[current] = tree.blocks.size() - 1;
      forest.reversePostOrder.push_back(tree.blocks[current]);
      path.pop_back();
      continue;
    }
    const unsigned next = path.back().second.consume_back();
    if (placeOf[next] == unseen)
      enter(next);
    tree.predecessors[placeOf[next]].push_back(current);
  }
  std::ranges::reverse(forest.reversePostOrder);
  return tree;
}

} // namespace

CycleForest::CycleForest(const Function &function) : entries(function.getMaxBlockNumber()) {
  targets.reserve(2 * entries.size());
  for (const BasicBlock &block : function) {
    Entry &entry = entries[block.getNumber()];
    entry.block = &block;
    entry.returns = isa<ReturnInst>(block.getTerminator());
    entry.firstTarget = targets.size();
    for (const BasicBlock *target : successors(&block))
      targets.push_back(target->getNumber());
    entry.targetCount = targets.size() - entry.firstTarget;
  }
  SearchTree tree = search(function.getEntryBlock().getNumber(), *this);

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
    Entry &cycle = entries[tree.blocks[header]];
    cycle.isHeader = true;
    while (!work.empty()) {
      const unsigned member = representative(work.pop_back_val());
      if (member == header)
        continue;
      shrunkTo[member] = header;
      entries[tree.blocks[member]].enclosing = tree.blocks[header];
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
