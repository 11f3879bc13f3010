// What a branch proves about the lanes that took it: that a value equals another, or has a bound.
#pragma once

#include "analysis/FlowGraph.h"

#include <llvm/IR/InstrTypes.h>

namespace lanewise::uniformity {

/// `value` equals `other`, or is less or greater than the constant `other`.
struct Pin {
  const llvm::Value *value, *other;
  llvm::CmpInst::Predicate predicate = llvm::CmpInst::ICMP_EQ;
  /// It holds in all that this node dominates.
  NodeId node = none;
};

class Pins {
public:
  Pins() = default;
  explicit Pins(const FlowGraph &graph);

  using Visit = llvm::function_ref<void(const Pin &)>;

  /// Visits pins of the value that hold in every lane at the node.
  void forEachPin(const llvm::Value &value, NodeId node, const FlowGraph &graph, Visit visit) const;
  /// Visits the innermost equalities of any two numbers that hold there.
  void forEachEquation(NodeId node, Visit visit) const;

  /// A value that `value` equals in the lanes that go from one block to the other, or null.
  static const llvm::Value *equalOnEdge(const llvm::Value &value, const llvm::BasicBlock &from,
                                        const llvm::BasicBlock &to);

  auto pinnedValues() const { return llvm::make_first_range(pins); }

private:
  struct Equation {
    Pin pin;
    /// The next one that holds wherever this does.
    uint32_t outer = none;
  };

  void add(const Pin &pin);
  void nestEquations(const FlowGraph &graph);

  /// Both are in the dominator tree's preorder.
  llvm::DenseMap<const llvm::Value *, llvm::SmallVector<Pin, 2>> pins;
  std::vector<Equation> equations;
  /// By node. Empty if there is no equation.
  std::vector<uint32_t> innermost;
};

} // namespace lanewise::uniformity
