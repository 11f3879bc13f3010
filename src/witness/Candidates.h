// The launches that a kernel may have, and the outcomes of their trials. What the source says about
// the launch is kept, and the rest is chosen.
#pragma once

#include "witness/Outcome.h"
#include "witness/Slice.h"

#include <map>

namespace lanewise::witness {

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

class Candidates {
public:
  /// The arguments are those of `sliceOf`.
  Candidates(const llvm::Function &kernel, const KnownLaunch &launch,
             const ControlDependence &control, ControlDependence::BlockTest isUniform);

  const KnownLaunch &launch;
  const std::optional<Slice> slice;
  /// Empty if no trial can be run. The rest of this class must then not be used.
  const std::vector<Size3> sizes;

  bool knowsGroups() const { return !llvm::is_contained(launch.groups, std::nullopt); }
  /// Runs the trial the first time that it is asked for.
  const Outcome &outcomeOf(const Size3 &local, Arguments choice);
  /// The valid ones, with one for each usual choice unless the kernel has nothing to choose.
  llvm::SmallVector<const Outcome *, 4> outcomesOf(const Size3 &local);
  /// The work-group's size if it is known, and else the usual one that suits the kernel best.
  const Size3 &likeliestSize();
  /// Whether `holds` for every size that suits the kernel as well as the likeliest, and has that
  /// many work-items or as many as the likeliest.
  bool holdsForEverySize(uint64_t fewestItems, llvm::function_ref<bool(const Size3 &)> holds);

private:
  /// Lower is better, and zero means that nothing speaks against the size.
  unsigned misfitOf(const Size3 &local);

  const Size3 groups;
  const unsigned subgroupSize;
  std::map<std::pair<Size3, Arguments>, Outcome> outcomes;
};

} // namespace lanewise::witness
