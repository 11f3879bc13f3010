#include "vectorize/Schedule.h"

#include "ir/Builtins.h"
#include "support/Assert.h"
#include "vectorize/WideningState.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

#include <algorithm>

using namespace llvm;

namespace lanewise {
namespace {

/// A dominator subtree with more instructions than this is skipped if its mask is empty.
constexpr unsigned skipThreshold = 12;

/// Sorted, without repeats.
using StepSet = SmallVector<StepIndex, 4>;

StepSet united(ArrayRef<StepIndex> left, ArrayRef<StepIndex> right) {
  StepSet both;
  std::ranges::set_union(left, right, std::back_inserter(both));
  return both;
}

StepSet sorted(ArrayRef<StepIndex> steps) {
  StepSet set(steps);
  sort(set);
  set.erase(unique(set), set.end());
  return set;
}

bool isGroupOrSubgroupBarrier(const Instruction &instruction) {
  return isBuiltinCall(instruction, BuiltinId::Barrier) ||
         isBuiltinCall(instruction, BuiltinId::SubGroupBarrier);
}

enum class Arm : uint8_t { Writes, Other, Waits };

/// What the code from `first` up to `join` does.
Arm classify(const BasicBlock *first, const BasicBlock *join) {
  Arm arm = Arm::Other;
  df_iterator_default_set<const BasicBlock *> seen;
  seen.insert(join);
  for (const BasicBlock *block : depth_first_ext(first, seen)) {
    if (any_of(*block, isGroupOrSubgroupBarrier))
      return Arm::Waits;
    if (any_of(*block, [](const Instruction &each) { return each.mayWriteToMemory(); }))
      arm = Arm::Writes;
  }
  return arm;
}

/// A reverse postorder. In CUDA, a barrier waits for the threads that exit instead, so an arm in
/// which they store must come before one with a barrier. LLVM's passes make such arms, as from
///
///     if (c) *p = 1;  if (c) return;  __syncthreads();
std::vector<const BasicBlock *> topologicalOrder(Function &function, const WideningState &lanes) {
  std::optional<PostDominatorTree> joins;
  if (any_of(instructions(function), isGroupOrSubgroupBarrier))
    joins.emplace(function);
  // They are taken from the back, and the last to be taken comes first in the result.
  const auto successorsOf = [&](const BasicBlock *block) {
    SmallVector<const BasicBlock *, 2> all(reverse(successors(block))), writing, others;
    if (!joins || all.size() < 2 || lanes.branchesUniformly(*block))
      return all;
    bool waits = false;
    for (const BasicBlock *each : all) {
      const Arm arm = classify(each, joins->getNode(block)->getIDom()->getBlock());
      (arm == Arm::Writes ? writing : others).push_back(each);
      waits |= arm == Arm::Waits;
    }
    append_range(writing, others);
    return waits ? writing : all;
  };
  std::vector<const BasicBlock *> order;
  SmallPtrSet<const BasicBlock *, 32> seen;
  SmallVector<std::pair<const BasicBlock *, SmallVector<const BasicBlock *, 2>>> stack;
  const auto enter = [&](const BasicBlock *block) {
    if (seen.insert(block).second)
      stack.emplace_back(block, successorsOf(block));
  };
  for (enter(&function.getEntryBlock()); !stack.empty();)
    if (stack.back().second.empty())
      order.push_back(stack.pop_back_val().first);
    else
      enter(stack.back().second.pop_back_val());
  std::ranges::reverse(order);
  return order;
}

/// Orders the blocks, and fills in the fields that do not depend on divergence.
std::vector<ScheduleStep> orderSteps(Function &function, const WideningState &lanes) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  DenseMap<const BasicBlock *, SmallVector<const BasicBlock *, 2>> children;
  const std::vector<const BasicBlock *> order = topologicalOrder(function, lanes);
  for (const BasicBlock *block : drop_begin(order)) {
    const BasicBlock *parent = dominators.getNode(block)->getIDom()->getBlock();
    for (Loop *loop = loops.getLoopFor(parent); loop && !loop->contains(block);
         loop = loop->getParentLoop())
      parent = loop->getLoopPreheader();
    children[parent].push_back(block);
  }

  std::vector<ScheduleStep> steps;
  DenseMap<const BasicBlock *, StepIndex> indexOf;
  SmallVector<std::pair<const BasicBlock *, StepIndex>> stack{{&function.getEntryBlock(), 0}};
  while (!stack.empty()) {
    const auto [block, parent] = stack.pop_back_val();
    const StepIndex index = steps.size();
    if (index != 0)
      steps[parent].children.push_back(index);
    ScheduleStep &step = steps.emplace_back();
    step.block = block;
    step.parent = parent;
    if (!block)
      continue;
    indexOf[block] = index;
    step.isHeader = loops.isLoopHeader(block);
    if (step.isHeader)
      stack.emplace_back(nullptr, index);
    for (const BasicBlock *child : reverse(children[block]))
      stack.emplace_back(child, index);
  }

  for (auto [index, step] : enumerate(steps))
    if (step.block)
      for (const BasicBlock *successor : successors(step.block)) {
        const StepIndex target = indexOf[successor];
        step.successors.push_back(target > index ? target : steps[target].children.back());
      }
  return steps;
}

class Linearizer {
public:
  explicit Linearizer(std::vector<ScheduleStep> &steps) : steps(steps), facts(steps.size()) {
    for (StepIndex index = steps.size(); index-- > 0;)
      summarize(index);
  }

  /// Iterates to a fixed point: a loop's divergent exits are pending throughout its later
  /// iterations, but a walk in order finds them only at the loop's end.
  void run() {
    while (!walk()) {
    }
  }

private:
  struct StepFacts {
    /// The instruction count of the dominator subtree, and the latest step that its edges lead to.
    uint64_t size = 0;
    StepIndex farthest = 0;
    bool needsLanes = false;
    /// Whether every lane that runs the parent also reaches this step, so both have the same mask.
    bool followsParent = false;
    SmallVector<StepIndex, 2> predecessors;
    /// For a header: the exit blocks at which lanes may be waiting while the loop repeats.
    StepSet exitsTaken;
  };

  void summarize(StepIndex index) {
    const ScheduleStep &step = steps[index];
    StepFacts &own = facts[index];
    if (!step.block)
      return;
    own.size = step.block->size();
    // With an empty mask, a scalar address or divisor may be invalid, and a loop may never end.
    own.needsLanes = any_of(*step.block, [](const Instruction &instruction) {
      return instruction.mayReadOrWriteMemory() || instruction.mayHaveSideEffects() ||
             ((isa<CallInst>(instruction) || instruction.isIntDivRem()) &&
              !isSafeToSpeculativelyExecute(&instruction));
    });
    for (const StepIndex successor : sorted(step.successors)) {
      own.farthest = successor;
      own.needsLanes |= steps[successor].isHeader;
      facts[successor].predecessors.push_back(index);
    }
    for (const StepIndex child : step.children) {
      facts[child].followsParent = own.farthest <= child;
      own.farthest = std::max(own.farthest, facts[child].farthest);
      own.size += facts[child].size;
    }
    // A division, a square root or a library call is one instruction, but costs as much as dozens.
    own.size += skipThreshold * count_if(*step.block, [](const Instruction &instruction) {
                  const auto *call = dyn_cast<CallInst>(&instruction);
                  return instruction.isIntDivRem() ||
                         instruction.getOpcode() == Instruction::FDiv ||
                         (call && is_contained({Intrinsic::not_intrinsic, Intrinsic::sqrt},
                                               call->getIntrinsicID()));
                });
  }

  /// Returns the first of the sorted `targets` as the one to jump to, and makes the others pending.
  StepIndex leaveFor(ArrayRef<StepIndex> targets) {
    LANEWISE_ASSERT(!targets.empty() && is_sorted(targets),
                    "a step is skipped only if another is pending");
    pending[targets.front()] = united(pending[targets.front()], targets.drop_front());
    for (const StepIndex waiting : targets.drop_front())
      delayed[waiting] = true;
    return targets.front();
  }

  /// Decides where the step's mask comes from, and whether that mask can be empty.
  void findLanes(StepIndex index) {
    ScheduleStep &step = steps[index];
    const StepFacts &own = facts[index];
    const auto allPredecessors = [&](auto property) {
      return all_of(own.predecessors, [&](StepIndex from) { return property(steps[from]); });
    };
    const bool direct = !delayed[index] && allPredecessors([](const ScheduleStep &from) {
      return from.branchesUniformly;
    });
    // A single predecessor that is not the parent lies in a loop, so it may run several times.
    step.collects = !direct && step.block &&
                    (own.predecessors.size() > 1 || own.predecessors.front() != step.parent);
    step.maskSource = index;
    step.hasLanes =
        direct && allPredecessors([](const ScheduleStep &from) { return from.hasLanes; });
    step.losesLanes = step.isHeader && !own.exitsTaken.empty();
    if (step.losesLanes)
      return;
    if (pending[index].empty()) {
      step.maskSource = 0;
      step.hasLanes = true;
    } else if (own.followsParent) {
      step.maskSource = steps[step.parent].maskSource;
      step.hasLanes = steps[step.parent].hasLanes;
    } else if (direct) {
      const StepIndex first = steps[own.predecessors.front()].maskSource;
      if (allPredecessors([&](const ScheduleStep &from) { return from.maskSource == first; }))
        step.maskSource = first;
    }
  }

  /// Schedules the end of a loop. Returns false if it found more pending exits than were known.
  bool endLoop(StepIndex index) {
    ScheduleStep &step = steps[index];
    StepFacts &header = facts[step.parent];
    StepSet exits;
    for (const StepIndex waiting : pending[index])
      if (any_of(facts[waiting].predecessors,
                 [&](StepIndex from) { return from >= step.parent && from < index; }))
        exits.push_back(waiting);
    if (!exits.empty() && !step.hasLanes)
      step.skipTo = leaveFor(pending[index]);
    exits = united(exits, header.exitsTaken);
    return std::exchange(header.exitsTaken, exits) == exits;
  }

  bool walk() {
    pending.assign(steps.size(), {});
    delayed.assign(steps.size(), false);
    bool settled = true;
    for (StepIndex index = 0; index < steps.size(); ++index) {
      ScheduleStep &step = steps[index];
      const StepFacts &own = facts[index];
      step.next.clear();
      step.skipTo.reset();
      pending[index] = united(pending[index], own.exitsTaken);
      for (const StepIndex exit : own.exitsTaken)
        delayed[exit] = true;
      findLanes(index);
      if (!step.block) {
        settled &= endLoop(index);
        continue;
      }
      if (!step.hasLanes && (own.needsLanes || own.size > skipThreshold)) {
        step.skipTo = leaveFor(pending[index]);
        step.hasLanes = true;
      }
      if (step.branchesUniformly)
        for (const StepIndex successor : step.successors)
          step.next.push_back(leaveFor(united(pending[index], successor)));
      else
        step.next.push_back(leaveFor(united(pending[index], sorted(step.successors))));
    }
    return settled;
  }

  std::vector<ScheduleStep> &steps;
  std::vector<StepFacts> facts;
  /// For each step, the later steps that are pending when control is there.
  std::vector<StepSet> pending;
  /// For each step, whether it is pending anywhere, so that lanes may have to wait for it.
  std::vector<bool> delayed;
};

} // namespace

std::vector<ScheduleStep> schedule(Function &function, const WideningState &lanes) {
  std::vector<ScheduleStep> steps = orderSteps(function, lanes);
  for (ScheduleStep &step : steps)
    step.branchesUniformly = all_equal(step.successors) || lanes.branchesUniformly(*step.block);
  Linearizer(steps).run();
  LANEWISE_ASSERT(all_of(enumerate(steps),
                         [](const auto &each) {
                           return all_of(each.value().next,
                                         [&](StepIndex next) { return next > each.index(); });
                         }),
                  "only the end of a loop branches backwards");
  return steps;
}

} // namespace lanewise
