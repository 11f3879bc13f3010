// Post-dominators are computed on a copy of the CFG without the edges after which nobody waits for
// a work-item: those that lead only to a trap and, in CUDA, early returns.
#include "analysis/ControlDependence.h"

#include "support/Assert.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr unsigned none = ~0U;

bool meetsOthers(const Instruction &instruction) {
  const auto *call = dyn_cast<CallBase>(&instruction);
  return call && call->isConvergent();
}

bool acts(const Instruction &instruction) {
  return instruction.mayHaveSideEffects() && !instruction.isLifetimeStartOrEnd();
}

bool isOnlyExit(const BasicBlockEdge &edge, const Cycle *cycle) {
  if (!cycle || cycle->contains(edge.getEnd()))
    return false;
  SmallVector<BasicBlock *> exits;
  cycle->getExitBlocks(exits);
  return exits.size() == 1;
}

/// Whether the branch that ends `divergence` can leave a cycle that contains `block`.
bool leavesCycleOf(const BasicBlock &divergence, const BasicBlock &block, const CycleInfo &cycles) {
  const Cycle *cycle = cycles.getCycle(&divergence);
  while (cycle && !cycle->contains(&block))
    cycle = cycle->getParentCycle();
  return cycle && any_of(successors(&divergence),
                         [&](const BasicBlock *next) { return !cycle->contains(next); });
}

} // namespace

ControlDependence::ControlDependence(const Function &function, bool excusesReturns) : nodes(1) {
  cycles.compute(const_cast<Function &>(function));
  for (const BasicBlock *block : post_order(&function)) {
    nodeOf[block] = nodes.size();
    nodes.push_back({block});
  }
  for (BlockNode &node : drop_begin(nodes)) {
    if (isa<ReturnInst>(node.block->getTerminator()))
      node.successors.push_back(exit);
    for (const BasicBlock *successor : successors(node.block))
      node.successors.push_back(nodeOf.at(successor));
  }
  dropAborts();
  if (excusesReturns)
    dropReturns(function);
  endEndlessCycles();
  findDeciders();
}

std::vector<SmallVector<unsigned, 2>> ControlDependence::predecessors() const {
  std::vector<SmallVector<unsigned, 2>> lists(nodes.size());
  for (const auto [index, node] : enumerate(nodes))
    for (const unsigned successor : node.successors)
      lists[successor].push_back(index);
  return lists;
}

std::vector<bool> ControlDependence::leadingTo(function_ref<bool(unsigned)> isGoal) const {
  const auto before = predecessors();
  std::vector<bool> leads(nodes.size());
  SmallVector<unsigned> work(make_filter_range(seq<unsigned>(nodes.size()), isGoal));
  while (!work.empty())
    if (const unsigned node = work.pop_back_val(); !leads[node]) {
      leads[node] = true;
      append_range(work, before[node]);
    }
  return leads;
}

/// Whether no edge of the graph leaves the cycle.
bool ControlDependence::isEndless(const Cycle &cycle) const {
  return all_of(cycle.blocks(), [&](const BasicBlock *block) {
    return all_of(nodes[nodeOf.at(block)].successors,
                  [&](unsigned next) { return cycle.contains(nodes[next].block); });
  });
}

/// Removes the edges that lead only to a trap or to `unreachable`, since those end the whole
/// launch. An empty `while (1) {}` counts as a trap, for languages that have none.
void ControlDependence::dropAborts() {
  SmallPtrSet<const Cycle *, 2> spins;
  for (const Cycle *cycle : cycles.toplevel_cycles())
    if (isEndless(*cycle) && none_of(cycle->blocks(), [](const BasicBlock *block) {
          return any_of(*block, acts) || any_of(*block, meetsOthers);
        }))
      spins.insert(cycle);
  const auto isSpinning = [&](unsigned node) {
    return spins.contains(
        cycles.getTopLevelParentCycle(const_cast<BasicBlock *>(nodes[node].block)));
  };
  const std::vector<bool> aborts = leadingTo([&](unsigned node) {
    return node != exit && (nodes[node].successors.empty() || isSpinning(node));
  });
  const std::vector<bool> goesOn = leadingTo([&](unsigned node) {
    return node == exit || !aborts[node] ||
           (cycles.getCycle(nodes[node].block) && !isSpinning(node));
  });
  for (const auto [index, node] : enumerate(nodes))
    if (goesOn[index])
      erase_if(node.successors, [&](unsigned successor) { return !goesOn[successor]; });
    else
      node.aborts = true;
}

/// Removes the edges that amount to an early return: no convergent operation follows them, and no
/// side effect that another path reaches too. So `if (id >= n) { log(); return; }` loses its edge.
void ControlDependence::dropReturns(const Function &function) {
  const auto leadingToAny = [&](bool (*test)(const Instruction &)) {
    return leadingTo(
        [&](unsigned node) { return node != exit && any_of(*nodes[node].block, test); });
  };
  const std::vector<bool> willMeet = leadingToAny(meetsOthers), willAct = leadingToAny(acts);
  const DominatorTree dominators(const_cast<Function &>(function));
  const auto returns = [&](const BasicBlock *from, unsigned to) {
    if (willMeet[to] || !willAct[to])
      return !willMeet[to];
    const BasicBlockEdge edge(from, nodes[to].block);
    if (isOnlyExit(edge, cycles.getCycle(from)))
      return false;
    SmallSetVector<unsigned, 8> reached;
    reached.insert(to);
    for (size_t next = 0; next < reached.size(); ++next) {
      const unsigned node = reached[next];
      if (willAct[node] && !dominators.dominates(edge, nodes[node].block))
        return false;
      if (willAct[node])
        reached.insert_range(nodes[node].successors);
    }
    return true;
  };
  for (BlockNode &node : nodes)
    if (any_of(node.successors, [&](unsigned successor) { return willMeet[successor]; }))
      erase_if(node.successors, [&](unsigned to) { return returns(node.block, to); });
}

/// Post-dominance needs a path from every node to the exit. In a cycle with no way out, the back
/// edges are redirected to the exit, so that one iteration stands for all.
void ControlDependence::endEndlessCycles() {
  for (BlockNode &node : drop_begin(nodes))
    if (node.successors.empty())
      node.successors.push_back(exit);
  for (const Cycle *cycle : cycles.toplevel_cycles())
    if (isEndless(*cycle))
      for (const BasicBlock *block : cycle->blocks())
        replace(nodes[nodeOf.at(block)].successors, nodeOf.at(cycle->getHeader()), exit);
}

/// Finds post-dominators as in Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm".
void ControlDependence::findDeciders() {
  auto unvisited = predecessors();
  std::vector<unsigned> rank(nodes.size(), none), postOrder;
  for (SmallVector<unsigned> path{exit}; !path.empty();) {
    if (auto &left = unvisited[path.back()]; left.empty()) {
      rank[path.back()] = postOrder.size();
      postOrder.push_back(path.pop_back_val());
    } else if (const unsigned next = left.pop_back_val(); rank[next] == none) {
      rank[next] = 0;
      path.push_back(next);
    }
  }

  std::vector<unsigned> parent(nodes.size(), none);
  parent[exit] = exit;
  const auto commonAncestor = [&](unsigned a, unsigned b) {
    while (a != b)
      rank[a] < rank[b] ? a = parent[a] : b = parent[b];
    return a;
  };
  for (bool changed = true; std::exchange(changed, false);)
    for (const unsigned node : drop_begin(reverse(postOrder))) {
      unsigned common = none;
      for (const unsigned successor : nodes[node].successors)
        if (parent[successor] != none)
          common = common == none ? successor : commonAncestor(common, successor);
      changed |= std::exchange(parent[node], common) != common;
    }

  for (const unsigned node : postOrder)
    nodes[node].join = parent[node];
  for (const unsigned node : postOrder)
    for (unsigned dependent : nodes[node].successors)
      for (; parent[dependent] != none && dependent != parent[node]; dependent = parent[dependent])
        nodes[dependent].deciders.push_back(node);

  for (const auto [header, node] : drop_begin(enumerate(nodes)))
    if (const Cycle *cycle = cycles.getCycle(node.block); cycle && cycle->getHeader() == node.block)
      for (unsigned later = parent[header];
           later != none && later != exit && cycle->contains(nodes[later].block);
           later = parent[later])
        findSkippers(later, *cycle);
}

/// `target` post-dominates the cycle's header, so control dependence misses a `continue` before it.
/// But work-items that take one reach `target` in a later iteration than the rest. This makes such
/// branches deciders of `target`.
void ControlDependence::findSkippers(unsigned target, const Cycle &cycle) {
  const unsigned header = nodeOf.at(cycle.getHeader());
  const auto beforeInIteration = [&](unsigned last) {
    SmallSetVector<unsigned, 8> found;
    found.insert(last);
    for (size_t next = 0; next < found.size(); ++next)
      if (next == 0 || found[next] != header)
        for (const BasicBlock *from : llvm::predecessors(nodes[found[next]].block))
          if (cycle.contains(from) && nodeOf.at(from) != target)
            found.insert(nodeOf.at(from));
    return found;
  };
  const auto skipping = beforeInIteration(header), reaching = beforeInIteration(target);
  for (const unsigned node : drop_begin(reaching)) {
    const auto &ways = nodes[node].successors;
    if (any_of(ways, [&](unsigned way) { return skipping.contains(way); }) &&
        any_of(ways, [&](unsigned way) { return !skipping.contains(way); }))
      nodes[target].deciders.push_back(node);
  }
}

std::optional<DivergentBranch> ControlDependence::divergenceBefore(const BasicBlock &block,
                                                                   BlockTest diverges) const {
  LANEWISE_ASSERT(nodeOf.contains(&block), "rules visit only reachable blocks");
  SmallSetVector<unsigned, 8> deciders(from_range, nodes[nodeOf.at(&block)].deciders);
  for (size_t next = 0; next < deciders.size(); ++next) {
    const BlockNode &node = nodes[deciders[next]];
    if (diverges(*node.block))
      return DivergentBranch{node.block->getTerminator(),
                             leavesCycleOf(*node.block, block, cycles)};
    deciders.insert_range(node.deciders);
  }
  return std::nullopt;
}

ControlDependence::Blocks ControlDependence::decidersOf(const BasicBlock &block) const {
  return Blocks(map_range(nodes[nodeOf.at(&block)].deciders,
                          [&](unsigned node) { return nodes[node].block; }));
}

ControlDependence::BlockSet ControlDependence::closureOf(BlockTest test,
                                                         const Neighbours &steps) const {
  BlockSet found;
  SmallVector<unsigned> work(make_filter_range(
      seq<unsigned>(exit + 1, nodes.size()), [&](unsigned at) { return test(*nodes[at].block); }));
  while (!work.empty())
    for (const unsigned next : steps[work.pop_back_val()])
      if (found.insert(nodes[next].block).second)
        work.push_back(next);
  return found;
}

ControlDependence::BlockSet ControlDependence::decidersOf(BlockTest test) const {
  Neighbours deciders;
  for (const BlockNode &node : nodes)
    deciders.push_back(node.deciders);
  return closureOf(test, deciders);
}

ControlDependence::BlockSet ControlDependence::dependentsOf(BlockTest test) const {
  Neighbours dependents(nodes.size());
  for (const auto [index, node] : enumerate(nodes))
    for (const unsigned decider : node.deciders)
      dependents[decider].push_back(index);
  return closureOf(test, dependents);
}

const BasicBlock *ControlDependence::joinOf(const BasicBlock &block) const {
  return nodes[nodes[nodeOf.at(&block)].join].block;
}

ControlDependence::Blocks ControlDependence::waysOutOf(const BasicBlock &block) const {
  SmallSetVector<const BasicBlock *, 2> ways;
  for (const unsigned next : nodes[nodeOf.at(&block)].successors)
    ways.insert(nodes[next].block);
  return ways.takeVector();
}

} // namespace lanewise
