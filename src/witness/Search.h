// Decides which bugs of the trials to report. One that shows only under a choice that the program
// may never make is either not reported, or not certain.
#pragma once

#include "ir/Scope.h"
#include "witness/Candidates.h"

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

class Search : private Candidates {
public:
  /// The arguments are those of `sliceOf`.
  Search(const llvm::Function &kernel, const KnownLaunch &launch, const ControlDependence &control,
         ControlDependence::BlockTest isUniform);

  /// Whether any trial can be run. Only then is there a likeliest size.
  bool isPossible() const { return !sizes.empty(); }
  using Candidates::likeliestSize;

  std::vector<Witness<Race>> races();
  std::vector<Witness<Overrun>> overruns();
  std::vector<Witness<WrongMask>> wrongMasks();
  /// With `excusesExits`, work-items that leave and then do nothing more do not count.
  Separation separationAt(const llvm::Instruction &branch, const llvm::Instruction &operation,
                          Scope scope, bool excusesExits);

private:
  bool isConfirmed(const Race &race, const Size3 &local);
  std::vector<Witness<Race>> racesWith(const Size3 &local);
  bool hasEvent(llvm::function_ref<bool(const Event &)> isWanted) const;

  const llvm::CycleInfo &cycles;
  /// Whether trials have to choose a subgroup size that matters, or specialization constants.
  const bool dependsOnSetUp;
};

} // namespace lanewise::witness
