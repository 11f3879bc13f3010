// Turns the events of a trial into its outcome.
#pragma once

#include "witness/Memory.h"
#include "witness/Shadow.h"

namespace lanewise::witness {

/// The work-items of the running work-group.
struct Lanes {
  /// Those that run the present block, in ascending order.
  std::vector<Lane> active;
  /// Those that will reach no further event.
  std::vector<bool> isDone;
  unsigned doneCount = 0;

  unsigned count() const { return isDone.size(); }
  bool areAllActive() const { return active.size() + doneCount == count(); }
};

Size3 localIdOf(Lane lane, const Size3 &size);

class Observer {
public:
  Observer(const Slice &slice, const Lanes &lanes, const std::vector<Register> &registers,
           const Memory &memory, Outcome &outcome);

  void startGroup(const Size3 &id);
  void enter(const llvm::BasicBlock &block) { path.push_back(&block); }
  void observe(const Event &event);
  /// Takes the lanes that go each way at a branch.
  void branch(const llvm::Instruction &branch, llvm::ArrayRef<std::vector<Lane>> parts);
  void endGroup();
  /// The lanes pass barriers that the trial does not follow.
  void assumeOrder(Ordering ordering);
  /// The lanes take one way at a branch on data, up to the target of `bypass`.
  void assumeBranch(const llvm::Instruction &branch, const Edge &bypass);
  /// Is called before the block at each position runs.
  void reach(unsigned position);
  /// Grows with the memory that the trial has touched.
  size_t footprint() const { return shadow.lineCount(); }
  void finish() {
    outcome.readsUnsetMemory = shadow.hasUnsetLocalReads();
    outcome.hasCollisions = shadow.hasCollisions();
  }

private:
  void access(const Event &event);
  void checkMask(const Event &event);
  void reportRace(const Shadow::Mark &earlier, const Shadow::Mark &later, uint64_t address);
  void noteSplit(const llvm::Instruction &instruction, Split split);
  /// Calls `visit` with the number and the active lanes of each subgroup that has some.
  void forEachSubgroup(llvm::function_ref<void(unsigned, llvm::ArrayRef<Lane>)> visit) const;
  /// The lanes of a subgroup that are neither active nor done, as bits.
  uint64_t elsewhereIn(unsigned subgroup, llvm::ArrayRef<Lane> active) const;
  WorkItem itemOf(Lane lane, size_t group) const;
  uint32_t now() const { return history.size(); }

  const Slice &slice;
  const Lanes &lanes;
  const std::vector<Register> &registers;
  const Memory &memory;
  Outcome &outcome;
  const unsigned subgroupSize;
  Shadow shadow;
  std::vector<Size3> groups;
  /// The blocks that have run.
  std::vector<const llvm::BasicBlock *> path;
  /// For each event, the length of the path, and the innermost branch that was assumed.
  std::vector<std::pair<size_t, const llvm::Instruction *>> history;
  /// The branches on data whose joins lie ahead, with their `bypass`.
  std::vector<std::pair<const llvm::Instruction *, const Edge *>> assumptions;
  /// When one last ended that had an event under it.
  uint32_t assumptionEnd = 0;
  /// Indices into `outcome.races`.
  llvm::DenseMap<std::pair<const Event *, const Event *>, size_t> races;
  llvm::DenseSet<const Event *> reported;
  struct Parting {
    const llvm::Instruction *branch;
    uint32_t time;
    std::vector<std::vector<Lane>> parts;
  };
  std::vector<Parting> partings;
  /// For each lane, the time of its latest event.
  std::vector<uint32_t> lastTimes;
};

} // namespace lanewise::witness
