#include "analysis/Pins.h"

#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace lanewise::uniformity {
namespace {

/// How deep conjunctions are taken apart, and how many of a value's pins, and how many equations,
/// are tried at one place.
constexpr unsigned conjunctionLimit = 4, pinLimit = 8, equationLimit = 2;

/// Floats are left out, since 0 equals -0.
void forEachPinOf(const Value &condition, bool holds, Pins::Visit visit, unsigned depth = 0) {
  using namespace PatternMatch;
  visit({&condition, ConstantInt::getBool(condition.getContext(), holds)});
  const Value *a = nullptr, *b = nullptr;
  if (CmpPredicate tested; match(&condition, m_ICmp(tested, m_Value(a), m_Value(b)))) {
    const auto predicate =
        holds ? CmpInst::Predicate(tested) : CmpInst::getInversePredicate(tested);
    if (predicate == CmpInst::ICMP_EQ || (predicate != CmpInst::ICMP_NE && isa<ConstantInt>(b)))
      visit({a, b, predicate});
    else if (predicate != CmpInst::ICMP_NE && isa<ConstantInt>(a))
      visit({b, a, CmpInst::getSwappedPredicate(predicate)});
  } else if (depth == conjunctionLimit) {
    return;
  } else if (match(&condition, m_Not(m_Value(a)))) {
    forEachPinOf(*a, !holds, visit, depth + 1);
  } else if (holds ? match(&condition, m_LogicalAnd(m_Value(a), m_Value(b)))
                   : match(&condition, m_LogicalOr(m_Value(a), m_Value(b)))) {
    forEachPinOf(*a, holds, visit, depth + 1);
    forEachPinOf(*b, holds, visit, depth + 1);
  }
}

} // namespace

Pins::Pins(const FlowGraph &graph) {
  for (const Node &node : graph.nodes) {
    if (!node.block)
      continue;
    const Instruction *terminator = node.block->getTerminator();
    if (const auto *branch = dyn_cast<BranchInst>(terminator); branch && branch->isConditional()) {
      for (const auto [index, target] : enumerate(successors(branch)))
        if (target->getSinglePredecessor())
          forEachPinOf(*branch->getCondition(), index == 0, [&](const Pin &pin) {
            add({pin.value, pin.other, pin.predicate, graph.nodeOf(target)});
          });
    } else if (const auto *choice = dyn_cast<SwitchInst>(terminator)) {
      for (const auto &option : choice->cases())
        if (option.getCaseSuccessor()->getSinglePredecessor())
          add({choice->getCondition(), option.getCaseValue(), CmpInst::ICMP_EQ,
               graph.nodeOf(option.getCaseSuccessor())});
    }
  }
  for (auto &[value, list] : pins)
    std::ranges::sort(list, {}, [&](const Pin &pin) { return graph.nodes[pin.node].preorder; });
  nestEquations(graph);
}

void Pins::add(const Pin &pin) {
  if (isa<UndefValue>(pin.value) || isa<UndefValue>(pin.other))
    return;
  if (!isa<Constant>(pin.value))
    pins[pin.value].push_back(pin);
  if (pin.predicate != CmpInst::ICMP_EQ)
    return;
  if (!isa<Constant>(pin.other))
    pins[pin.other].push_back({pin.other, pin.value, pin.predicate, pin.node});
  if (!pin.value->getType()->isIntegerTy(1))
    equations.push_back({pin});
}

void Pins::nestEquations(const FlowGraph &graph) {
  if (equations.empty())
    return;
  std::ranges::sort(equations, {},
                    [&](const Equation &each) { return graph.nodes[each.pin.node].preorder; });
  innermost.resize(graph.nodes.size());
  uint32_t open = none, next = 0;
  for (const NodeId node : graph.inPreorder) {
    while (open != none && !graph.dominates(equations[open].pin.node, node))
      open = equations[open].outer;
    for (; next < equations.size() && equations[next].pin.node == node; ++next)
      equations[next].outer = std::exchange(open, next);
    innermost[node] = open;
  }
}

void Pins::forEachPin(const Value &value, NodeId node, const FlowGraph &graph, Visit visit) const {
  const auto found = pins.find(&value);
  if (found == pins.end())
    return;
  const ArrayRef<Pin> list = found->second;
  const Pin *end =
      std::ranges::upper_bound(list, graph.nodes[node].preorder, {},
                               [&](const Pin &pin) { return graph.nodes[pin.node].preorder; });
  for (const Pin &pin : ArrayRef(list.begin(), end).take_back(pinLimit))
    if (graph.dominates(pin.node, node))
      visit(pin);
}

void Pins::forEachEquation(NodeId node, Visit visit) const {
  uint32_t next = innermost.empty() ? none : innermost[node];
  for (unsigned count = 0; next != none && count < equationLimit; ++count) {
    visit(equations[next].pin);
    next = equations[next].outer;
  }
}

const Value *Pins::equalOnEdge(const Value &value, const BasicBlock &from, const BasicBlock &to) {
  const auto *branch = dyn_cast<BranchInst>(from.getTerminator());
  if (!branch || !branch->isConditional() || branch->getSuccessor(0) == branch->getSuccessor(1))
    return nullptr;
  const Value *found = nullptr;
  forEachPinOf(*branch->getCondition(), branch->getSuccessor(0) == &to, [&](const Pin &pin) {
    if (pin.predicate == CmpInst::ICMP_EQ && (pin.value == &value || pin.other == &value))
      found = pin.value == &value ? pin.other : pin.value;
  });
  return found;
}

} // namespace lanewise::uniformity
