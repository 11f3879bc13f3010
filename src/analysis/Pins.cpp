#include "analysis/Pins.h"

#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace lanewise::uniformity {
namespace {

/// How deep conjunctions are taken apart, and how many of a value's pins are tried at one place.
constexpr unsigned conjunctionLimit = 4, pinLimit = 8;

using Visit = function_ref<void(const Value &value, const Value &equal)>;

/// Floats are left out, since 0 equals -0.
void forEachEquality(const Value &condition, bool holds, Visit visit, unsigned depth = 0) {
  using namespace PatternMatch;
  visit(condition, *ConstantInt::getBool(condition.getContext(), holds));
  const Value *a = nullptr, *b = nullptr;
  if (match(&condition,
            m_SpecificICmp(holds ? CmpInst::ICMP_EQ : CmpInst::ICMP_NE, m_Value(a), m_Value(b)))) {
    visit(*a, *b);
    visit(*b, *a);
  } else if (depth == conjunctionLimit) {
    return;
  } else if (match(&condition, m_Not(m_Value(a)))) {
    forEachEquality(*a, !holds, visit, depth + 1);
  } else if (holds ? match(&condition, m_LogicalAnd(m_Value(a), m_Value(b)))
                   : match(&condition, m_LogicalOr(m_Value(a), m_Value(b)))) {
    forEachEquality(*a, holds, visit, depth + 1);
    forEachEquality(*b, holds, visit, depth + 1);
  }
}

} // namespace

Pins::Pins(const FlowGraph &graph) {
  for (const Node &node : graph.nodes) {
    if (!node.block)
      continue;
    const auto pinAt = [&](const BasicBlock *target) {
      return [this, pinned = graph.nodeOf(target)](const Value &value, const Value &equal) {
        if (!isa<Constant>(value))
          pins[&value].push_back({pinned, &equal});
      };
    };
    const Instruction *terminator = node.block->getTerminator();
    if (const auto *branch = dyn_cast<BranchInst>(terminator); branch && branch->isConditional()) {
      for (const auto [index, target] : enumerate(successors(branch)))
        if (target->getSinglePredecessor())
          forEachEquality(*branch->getCondition(), index == 0, pinAt(target));
    } else if (const auto *choice = dyn_cast<SwitchInst>(terminator)) {
      for (const auto &option : choice->cases())
        if (option.getCaseSuccessor()->getSinglePredecessor())
          pinAt(option.getCaseSuccessor())(*choice->getCondition(), *option.getCaseValue());
    }
  }
  for (auto &[value, list] : pins)
    std::ranges::sort(list, {},
                             [&](const Pin &pin) { return graph.nodes[pin.node].preorder; });
}

void Pins::forEachEqual(const Value &value, NodeId node, const FlowGraph &graph,
                        function_ref<void(const Value &)> visit) const {
  const auto found = pins.find(&value);
  if (found == pins.end())
    return;
  const ArrayRef<Pin> list = found->second;
  const Pin *end =
      std::ranges::upper_bound(list, graph.nodes[node].preorder, {},
                               [&](const Pin &pin) { return graph.nodes[pin.node].preorder; });
  for (const Pin &pin : ArrayRef(list.begin(), end).take_back(pinLimit))
    if (graph.dominates(pin.node, node))
      visit(*pin.equal);
}

const Value *Pins::equalOnEdge(const Value &value, const BasicBlock &from, const BasicBlock &to) {
  const auto *branch = dyn_cast<BranchInst>(from.getTerminator());
  if (!branch || !branch->isConditional() || branch->getSuccessor(0) == branch->getSuccessor(1))
    return nullptr;
  const Value *found = nullptr;
  forEachEquality(*branch->getCondition(), branch->getSuccessor(0) == &to,
                  [&](const Value &pinned, const Value &equal) {
                    if (&pinned == &value)
                      found = &equal;
                  });
  return found;
}

} // namespace lanewise::uniformity
