// What a branch proves about the lanes that took it: that a value equals another one.
#pragma once

#include "analysis/FlowGraph.h"

namespace lanewise::uniformity {

class Pins {
public:
  Pins() = default;
  explicit Pins(const FlowGraph &graph);

  /// Calls `visit` with values that `value` equals in every lane at the node.
  void forEachEqual(const llvm::Value &value, NodeId node, const FlowGraph &graph,
                    llvm::function_ref<void(const llvm::Value &)> visit) const;

  /// A value that `value` equals in the lanes that go from one block to the other, or null.
  static const llvm::Value *equalOnEdge(const llvm::Value &value, const llvm::BasicBlock &from,
                                        const llvm::BasicBlock &to);

  auto pinnedValues() const { return llvm::make_first_range(pins); }

private:
  struct Pin {
    /// It holds in all that this node dominates.
    NodeId node;
    const llvm::Value *equal;
  };

  /// In the dominator tree's preorder.
  llvm::DenseMap<const llvm::Value *, llvm::SmallVector<Pin, 2>> pins;
};

} // namespace lanewise::uniformity
