#include "target/cpu/Regions.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

/// Each block's size is divided evenly among the regions that reach it. A region gets its own loop
/// if it is no larger than `copiesOfShare` times its share, plus `freeInstructions`.
constexpr double copiesOfShare = 4, freeInstructions = 128;
/// What a block costs to compile besides its instructions, in instructions.
constexpr unsigned blockOverhead = 6;
/// For each loop, LLVM's scalar evolution visits the exits of all loops that dominate it.
constexpr size_t mostOwnLoops = 64;

class RegionWalker {
public:
  explicit RegionWalker(ArrayRef<BasicBlock *> starts)
      : isStart(starts.front()->getParent()->getMaxBlockNumber()) {
    for (const BasicBlock *start : starts)
      isStart.set(start->getNumber());
  }

  /// The blocks that are reachable from `from` without passing a barrier, beginning with `from`.
  SmallVector<BasicBlock *> reach(ArrayRef<BasicBlock *> from) const {
    SmallVector<BasicBlock *> blocks(from);
    BitVector seen = isStart;
    for (size_t next = 0; next < blocks.size(); ++next)
      for (BasicBlock *successor : successors(blocks[next]))
        if (!seen.test(successor->getNumber())) {
          seen.set(successor->getNumber());
          blocks.push_back(successor);
        }
    return blocks;
  }

private:
  BitVector isStart;
};

/// The regions that are mostly made of their own code, in ascending order.
SmallVector<RegionIndex> regionsWorthCopying(ArrayRef<BasicBlock *> starts,
                                             const RegionWalker &walker) {
  const Function &function = *starts.front()->getParent();
  std::vector<unsigned> sizes(function.getMaxBlockNumber()), reachedBy(sizes.size());
  for (const BasicBlock &block : function)
    sizes[block.getNumber()] = block.size() + blockOverhead;
  for (BasicBlock *start : starts)
    for (const BasicBlock *block : walker.reach(start))
      ++reachedBy[block->getNumber()];

  return filter_to_vector(seq<RegionIndex>(starts.size()), [&](RegionIndex region) {
    double size = 0, share = 0;
    for (const BasicBlock *block : walker.reach(starts[region])) {
      size += sizes[block->getNumber()];
      share += double(sizes[block->getNumber()]) / reachedBy[block->getNumber()];
    }
    return size <= copiesOfShare * share + freeInstructions;
  });
}

/// Keeps the `mostOwnLoops` regions that lie deepest in the kernel's loops.
void keepHottest(SmallVectorImpl<RegionIndex> &regions, ArrayRef<BasicBlock *> starts) {
  const DominatorTree dominators(*starts.front()->getParent());
  const LoopInfo nest(dominators);
  sort(regions, [&](RegionIndex left, RegionIndex right) {
    return std::pair(nest.getLoopDepth(starts[right]), left) <
           std::pair(nest.getLoopDepth(starts[left]), right);
  });
  regions.truncate(mostOwnLoops);
  sort(regions);
}

} // namespace

std::vector<VectorLoop> planVectorLoops(ArrayRef<BasicBlock *> starts) {
  const RegionWalker walker(starts);
  SmallVector<RegionIndex> alone = regionsWorthCopying(starts, walker);
  if (alone.size() > mostOwnLoops)
    keepHottest(alone, starts);

  std::vector<VectorLoop> loops;
  SmallVector<RegionIndex, 1> sharing;
  for (const RegionIndex region : seq<RegionIndex>(starts.size()))
    if (binary_search(alone, region))
      loops.push_back({{region}, {}});
    else
      sharing.push_back(region);
  if (!sharing.empty())
    loops.push_back({sharing, {}});
  for (VectorLoop &loop : loops)
    loop.blocks.insert_range(walker.reach(
        map_to_vector(loop.regions, [&](RegionIndex region) { return starts[region]; })));
  return loops;
}

} // namespace lanewise::cpu
