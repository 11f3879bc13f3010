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
    /// No trial has split the work-items there, but one with other arguments might.
    Untried,
    /// The work-items stay together, or those that leave do not miss the operation.
    Unseen,
    Seen,
  } verdict = ByData;
  /// For Seen, these are as in a Witness.
  const Outcome *outcome = nullptr;
  bool isCertain = true;
};

class Search {
public:
  /// The arguments are those of `sliceOf`.
  Search(const llvm::Function &kernel, const KnownLaunch &launch, const ControlDependence &control,
         ControlDependence::BlockTest isUniform);

  /// Whether any trial can be run. Only then is there a likeliest size.
  bool isPossible() const { return !sizes.empty(); }
  /// The work-group's size if it is known, and else the usual one that suits the kernel best.
  const Size3 &likeliestSize();

  std::vector<Witness<Race>> races();
  std::vector<Witness<Overrun>> overruns();
  std::vector<Witness<WrongMask>> wrongMasks();
  /// With `excusesExits`, work-items that leave and then do nothing more do not count.
  Separation separationAt(const llvm::Instruction &branch, const llvm::Instruction &operation,
                          Scope scope, bool excusesExits);

private:
  /// The integer arguments that a trial chooses, for a work-group of N work-items.
  enum Arguments : uint8_t {
    /// All are 4 N.
    Equal,
    /// 2 N, 3 N, 4 N and so on.
    Distinct,
    /// All are 2.
    Small,
    /// All are one and a half rows of the work-group, which splits the second work-group.
    Ragged,
    /// 8, 9, 10 and so on. This one and the next only confirm races.
    Modest,
    /// 512 N, 505 N, 498 N and so on.
    Large,
    /// All are 1. It is only tried on branches.
    One,
  };

  const Outcome &outcomeOf(const Size3 &local, Arguments choice);
  /// The valid ones, with one for each choice unless the kernel has nothing to choose.
  llvm::SmallVector<const Outcome *, 4> outcomesOf(const Size3 &local);
  /// Lower is better, and zero means that nothing speaks against the size.
  unsigned misfitOf(const Size3 &local);
  /// Whether `holds` for every size that suits the kernel as well as the likeliest, and has that
  /// many work-items or as many as the likeliest.
  bool holdsForEverySize(uint64_t fewestItems, llvm::function_ref<bool(const Size3 &)> holds);
  bool isConfirmed(const Race &race, const Size3 &local);
  std::vector<Witness<Race>> racesWith(const Size3 &local);
  bool knowsGroups() const { return !llvm::is_contained(launch.groups, std::nullopt); }
  bool hasEvent(llvm::function_ref<bool(const Event &)> isWanted) const;

  const KnownLaunch &launch;
  const llvm::CycleInfo &cycles;
  const std::optional<Slice> slice;
  /// Empty if no trial can be run.
  const std::vector<Size3> sizes;
  const Size3 groups;
  const unsigned subgroupSize;
  /// Whether trials have to choose a subgroup size that matters, or specialization constants.
  const bool dependsOnSetUp;
  std::map<std::pair<Size3, Arguments>, Outcome> outcomes;
};

} // namespace lanewise::witness
