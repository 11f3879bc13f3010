#include "witness/Candidates.h"

#include "ir/KernelIR.h"
#include "support/Limits.h"
#include "witness/Shapes.h"
#include "witness/Trial.h"

using namespace llvm;

namespace lanewise::witness {
namespace {

unsigned subgroupSizeOf(const Function &kernel) {
  const unsigned size = requiredSubgroupSize(kernel).value_or(warpSize);
  return isPowerOf2_32(size) && size <= limits::subgroupSize ? size : warpSize;
}

} // namespace

Candidates::Candidates(const Function &kernel, const KnownLaunch &launch,
                       const ControlDependence &control, ControlDependence::BlockTest isUniform)
    : launch(launch), slice(sliceOf(kernel, launch, control, isUniform)),
      sizes(slice ? usualLocalSizes(kernel, launch) : std::vector<Size3>()),
      groups(usualGroupCounts(kernel, launch)), subgroupSize(subgroupSizeOf(kernel)) {}

const Outcome &Candidates::outcomeOf(const Size3 &local, Arguments choice) {
  const auto [entry, isNew] = outcomes.try_emplace({local, choice});
  const uint64_t items = volume(local);
  const Guess guesses[] = {
      {4 * items}, {2 * items, items, false}, {2}, {local[0] + local[0] / 2 + 1, 0, false},
      {8, 1},      {512 * items, -7 * items}, {1}};
  if (isNew)
    entry->second = run(*slice, {local, groups, knowsGroups(), subgroupSize, guesses[choice]});
  return entry->second;
}

SmallVector<const Outcome *, 4> Candidates::outcomesOf(const Size3 &local) {
  SmallVector<const Outcome *, 4> valid;
  for (const Arguments choice : {Equal, Distinct, Small, Ragged}) {
    const Outcome &outcome = outcomeOf(local, choice);
    if (!outcome.failsAssertion)
      valid.push_back(&outcome);
    if (outcome.inputs.empty() && !outcome.assumesData)
      break;
  }
  return valid;
}

/// A work-group that is too large for a kernel leaves its arrays, or has two work-items store to
/// one element. One that is too small leaves elements unset.
unsigned Candidates::misfitOf(const Size3 &local) {
  const Outcome &outcome = outcomeOf(local, Equal);
  return (unsigned(outcome.failsAssertion) << 16) + (outcome.overruns.size() << 3) +
         4 * outcome.leavesBounds + 2 * outcome.hasCollisions + outcome.readsUnsetMemory;
}

const Size3 &Candidates::likeliestSize() {
  const Size3 *best = &sizes.front();
  for (const Size3 &size : drop_begin(sizes))
    if (misfitOf(*best) != 0 && misfitOf(size) < misfitOf(*best))
      best = &size;
  return *best;
}

bool Candidates::holdsForEverySize(uint64_t fewestItems, function_ref<bool(const Size3 &)> holds) {
  const Size3 &likeliest = likeliestSize();
  return all_of(sizes, [&](const Size3 &size) {
    return volume(size) < std::min(fewestItems, volume(likeliest)) ||
           misfitOf(size) > misfitOf(likeliest) || holds(size);
  });
}

} // namespace lanewise::witness
