// Looks for a launch in which a kernel shows a bug, by running trials. What the source says about
// the launch is kept, and the rest is chosen. A bug that shows only under a choice that the program
// may never make is either not reported, or not certain.
#pragma once

#include "ir/Scope.h"
#include "witness/Outcome.h"
#include "witness/Slice.h"

#include <map>

namespace lanewise::witness {

template <class Bug> struct Witness {
  const Bug *bug = nullptr;
  const Outcome *outcome = nullptr;
  /// False if it is absent in another shape of work-group that suits the kernel as well.
  bool isCertain = true;
};

/// What trials say about a branch that may keep work-items from a barrier or a warp operation.
struct Separation {
  enum Verdict : uint8_t {
    /// The branch depends on data, so trials cannot tell.
    ByData,
    /// No trial has reached it.
    Untried,
    /// In every trial that reached it, the work-items stayed together.
    Unseen,
    Seen,
  } verdict = ByData;
  /// For Seen, these are as in a Witness.
  const Outcome *outcome = nullptr;
  bool isCertain = true;
};

class Search {
public:
  /// The kernel's calls must be inlined, and `control` must not excuse returns.
  Search(const llvm::Function &kernel, const KnownLaunch &launch, const ControlDependence &control);

  std::vector<Witness<Race>> races();
  std::vector<Witness<Overrun>> overruns();
  std::vector<Witness<WrongMask>> wrongMasks();
  Separation separationAt(const llvm::Instruction &branch, const llvm::Instruction &operation,
                          Scope scope);

private:
  /// The arguments that trials choose, as multiples of the work-group's size N: all 4 N; 2 N, 3 N,
  /// 4 N and so on; all just 2; and all one and a half rows, which splits the second work-group.
  enum Choice : uint8_t { Equal, Distinct, Small, Ragged };

  const Outcome &outcomeOf(const Size3 &local, Choice choice);
  /// The valid ones, with one for each choice unless the kernel has nothing to choose.
  llvm::SmallVector<const Outcome *, 4> outcomesOf(const Size3 &local);
  /// Lower is better, and zero means that nothing speaks against the size.
  unsigned misfitOf(const Size3 &local);
  const Size3 &likeliestSize();
  /// Whether `holds` for every size that suits the kernel as well as the likeliest.
  bool holdsForEverySize(llvm::function_ref<bool(const Size3 &)> holds);
  std::vector<Witness<Race>> racesWith(const Size3 &local);
  bool hasEvent(llvm::function_ref<bool(const Event &)> isWanted) const;

  const KnownLaunch &launch;
  const std::optional<Slice> slice;
  /// Empty if no trial can be run.
  const std::vector<Size3> sizes;
  const Size3 groups;
  const unsigned subgroupSize;
  /// Whether the kernel has subgroup operations, and the device decides their size.
  const bool guessesSubgroups;
  std::map<std::pair<Size3, Choice>, Outcome> outcomes;
};

} // namespace lanewise::witness
