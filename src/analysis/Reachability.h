// Which edges a work-item can take, as in conditional constant propagation (Wegman and Zadeck,
// TOPLAS 1991). If ranges or known bits decide a branch, its other edges are never taken:
//
//     for (n = 0; n < length; n += 64) {}
//     if (n & 63)
//       x = id;     // never runs, so it does not make x divergent
#pragma once

#include "analysis/Range.h"
#include "analysis/Worklist.h"

namespace lanewise::uniformity {

/// At first only the entry is reached, and the set of edges then only grows. The definitions that a
/// new edge affects are put on the worklist.
class Reachability {
public:
  Reachability(const DefTable &defs, Worklist &worklist);

  bool isReached(NodeId node) const { return reached.test(node); }
  /// Whether the edge of a merge's input is ever taken.
  bool isTaken(const UseSite &edge) const;
  /// Records that work-items leave the node, with a condition in that range.
  void leave(NodeId node, const Range &condition);

private:
  struct Departure {
    bool isTaken = false;
    /// If not null, no other successor has been taken so far.
    const llvm::BasicBlock *only = nullptr;
  };

  void enter(const llvm::BasicBlock &block);

  const DefTable &defs;
  Worklist &worklist;
  llvm::BitVector reached;
  std::vector<Departure> departures;
};

} // namespace lanewise::uniformity
