// What divergent branches do to control flow: where lanes meet again, which cycles they leave at
// different times, and which irreducible cycles they put out of step.
//
// Joins come from label propagation (Rosemann, Moll and Hack, POPL 2021), along dominance frontiers
// in one level, so a branch costs the number of its joins and not the size of its region. A cycle
// that lanes leave early is a divergent branch of the level around it.
#pragma once

#include "analysis/FlowGraph.h"
#include "ir/Scope.h"

namespace lanewise::uniformity {

/// The scope within which lanes still stay together, and the terminator that keeps it from being
/// wider.
struct Split {
  Scope scope = Scope::Dispatch;
  const llvm::Instruction *branch = nullptr;

  /// Returns whether `other` is narrower.
  bool narrowTo(const Split &other) {
    if (other.scope >= scope)
      return false;
    *this = other;
    return true;
  }
};

/// Scopes only ever narrow. Each change is reported to the listener.
class Control {
public:
  class Listener {
  public:
    /// Of the phis of a block or, for null, of the returns.
    virtual void joinChanged(const llvm::BasicBlock *block) = 0;
    /// `leave` must be called for the cycle later; any number of changes may be put together.
    virtual void exitChanged(CycleId cycle) = 0;
    virtual void stepChanged(CycleId region) = 0;

  protected:
    ~Listener() = default;
  };

  Control(const FlowGraph &graph, Listener &listener);

  /// Lanes may part at the terminator of a block's node.
  void part(NodeId node, const Split &split);
  /// Takes what is known about a cycle's exits to the level around it.
  void leave(CycleId cycle);

  /// Whether lanes that come by this arrival can meet lanes that came by the one before it.
  const Split &joinBefore(ArrivalId arrival) const { return joins[arrival]; }
  /// For an exit, whether some lanes can take it while others of their iteration do not.
  const Split &splitOf(EdgeId edge) const { return splits[edge]; }
  /// The narrowest of a cycle's exits.
  const Split &exitOf(CycleId cycle) const { return cycles[cycle].exit; }
  /// Whether lanes can be at unrelated places of an irreducible cycle that is or holds this one.
  const Split &stepOf(CycleId cycle) const { return cycles[cycle].step; }
  /// Whether a branch inside the cycle, and not only its entries, makes lanes leave early.
  bool hasDivergentExit(CycleId cycle) const { return cycles[cycle].hasDivergentExit; }

private:
  struct Span {
    ArrivalId first = 0, end = 0;
  };
  struct NodeState {
    /// Within which lanes of one iteration all run the node if one does.
    Scope presence = Scope::Dispatch;
    /// The arrivals that were joined last, and at which scope.
    Scope joinedAt = Scope::Dispatch;
    Span joined = {};
    // For the walk in progress. A label of `none` means that the node was not reached.
    uint32_t label = none;
    bool isJoin = false;
    uint32_t firstSource = 0, lastSource = 0;
  };
  struct CycleState {
    Split exit, step;
    bool hasDivergentExit = false;
  };

  void propagate(NodeId node);
  void walk(NodeId node, const Split &split);
  void deliver(NodeId node, uint32_t label, uint32_t firstSource, uint32_t lastSource);
  void join(NodeId node, Span span, const Split &split);
  Span arrivalsFrom(NodeId node, uint32_t firstSource, uint32_t lastSource) const;
  void markPartial(NodeId node, const Split &split);
  void exitEarly(EdgeId exit, const Split &split);
  void putOutOfStep(CycleId region, const Split &split);

  const FlowGraph &graph;
  Listener &listener;
  std::vector<Split> splits, joins;
  std::vector<NodeState> nodes;
  std::vector<CycleState> cycles;
  /// A heap of the nodes that the walk has reached and not yet left, first node on top.
  std::vector<NodeId> reached;
};

} // namespace lanewise::uniformity
