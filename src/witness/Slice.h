// The part of a kernel that a trial runs: its barriers, warp operations and accesses to memory that
// work-items share, with the expressions and branches that they depend on (Weiser's backward
// slice). A branch that none of them depends on is jumped over, up to its join. So is one that
// depends on data, since nothing under it is sure to happen, unless the whole work-group goes the
// same way there. A trial then takes one way, as some data would make it do.
#pragma once

#include "analysis/ControlDependence.h"
#include "ir/KnownLaunches.h"
#include "witness/Node.h"

namespace lanewise::witness {

/// One thing that a trial observes.
struct Event {
  enum Kind : uint8_t { Load, Store, Barrier, SubgroupBarrier, WarpMask };

  Kind kind = Load;
  const llvm::Instruction *instruction = nullptr;
  /// The address of an access, or the mask of a warp operation.
  NodeId subject = unknown;
  /// For a store, something that is equal if the stored values are: the value, or the address that
  /// it was loaded from. For the mask of a shuffle, the lane that is read.
  NodeId detail = unknown;
  bool isDetailAddress = false;
  unsigned bytes = 0;
  bool isAtomic = false;
  /// Whether work-items may race on the memory.
  bool isShared = false;
  bool isLocal = false;
  /// Whether leaving the object would be a bug, and not the result of a badly chosen argument.
  bool testsBounds = false;
};

/// Who is ordered by the barriers in code that is jumped over.
enum class Ordering : uint8_t { Nobody, Subgroup, WorkGroup };

struct Edge {
  /// Targets that are no blocks: nothing more is observed, or an assertion fails.
  static constexpr unsigned done = ~0U, trap = ~1U;

  unsigned target = done;
  /// Each phi of the target, and the value that it gets.
  llvm::SmallVector<std::pair<NodeId, NodeId>, 2> moves = {};
  Ordering ordering = Ordering::Nobody;
};

struct Choice {
  /// The edge that would jump over the branch.
  Edge bypass;
  /// If the branch can leave a loop: the position of its header, and the edge that stays in it.
  std::optional<std::pair<unsigned, unsigned>> loop = std::nullopt;
};

struct SliceBlock {
  /// Null for the block at the end of each loop, where work-items gather for the next iteration.
  const llvm::BasicBlock *source = nullptr;
  std::vector<NodeId> phis = {}, nodes = {};
  std::vector<Event> events = {};
  /// If it equals `cases[i]`, a work-item takes `edges[i + 1]`, and otherwise `edges[0]`. At the
  /// end of a loop, a second edge leaves the loop early, if nothing after it needs its results.
  NodeId condition = unknown;
  llvm::SmallVector<uint64_t, 1> cases = {};
  llvm::SmallVector<Edge, 2> edges = {};
  /// Set if the branch depends on data, and the trial chooses between its two edges.
  std::optional<Choice> choice = std::nullopt;
};

struct Slice {
  KnownLaunch launch;
  std::vector<Node> nodes;
  /// The nodes that are evaluated once, before the first block.
  std::vector<NodeId> invariants;
  /// In topological order, with the blocks of each loop together. Running always the first block
  /// that has work-items makes them reconverge as early as they can.
  std::vector<SliceBlock> blocks;
  /// The origins of each branch's condition.
  llvm::DenseMap<const llvm::BasicBlock *, uint8_t> branchOrigins;
  /// The blocks that no trial may reach, since they depend on a branch on data.
  ControlDependence::BlockSet underData;
  /// Whether work-items wait for each other by other means than the barriers that a trial follows.
  bool hasHandOffs = false;
};

/// The kernel's calls must be inlined, and `control` must not excuse returns. The result is empty
/// if the kernel has an irreducible cycle. `isUniform` tells whether a whole work-group goes the
/// same way at the end of a block.
std::optional<Slice> sliceOf(const llvm::Function &kernel, const KnownLaunch &launch,
                             const ControlDependence &control,
                             ControlDependence::BlockTest isUniform);

} // namespace lanewise::witness
