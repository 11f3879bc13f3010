#include "witness/Trial.h"

#include "ir/Builtins.h"
#include "witness/Observer.h"

#include <llvm/ADT/BitVector.h>

using namespace llvm;

namespace lanewise::witness {
namespace {

/// Work is counted in operations of one lane. It is not timed, so that findings do not depend on
/// the machine.
constexpr int64_t workPerGroup = 2'000'000, workPerBlock = 16, workPerAccess = 6, workPerLine = 100;
/// Most bugs show in the first work-group, so the others get this much less.
constexpr int64_t laterGroupShare = 4;
/// A loop that has used this share of the remaining work is left after its second iteration.
constexpr int64_t loopShare = 8;

class Runner {
public:
  Runner(const Slice &slice, Outcome &outcome)
      : slice(slice), outcome(outcome), trial(outcome.trial), registers(slice.nodes.size()),
        incoming(slice.nodes.size()), memory(slice.launch, outcome),
        observer(slice, lanes, registers, memory, outcome), waiting(slice.blocks.size()),
        hasWaiting(slice.blocks.size()), loops(slice.blocks.size()) {}

  void runGroup(const Size3 &id) {
    group = id;
    work = id == Size3{} ? workPerGroup : workPerGroup / laterGroupShare;
    lanes.isDone.assign(volume(trial.local), false);
    lanes.doneCount = 0;
    lanes.active.resize(lanes.count());
    std::iota(lanes.active.begin(), lanes.active.end(), 0);
    observer.startGroup(id);
    for (const NodeId node : slice.invariants)
      compute(node);
    follow({0}, lanes.active);
    for (int next = 0; next >= 0; next = hasWaiting.find_first()) {
      hasWaiting.reset(next);
      lanes.active.swap(waiting[next]);
      waiting[next].clear();
      outcome.isComplete &= work > 0;
      if (work > 0 && !outcome.failsAssertion)
        runBlock(next);
    }
    observer.endGroup();
  }

  void finish() { observer.finish(); }

private:
  struct Loop {
    unsigned iterations = 0;
    int64_t workAtEntry = 0;
    bool isRepeating = false;
  };

  void runBlock(unsigned position) {
    const SliceBlock &block = slice.blocks[position];
    work -= workPerBlock;
    observer.reach(position);
    if (!block.source) {
      endIteration(block);
      return;
    }
    if (!std::exchange(loops[position].isRepeating, false))
      loops[position] = {0, work};
    observer.enter(*block.source);
    for (const NodeId phi : block.phis)
      assign(registers[phi], incoming[phi], lanes.active);
    for (const NodeId node : block.nodes)
      compute(node);
    for (const Event &event : block.events) {
      const bool isBroadcast = event.kind == Event::Load && registers[event.subject].isUniform();
      work -= int64_t(isBroadcast ? 2 + lanes.active.size() / 32 : lanes.active.size()) *
              workPerAccess * std::max(event.bytes / 4, 1U);
      const size_t before = observer.footprint();
      observer.observe(event);
      work -= int64_t(observer.footprint() - before) * workPerLine;
    }
    if (block.condition != unknown) {
      branch(block);
    } else if (block.choice) {
      choose(block, *block.choice);
    } else {
      observer.assumeOrder(block.edges.front().ordering);
      follow(block.edges.front(), lanes.active);
    }
  }

  void endIteration(const SliceBlock &end) {
    Loop &loop = loops[end.edges.front().target];
    const bool leaves = ++loop.iterations >= 2 && end.edges.size() > 1 &&
                        (loop.workAtEntry - work) * loopShare > work;
    loop.isRepeating = !leaves && end.edges.front().target != Edge::done;
    outcome.isComplete &= !leaves;
    observer.assumeOrder(end.edges[leaves].ordering);
    follow(end.edges[leaves], lanes.active);
  }

  void branch(const SliceBlock &block) {
    const Register &condition = registers[block.condition];
    const auto wayOf = [&](Lane lane) {
      const size_t match = find(block.cases, condition[lane]) - block.cases.begin();
      return match == block.cases.size() ? 0 : match + 1;
    };
    const Instruction &terminator = *block.source->getTerminator();
    if (condition.isUniform()) {
      outcome.splits.try_emplace(&terminator);
      follow(block.edges[wayOf(0)], lanes.active);
      return;
    }
    work -= 2 * int64_t(lanes.active.size());
    SmallVector<std::vector<Lane>, 2> parts(block.edges.size());
    for (const Lane lane : lanes.active)
      parts[wayOf(lane)].push_back(lane);
    observer.branch(terminator, parts);
    for (const auto [edge, part] : zip_equal(block.edges, parts))
      if (!part.empty())
        follow(edge, part);
  }

  /// A loop runs twice. Another branch goes where there is more to see, or else as the trial's
  /// flag.
  void choose(const SliceBlock &block, const Choice &choice) {
    const auto isIdle = [&](unsigned way) {
      return is_contained({Edge::done, choice.bypass.target}, block.edges[way].target);
    };
    unsigned way = isIdle(0) != isIdle(1) ? isIdle(0) : !trial.guess.flag;
    if (choice.loop)
      way = choice.loop->second ^ unsigned(loops[choice.loop->first].iterations >= 2);
    observer.assumeBranch(*block.source->getTerminator(), choice.bypass);
    follow(block.edges[way], lanes.active);
  }

  void follow(const Edge &edge, ArrayRef<Lane> movers) {
    if (edge.target >= slice.blocks.size()) {
      outcome.failsAssertion |= edge.target == Edge::trap;
      for (const Lane lane : movers)
        lanes.isDone[lane] = true;
      lanes.doneCount += movers.size();
      return;
    }
    for (const auto &[phi, value] : edge.moves)
      assign(incoming[phi], registers[value], movers);
    merged.resize(waiting[edge.target].size() + movers.size());
    std::ranges::merge(waiting[edge.target], movers, merged.begin());
    merged.swap(waiting[edge.target]);
    hasWaiting.set(edge.target);
    work -= int64_t(movers.size()) / 16;
  }

  /// The other lanes keep their values, since they may have left a loop with them.
  void assign(Register &to, const Register &from, ArrayRef<Lane> movers) {
    if (from.isUniform() && (movers.size() + lanes.doneCount == lanes.count() ||
                             (to.isUniform() && to[0] == from[0]))) {
      to.setAll(from[0]);
      return;
    }
    work -= int64_t(movers.size());
    uint64_t *values = to.spread(lanes.count());
    for (const Lane lane : movers)
      values[lane] = from[lane];
  }

  void compute(NodeId id) {
    const Node &node = slice.nodes[id];
    Register &result = registers[id];
    const auto operand = [&](unsigned number) -> const Register & {
      return registers[node.operands[number]];
    };
    const auto each = [&](bool isUniform, auto valueOf) {
      if (isUniform)
        return result.setAll(valueOf(0));
      uint64_t *values = result.spread(lanes.count());
      for (const Lane lane : lanes.active)
        values[lane] = valueOf(lane);
    };
    switch (node.op) {
    case Op::Constant:
      result.setAll(node.immediate);
      break;
    case Op::Address:
    case Op::Input:
      result.setAll(memory.valueOf(node));
      break;
    case Op::Read:
      each(operand(0).isUniform(), [&](Lane lane) { return memory.read(node, operand(0)[lane]); });
      work -= result.isUniform() ? 0 : int64_t(lanes.active.size()) * workPerAccess;
      break;
    case Op::Query:
      each(!(node.origins & FromLocalId),
           [&](Lane lane) { return query(BuiltinId(node.immediate), operand(0)[0], lane); });
      break;
    case Op::Ballot: {
      SmallVector<uint64_t> votes(divideCeil(lanes.count(), trial.subgroupSize));
      for (const Lane lane : lanes.active)
        votes[lane / trial.subgroupSize] |= operand(0)[lane] << lane % trial.subgroupSize;
      each(false, [&](Lane lane) { return votes[lane / trial.subgroupSize] & operand(1)[lane]; });
      break;
    }
    case Op::Shuffle:
      each(false, [&](Lane lane) {
        const uint64_t source =
            alignDown(lane, trial.subgroupSize) + operand(1)[lane] % trial.subgroupSize;
        return source < lanes.count() ? operand(0)[source] : 0;
      });
      break;
    default:
      evaluate(id, slice.nodes, registers, lanes.active, lanes.count());
    }
    work -= result.isUniform() ? 2 : int64_t(lanes.active.size());
  }

  uint64_t query(BuiltinId id, unsigned axis, Lane lane) const {
    const unsigned width = trial.subgroupSize;
    switch (id) {
    case BuiltinId::LocalId:
      return localIdOf(lane, trial.local)[axis];
    case BuiltinId::GlobalId:
      return group[axis] * trial.local[axis] + localIdOf(lane, trial.local)[axis];
    case BuiltinId::GroupId:
      return group[axis];
    case BuiltinId::LocalSize:
    case BuiltinId::EnqueuedLocalSize:
      return trial.local[axis];
    case BuiltinId::NumGroups:
      return trial.groups[axis];
    case BuiltinId::GlobalSize:
      return trial.groups[axis] * trial.local[axis];
    case BuiltinId::WorkDim:
      return trial.groups[2] * trial.local[2] > 1   ? 3
             : trial.groups[1] * trial.local[1] > 1 ? 2
                                                    : 1;
    case BuiltinId::SubGroupLocalId:
      return lane % width;
    case BuiltinId::SubGroupId:
      return lane / width;
    case BuiltinId::SubGroupSize:
      return std::min<uint64_t>(width, lanes.count() - alignDown(lane, width));
    case BuiltinId::MaxSubGroupSize:
      return width;
    case BuiltinId::NumSubGroups:
    case BuiltinId::EnqueuedNumSubGroups:
      return divideCeil(lanes.count(), width);
    case BuiltinId::GlobalOffset:
      return 0;
    default:
      llvm_unreachable("every query has a case");
    }
  }

  const Slice &slice;
  Outcome &outcome;
  const Trial &trial;
  Size3 group = {};
  Lanes lanes;
  /// An edge writes a phi's value to `incoming`, and the block takes it from there. So the phis of
  /// a block change all at once.
  std::vector<Register> registers, incoming;
  Memory memory;
  Observer observer;
  /// For each block, the lanes that run it next.
  std::vector<std::vector<Lane>> waiting;
  std::vector<Lane> merged;
  BitVector hasWaiting;
  /// By the position of the header.
  std::vector<Loop> loops;
  int64_t work = 0;
};

} // namespace

Outcome run(const Slice &slice, const Trial &trial) {
  Outcome outcome{trial};
  Runner runner(slice, outcome);
  Size3 previous = {};
  runner.runGroup(previous);
  for (const uint64_t furthest : {uint64_t(1), trial.runsLastGroup ? UINT64_MAX : 1}) {
    Size3 group;
    for (const unsigned axis : seq(3))
      group[axis] = std::min(trial.groups[axis] - 1, furthest);
    if (std::exchange(previous, group) != group)
      runner.runGroup(group);
  }
  runner.finish();
  return outcome;
}

} // namespace lanewise::witness
