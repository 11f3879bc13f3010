#include "witness/Slice.h"

#include "witness/Dependences.h"
#include "witness/Events.h"

using namespace llvm;

namespace lanewise::witness {
namespace {

class Layout {
public:
  Layout(const Function &kernel, const KnownLaunch &launch, const ControlDependence &control)
      : control(control), cycles(control.cycleInfo()), found(kernel, launch, control) {
    slice.launch = launch;
    for (const Ordering ordering : {Ordering::Subgroup, Ordering::WorkGroup})
      for (const BasicBlock *branch : control.decidersOf(
               [&](const BasicBlock &block) { return orderingIn(block) == ordering; }))
        orderingUnder[branch] = ordering;
    slice.underData = control.dependentsOf(
        [&](const BasicBlock &block) { return (found.originsOf(block) & FromData) != 0; });
    slice.hasHandOffs = hasHandOffs(kernel, cycles, [&](const Cycle &cycle) {
      SmallVector<BasicBlock *> exiting;
      cycle.getExitingBlocks(exiting);
      return any_of(exiting, [&](BasicBlock *each) { return found.originsOf(*each) & FromData; });
    });
  }

  Slice finish(ControlDependence::BlockTest isUniform) && {
    orderBlocks();
    for (const NodeId id : found.neededNodes.set_bits())
      if (const Node &node = found.nodes[id]; !node.block)
        slice.invariants.push_back(id);
      else if (const auto place = positions.find(node.block); place != positions.end())
        (node.op == Op::Phi ? slice.blocks[place->second].phis : slice.blocks[place->second].nodes)
            .push_back(id);
    for (const BasicBlock *block : found.order) {
      slice.blocks[positions.at(block)].events = found.events.lookup(block);
      slice.branchOrigins[block] = found.originsOf(*block);
      addEdges(*block);
    }
    addChoices(isUniform);
    addEarlyExits();
    cutDeadEnds();
    slice.nodes = std::move(found.nodes);
    return std::move(slice);
  }

private:
  static Ordering orderingIn(const BasicBlock &block) {
    return *max_element(map_range(block, orderingOf));
  }

  void orderBlocks() {
    DenseMap<const Cycle *, std::vector<const BasicBlock *>> members;
    for (const BasicBlock *block : found.order) {
      const Cycle *cycle = cycles.getCycle(block);
      members[cycle].push_back(block);
      if (cycle && cycle->getHeader() == block)
        members[cycle->getParentCycle()].push_back(block);
    }
    const auto place = [&](const auto &self, const Cycle *cycle) -> void {
      for (const BasicBlock *block : members.at(cycle))
        if (const Cycle *inner = cycles.getCycle(block); inner != cycle) {
          self(self, inner);
          loopEnds[inner] = slice.blocks.size();
          slice.blocks.push_back({.edges = {Edge{positions.at(block)}}});
        } else {
          positions[block] = slice.blocks.size();
          slice.blocks.push_back({block});
        }
    };
    place(place, nullptr);
  }

  /// A null `to` is the end of the kernel. If `from` is no predecessor, no phi of `to` is needed.
  Edge edgeBetween(const BasicBlock &from, const BasicBlock *to) const {
    if (!to || control.aborts(*to))
      return {to ? Edge::trap : Edge::done};
    Edge edge{positions.at(to)};
    for (const NodeId phi : slice.blocks[edge.target].phis)
      if (const int input = cast<PHINode>(found.nodes[phi].value)->getBasicBlockIndex(&from);
          input >= 0)
        edge.moves.emplace_back(phi, found.nodes[phi].operands[input]);
    if (const Cycle *cycle = cycles.getCycle(to);
        cycle && cycle->getHeader() == to && cycle->contains(&from))
      edge.target = loopEnds.at(cycle);
    return edge;
  }

  void addEdges(const BasicBlock &block) {
    SliceBlock &own = slice.blocks[positions.at(&block)];
    const Instruction *branch = block.getTerminator();
    if (!found.neededBranches.contains(&block) || (found.originsOf(block) & FromData) ||
        !isa<BranchInst, SwitchInst>(branch) || branch->getNumSuccessors() < 2) {
      const auto ways = control.waysOutOf(block);
      own.edges = {edgeBetween(block, ways.size() == 1 ? ways.front() : control.joinOf(block))};
      own.edges.front().ordering = orderingUnder.lookup(&block);
      return;
    }
    own.condition = found.conditions.at(&block);
    for (const BasicBlock *next : successors(&block))
      own.edges.push_back(edgeBetween(block, next));
    if (const auto *choice = dyn_cast<SwitchInst>(branch))
      for (const auto &each : choice->cases())
        own.cases.push_back(each.getCaseValue()->getLimitedValue());
    else
      own.cases = {0};
  }

  void addChoices(ControlDependence::BlockTest isUniform) {
    const auto guardsOfLocalMemory = control.decidersOf([&](const BasicBlock &block) {
      return any_of(slice.blocks[positions.at(&block)].events,
                    [](const Event &event) { return event.isShared && event.isLocal; });
    });
    for (const BasicBlock *block : found.order) {
      const auto ways = control.waysOutOf(*block);
      if (!(found.originsOf(*block) & FromData) || ways.size() != 2 ||
          !guardsOfLocalMemory.contains(block) || !isUniform(*block))
        continue;
      SliceBlock &own = slice.blocks[positions.at(block)];
      Choice choice{own.edges.front()};
      own.edges = {edgeBetween(*block, ways[0]), edgeBetween(*block, ways[1])};
      if (const Cycle *cycle = cycles.getCycle(block);
          cycle && cycle->contains(ways[0]) != cycle->contains(ways[1]))
        choice.loop = {positions.at(cycle->getHeader()), cycle->contains(ways[1])};
      own.choice = choice;
    }
  }

  /// The loops that compute a value which is needed after them.
  DenseSet<const Cycle *> loopsWithResults() const {
    DenseSet<const Cycle *> loops;
    for (const SliceBlock &block : slice.blocks) {
      const auto use = [&](NodeId id) {
        if (const BasicBlock *home = found.nodes[id].block)
          for (const Cycle *cycle = cycles.getCycle(home); cycle && !cycle->contains(block.source);
               cycle = cycle->getParentCycle())
            loops.insert(cycle);
      };
      for (const NodeId id : concat<const NodeId>(block.phis, block.nodes))
        for_each(found.nodes[id].operands, use);
      for (const Event &event : block.events)
        for_each(std::array{event.subject, event.detail}, use);
      use(block.condition);
    }
    return loops;
  }

  /// The block at which all ways out of the loop meet without a further branch, if there is one.
  const BasicBlock *blockAfter(const Cycle &cycle) const {
    const BasicBlock *join = cycle.getHeader();
    while (join && cycle.contains(join))
      join = control.joinOf(*join);
    SmallVector<BasicBlock *> exits;
    cycle.getExitBlocks(exits);
    const auto leadsToJoin = [&](const BasicBlock *block) {
      while (block && block != join && orderingIn(*block) == Ordering::Nobody &&
             cycles.getCycle(block) == cycles.getCycle(join))
        block = block->getUniqueSuccessor();
      return block == join;
    };
    const auto isFine = [&](const BasicBlock *exit) {
      return control.aborts(*exit) || leadsToJoin(exit);
    };
    return join && all_of(exits, isFine) ? join : nullptr;
  }

  void addEarlyExits() {
    const DenseSet<const Cycle *> unskippable = loopsWithResults();
    for (const auto &[cycle, end] : loopEnds) {
      const BasicBlock *after = unskippable.contains(cycle) ? nullptr : blockAfter(*cycle);
      if (!after || !slice.blocks[positions.at(after)].phis.empty())
        continue;
      Edge &exit = slice.blocks[end].edges.emplace_back(edgeBetween(*cycle->getHeader(), after));
      for (const BasicBlock *block : cycle->blocks())
        exit.ordering = std::max(exit.ordering, orderingIn(*block));
    }
  }

  /// A work-item is done once it can reach no further event.
  void cutDeadEnds() {
    BitVector isLive(slice.blocks.size());
    const auto leadsOn = [&](const Edge &edge) {
      return edge.ordering != Ordering::Nobody ||
             (edge.target < slice.blocks.size() && isLive[edge.target]);
    };
    for (bool changed = true; std::exchange(changed, false);)
      for (const unsigned position : reverse(seq<unsigned>(slice.blocks.size())))
        if (const SliceBlock &block = slice.blocks[position];
            !isLive[position] && (!block.events.empty() || any_of(block.edges, leadsOn))) {
          isLive.set(position);
          changed = true;
        }
    for (SliceBlock &block : slice.blocks)
      for (Edge &edge : block.edges)
        if (edge.target < slice.blocks.size() && !isLive[edge.target])
          edge = {Edge::done, {}, edge.ordering};
  }

  const ControlDependence &control;
  const CycleInfo &cycles;
  Dependences found;
  Slice slice;
  DenseMap<const BasicBlock *, unsigned> positions;
  DenseMap<const Cycle *, unsigned> loopEnds;
  /// For each branch, the widest barrier between it and its join.
  DenseMap<const BasicBlock *, Ordering> orderingUnder;
};

bool isReducible(const Cycle *cycle) {
  return cycle->isReducible() && all_of(cycle->children(), isReducible);
}

} // namespace

std::optional<Slice> sliceOf(const Function &kernel, const KnownLaunch &launch,
                             const ControlDependence &control,
                             ControlDependence::BlockTest isUniform) {
  if (!all_of(control.cycleInfo().toplevel_cycles(), isReducible))
    return std::nullopt;
  return Layout(kernel, launch, control).finish(isUniform);
}

} // namespace lanewise::witness
