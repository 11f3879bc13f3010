// A trial runs the slice of a kernel for one launch. This is that launch, and what the trial saw.
#pragma once

#include "support/Size3.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/Instruction.h>

#include <optional>
#include <vector>

namespace lanewise::witness {

/// How a trial chooses the arguments that the source leaves open. The nth integer that it reads is
/// `first + n * step`. A float is 1, and an integer of up to 8 bits is `flag`.
struct Guess {
  uint64_t first = 0, step = 0;
  bool flag = true;
};

struct Trial {
  Size3 local = {1, 1, 1}, groups = {1, 1, 1};
  /// Only if the source gives the number of work-groups is the last one run. A kernel may give
  /// that one the rest of its work, which needs arguments that agree with the number.
  bool runsLastGroup = false;
  unsigned subgroupSize = 0;
  Guess guess = {};
};

/// A value that a trial chose: of an argument, or of a place in the memory that it points to.
struct Input {
  const llvm::Value *holder = nullptr;
  uint64_t offset = 0;
  const llvm::Type *type = nullptr;
  /// As a node holds it.
  uint64_t value = 0;
  /// The first load that reads it, unless it is an argument.
  const llvm::Value *load = nullptr;
};

struct WorkItem {
  Size3 local = {}, group = {};
};

struct Access {
  const llvm::Instruction *instruction = nullptr;
  WorkItem item;
  bool writes = false;
};

/// A byte of a variable or a buffer. The object of a pointer in a struct argument is its load.
struct Location {
  const llvm::Value *object = nullptr;
  int64_t offset = 0;
};

struct Race {
  Access first, second;
  Location location;
  /// The narrowest group of work-items that holds both.
  enum Reach : uint8_t { Subgroup, WorkGroup, Launch } reach = Subgroup;
  /// Of the two addresses.
  uint8_t origins = 0;
  /// The blocks that ran from the first access to the second, both included, or the last of them.
  std::vector<const llvm::BasicBlock *> path = {};
  /// A branch on data that the work-group must take for this to happen, or null.
  const llvm::Instruction *condition = nullptr;
  /// Whether the two instructions race between work-groups too, which no barrier can end.
  bool isAlsoAcrossGroups = false;
};

struct Overrun {
  Access access;
  Location location;
  uint64_t bytes = 0, objectBytes = 0;
  /// Of the address.
  uint8_t origins = 0;
};

struct WrongMask {
  const llvm::Instruction *instruction = nullptr;
  WorkItem item;
  unsigned lane = 0;
  uint32_t mask = 0;
  /// If set, the mask names the caller, but not this lane that it reads from.
  std::optional<unsigned> source = std::nullopt;
};

/// How far work-items went apart at a branch, or were apart at a barrier or a warp operation.
enum class Split : uint8_t { None, BetweenSubgroups, WithinSubgroup };

struct Outcome {
  Trial trial;
  std::vector<Input> inputs = {};
  /// One of each for an instruction, or for a pair of them.
  std::vector<Race> races = {};
  std::vector<Overrun> overruns = {};
  std::vector<WrongMask> wrongMasks = {};
  /// The accesses that were reached.
  llvm::DenseSet<const llvm::Instruction *> accesses{0};
  /// Has each branch, barrier and warp operation that was reached.
  llvm::DenseMap<const llvm::Instruction *, Split> splits{0};

  /// The branches after which the work-items of more than one way had a further event. At the other
  /// ones, those that left have as good as exited.
  llvm::DenseSet<const llvm::Instruction *> forks{0};

  /// These tell how well the launch suits the kernel. An access counts here even if it is no
  /// Overrun, because a chosen argument has a part in it.
  bool failsAssertion = false, leavesBounds = false, readsUnsetMemory = false,
       hasCollisions = false;
  /// Whether the trial chose a way at a branch on data.
  bool assumesData = false;
  /// False if a loop was left early, or the trial was stopped, to save time.
  bool isComplete = true;
};

} // namespace lanewise::witness
