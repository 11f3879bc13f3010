#include "witness/Search.h"

#include "ir/Builtins.h"
#include "ir/KernelIR.h"
#include "ir/Specialization.h"
#include "witness/Objects.h"
#include "witness/Shapes.h"

using namespace llvm;

namespace lanewise::witness {
namespace {

constexpr uint64_t smallestUsualGroup = 16;

std::pair<const Instruction *, const Instruction *> pairOf(const Race &race) {
  return std::minmax(race.first.instruction, race.second.instruction);
}

bool isLocal(const Race &race) { return spaceOf(*race.location.object) == LocalSpace; }

bool reachesBoth(const Outcome &outcome, const Race &race) {
  return outcome.accesses.contains(race.first.instruction) &&
         outcome.accesses.contains(race.second.instruction);
}

bool usesDefaults(const Slice &slice) {
  return any_of(slice.invariants, [&](NodeId id) { return slice.nodes[id].origins & FromDefault; });
}

} // namespace

Search::Search(const Function &kernel, const KnownLaunch &launch, const ControlDependence &control,
               ControlDependence::BlockTest isUniform)
    : Candidates(kernel, launch, control, isUniform), cycles(control.cycleInfo()),
      dependsOnSetUp(
          (!isCudaKernel(kernel) && !requiredSubgroupSize(kernel) && usesSubgroups(kernel)) ||
          (slice && usesDefaults(*slice)) ||
          (!localSizeOf(launch) && kernel.hasMetadata(defaultLocalSizeMetadata))) {}

bool Search::hasEvent(function_ref<bool(const Event &)> isWanted) const {
  return !sizes.empty() && any_of(slice->blocks, [&](const SliceBlock &block) {
    return any_of(block.events, isWanted);
  });
}

/// Addresses that depend on chosen arguments may meet by chance. So the race must be in the first
/// two trials that suit the kernel, and in global memory also in one with far larger arguments.
bool Search::isConfirmed(const Race &race, const Size3 &local) {
  const auto hasRace = [&](Arguments choice) {
    return is_contained(map_range(outcomeOf(local, choice).races, pairOf), pairOf(race));
  };
  if (!isLocal(race))
    return localSizeOf(launch) && all_of(std::array{Equal, Distinct, Large}, hasRace);
  unsigned agreeing = 0;
  for (const Arguments choice : {Equal, Distinct, Modest, Small}) {
    // Where the host sizes the memory, small arguments make the arrays that are cut from it
    // overlap.
    if (choice > Distinct && !bytesOf(*race.location.object, launch))
      break;
    const Outcome &outcome = outcomeOf(local, choice);
    if (outcome.failsAssertion || outcome.leavesBounds ||
        (choice > Distinct && outcome.hasCollisions) || !reachesBoth(outcome, race))
      continue;
    if (!hasRace(choice) || ++agreeing == 2)
      break;
  }
  return agreeing == 2;
}

std::vector<Witness<Race>> Search::racesWith(const Size3 &local) {
  std::vector<Witness<Race>> found;
  DenseSet<std::pair<const Instruction *, const Instruction *>> seen;
  for (const Outcome *outcome : outcomesOf(local))
    for (const Race &race : outcome->races) {
      // A kernel may have the size of its work-groups built in, as in `out[64 * group_id + id]`.
      const bool needsSize = race.reach == Race::Launch && (race.origins & FromLocalId);
      // A loop that halves or doubles its counter, as a scan's does, may count on a power of two.
      const bool needsConfirming = (race.origins & FromGuess) ||
                                   ((race.origins & FromGuessedBranch) &&
                                    (outcome->leavesBounds || outcome->trial.guess.first % 2 != 0));
      if ((!needsSize || localSizeOf(launch)) && (!needsConfirming || isConfirmed(race, local)) &&
          seen.insert(pairOf(race)).second)
        found.push_back({&race, outcome});
    }
  return found;
}

std::vector<Witness<Race>> Search::races() {
  if (!hasEvent([](const Event &event) { return event.kind == Event::Store && event.isShared; }))
    return {};
  std::vector<Witness<Race>> found;
  // A kernel that reads its id along x, and yet suits only a column, has some rare shape.
  if (likeliestSize()[0] == 1 && sizes.front()[0] != 1)
    return found;
  for (Witness<Race> witness : racesWith(likeliestSize())) {
    const auto hasIt = [&](const Size3 &size) {
      return any_of(racesWith(size), [&](const Witness<Race> &other) {
        return pairOf(*other.bug) == pairOf(*witness.bug);
      });
    };
    const auto hasItIfReached = [&](const Size3 &size) {
      return !reachesBoth(outcomeOf(size, Equal), *witness.bug) || hasIt(size);
    };
    // If another size of more than one warp has no race, the kernel is meant for that one.
    // Nothing bounds global memory, so there the same goes for any smaller work-group.
    if (!(isLocal(*witness.bug) ? holdsForEverySize(warpSize + 1, hasItIfReached)
                                : holdsForEverySize(1, hasIt)))
      continue;
    witness.isCertain = !dependsOnSetUp && holdsForEverySize(smallestUsualGroup, hasIt);
    found.push_back(witness);
  }
  return found;
}

std::vector<Witness<Overrun>> Search::overruns() {
  std::vector<Witness<Overrun>> found;
  if (!hasEvent([](const Event &event) { return event.testsBounds; }))
    return found;
  const auto instructionOf = [](const Overrun &overrun) { return overrun.access.instruction; };
  DenseSet<const Instruction *> seen;
  for (const Outcome *outcome : outcomesOf(likeliestSize()))
    for (const Overrun &overrun : outcome->overruns) {
      // An array may simply be as large as the launch, so no size at all may avoid the overrun.
      const auto hasIt = [&](const Size3 &size) {
        return any_of(outcomesOf(size), [&](const Outcome *other) {
          return is_contained(map_range(other->overruns, instructionOf), instructionOf(overrun));
        });
      };
      if ((knowsGroups() || !(overrun.origins & FromGroupId) ||
           overrun.access.item.group == Size3{}) &&
          seen.insert(instructionOf(overrun)).second && all_of(reverse(sizes), hasIt))
        found.push_back({&overrun, outcome, !dependsOnSetUp});
    }
  return found;
}

std::vector<Witness<WrongMask>> Search::wrongMasks() {
  std::vector<Witness<WrongMask>> found;
  if (!hasEvent([&](const Event &event) {
        return event.kind == Event::WarpMask && event.subject != unknown &&
               slice->nodes[event.subject].immediate != ~0U;
      }))
    return found;
  DenseSet<const Instruction *> seen;
  for (const Outcome *outcome : outcomesOf(likeliestSize()))
    for (const WrongMask &wrong : outcome->wrongMasks)
      // A mask of 16 lanes is right in a block of 16 threads.
      if (seen.insert(wrong.instruction).second)
        found.push_back({&wrong, outcome, sizes.size() == 1});
  return found;
}

Separation Search::separationAt(const Instruction &branch, const Instruction &operation,
                                Scope scope, bool excusesExits) {
  const uint8_t origins =
      sizes.empty() ? FromData : slice->branchOrigins.lookup(branch.getParent());
  if (origins & FromData)
    return {};
  const Split least = scope == Scope::Subgroup ? Split::WithinSubgroup : Split::BetweenSubgroups;
  // The operation is never reached if it lies under a branch on data.
  const bool isHidden = slice->underData.contains(operation.getParent());
  // Otherwise other arguments or other work-groups might split it.
  const bool isDecided =
      !(origins & (FromGuess | FromContents | FromGuessedBranch | FromDefault)) &&
      (knowsGroups() || !(origins & FromGroupId));
  Separation result{Separation::Untried};
  const auto search = [&](const Size3 &size) -> const Outcome * {
    SmallVector<const Outcome *, 4> tried = outcomesOf(size);
    if (!isDecided && !outcomeOf(size, One).failsAssertion)
      tried.push_back(&outcomeOf(size, One));
    for (const Outcome *outcome : tried) {
      if (outcome->splits.contains(&branch) &&
          ((isDecided && outcome->isComplete) || outcome->splits.at(&branch) >= least))
        result.verdict = Separation::Unseen;
      if (outcome->splits.lookup(&branch) >= least &&
          (isHidden || (outcome->splits.lookup(&operation) >= least &&
                        (!excusesExits || outcome->forks.contains(&branch)))))
        return outcome;
    }
    return nullptr;
  };
  const Outcome *first = search(likeliestSize());
  bool isInAll = true;
  holdsForEverySize(warpSize, [&](const Size3 &size) {
    const Outcome *own = search(size);
    first = first ? first : own;
    isInAll &= own != nullptr;
    return isInAll || !first;
  });
  if (!first)
    return result;
  // The bound of a loop may always be a multiple of the work-group's size. But a guard such as
  // `if (id < n)` is only written for launches in which it fails.
  const Cycle *loop = cycles.getCycle(branch.getParent());
  const bool needsOddArgument =
      loop && !first->inputs.empty() &&
      !all_of(successors(&branch), [&](const BasicBlock *next) { return loop->contains(next); }) &&
      first->trial.guess.first % volume(first->trial.local) != 0;
  return {Separation::Seen, first, isInAll && !needsOddArgument && !(origins & FromDefault)};
}

} // namespace lanewise::witness
