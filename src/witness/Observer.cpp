#include "witness/Observer.h"

#include "analysis/WarpMasks.h"
#include "ir/KernelIR.h"
#include "support/Limits.h"

#include <llvm/ADT/SetVector.h>

using namespace llvm;

namespace lanewise::witness {
namespace {

/// What every lane does with the result of a shuffle, or with a sum that it is a term of.
enum class Fate : uint8_t { MayBeDropped, Kept, StoredGlobally };

Fate fateOf(const Instruction &shuffle) {
  Fate fate = Fate::MayBeDropped;
  SmallSetVector<const Value *, 8> results;
  results.insert(&shuffle);
  for (size_t next = 0; next < results.size(); ++next)
    for (const User *each : results[next]->users()) {
      const auto &user = *cast<Instruction>(each);
      const bool isInBlock = user.getParent() == shuffle.getParent();
      if (const auto *store = dyn_cast<StoreInst>(&user);
          store && isInBlock && store->getPointerAddressSpace() == GlobalSpace)
        return Fate::StoredGlobally;
      if (isa<PHINode>(user) || (isInBlock && (isa<StoreInst>(user) || maskOf(user))))
        fate = Fate::Kept;
      if (isInBlock &&
          (isa<CastInst, FreezeInst>(user) ||
           is_contained({Instruction::Add, Instruction::Sub, Instruction::FAdd, Instruction::FSub},
                        user.getOpcode())))
        results.insert(&user);
    }
  return fate;
}

} // namespace

Size3 localIdOf(Lane lane, const Size3 &size) {
  return {lane % size[0], lane / size[0] % size[1], lane / size[0] / size[1]};
}

Observer::Observer(const Slice &slice, const Lanes &lanes, const std::vector<Register> &registers,
                   const Memory &memory, Outcome &outcome)
    : slice(slice), lanes(lanes), registers(registers), memory(memory), outcome(outcome),
      subgroupSize(outcome.trial.subgroupSize), shadow(volume(outcome.trial.local), subgroupSize) {}

void Observer::startGroup(const Size3 &id) {
  groups.push_back(id);
  shadow.startGroup(now());
  assumptions.clear();
  lastTimes.assign(lanes.count(), 0);
}

void Observer::branch(const Instruction &branch, ArrayRef<std::vector<Lane>> parts) {
  Split split = Split::None;
  const std::vector<Lane> &largest = *max_element(
      parts, [](const auto &left, const auto &right) { return left.size() < right.size(); });
  if (largest.size() != lanes.active.size()) {
    split = Split::BetweenSubgroups;
    SmallVector<const std::vector<Lane> *> ways(divideCeil(lanes.count(), subgroupSize));
    for (const std::vector<Lane> &part : parts)
      for (const Lane lane : part)
        if (const auto *other = std::exchange(ways[lane / subgroupSize], &part);
            other && other != &part)
          split = Split::WithinSubgroup;
    partings.push_back({&branch, now(), parts.vec()});
  }
  noteSplit(branch, split);
}

void Observer::endGroup() {
  for (const Parting &parting : partings)
    if (count_if(parting.parts, [&](const std::vector<Lane> &part) {
          return any_of(part, [&](Lane lane) { return lastTimes[lane] > parting.time; });
        }) > 1)
      outcome.forks.insert(parting.branch);
  partings.clear();
}

WorkItem Observer::itemOf(Lane lane, size_t group) const {
  return {localIdOf(lane, outcome.trial.local), groups[group]};
}

void Observer::forEachSubgroup(function_ref<void(unsigned, ArrayRef<Lane>)> visit) const {
  for (ArrayRef<Lane> rest = lanes.active; !rest.empty();) {
    const unsigned subgroup = rest.front() / subgroupSize, end = (subgroup + 1) * subgroupSize;
    const ArrayRef<Lane> own = rest.take_while([&](Lane lane) { return lane < end; });
    visit(subgroup, own);
    rest = rest.drop_front(own.size());
  }
}

uint64_t Observer::elsewhereIn(unsigned subgroup, ArrayRef<Lane> active) const {
  const unsigned first = subgroup * subgroupSize;
  uint64_t bits = 0;
  for (const unsigned lane : seq(std::min(subgroupSize, lanes.count() - first)))
    bits |= uint64_t(!lanes.isDone[first + lane]) << lane;
  for (const Lane lane : active)
    bits &= ~(uint64_t(1) << (lane - first));
  return bits;
}

void Observer::noteSplit(const Instruction &instruction, Split split) {
  outcome.splits[&instruction] = std::max(outcome.splits.lookup(&instruction), split);
}

/// Lanes that are elsewhere may meet these at another barrier, which the trial runs earlier or
/// later. No order of its events then shows what happens before what.
void Observer::assumeOrder(Ordering ordering) {
  if (ordering == Ordering::WorkGroup)
    shadow.orderGroup(lanes.areAllActive() ? now() : Shadow::always);
  else if (ordering == Ordering::Subgroup)
    forEachSubgroup([&](unsigned subgroup, ArrayRef<Lane> active) {
      shadow.orderSubgroup(subgroup, elsewhereIn(subgroup, active) == 0 ? now() : Shadow::always);
    });
}

/// Two branches on data may exclude each other, so what ran under an earlier one is not compared
/// with what runs under this one.
void Observer::assumeBranch(const Instruction &branch, const Edge &bypass) {
  outcome.assumesData = true;
  shadow.orderGroup(assumptionEnd);
  assumptions.emplace_back(&branch, &bypass);
}

/// The way that was not taken may hold a barrier that the data would really have led to.
void Observer::reach(unsigned position) {
  for (; !assumptions.empty() && assumptions.back().second->target <= position;
       assumptions.pop_back()) {
    assumeOrder(assumptions.back().second->ordering);
    if (!history.empty() && history.back().second)
      assumptionEnd = now();
  }
}

void Observer::observe(const Event &event) {
  history.emplace_back(path.size(), assumptions.empty() ? nullptr : assumptions.back().first);
  if (!partings.empty())
    for (const Lane lane : lanes.active)
      lastTimes[lane] = now();
  switch (event.kind) {
  case Event::Load:
  case Event::Store:
    return access(event);
  case Event::Barrier:
    noteSplit(*event.instruction,
              lanes.active.size() == lanes.count() ? Split::None : Split::BetweenSubgroups);
    return assumeOrder(Ordering::WorkGroup);
  case Event::SubgroupBarrier:
    return assumeOrder(Ordering::Subgroup);
  case Event::WarpMask:
    return checkMask(event);
  }
}

void Observer::access(const Event &event) {
  const Register &addresses = registers[event.subject], &details = registers[event.detail];
  const auto report = [&](const Shadow::Mark &earlier, const Shadow::Mark &later,
                          uint64_t address) { reportRace(earlier, later, address); };
  // In global memory, the data may be a flag through which another work-group has handed over.
  const bool mayRace =
      event.isShared && !slice.hasHandOffs && (event.isLocal || assumptions.empty());
  outcome.accesses.insert(event.instruction);
  // Of many loads from one address, the first and the last are enough to meet any store.
  const std::array ends{lanes.active.front(), lanes.active.back()};
  const bool isBroadcast = addresses.isUniform() && event.kind == Event::Load;
  for (const Lane lane : isBroadcast ? ArrayRef<Lane>(ends) : ArrayRef<Lane>(lanes.active)) {
    const uint64_t address = addresses[lane];
    const Memory::Object *object = memory.objectAt(address);
    if (!object)
      continue;
    const int64_t offset = Memory::offsetOf(address);
    // No host could make local memory that large.
    const uint64_t end =
        object->bytes.value_or(object->space == LocalSpace ? limits::localBytes : UINT64_MAX);
    if (end != UINT64_MAX && (offset < 0 || uint64_t(offset) + event.bytes > end)) {
      outcome.leavesBounds = true;
      if (event.testsBounds && object->bytes && reported.insert(&event).second)
        outcome.overruns.push_back(
            {{event.instruction, itemOf(lane, groups.size() - 1), event.kind == Event::Store},
             {object->value, offset},
             event.bytes,
             *object->bytes,
             slice.nodes[event.subject].origins});
    } else if (mayRace && object->space != PrivateSpace) {
      shadow.access({&event, now(), lane, uint8_t(groups.size() - 1)}, address,
                    object->space == LocalSpace, details[lane], report);
    }
  }
}

void Observer::reportRace(const Shadow::Mark &earlier, const Shadow::Mark &later,
                          uint64_t address) {
  constexpr size_t longestPath = 256;
  const Race::Reach reach = earlier.group != later.group ? Race::Launch
                            : earlier.lane / subgroupSize != later.lane / subgroupSize
                                ? Race::WorkGroup
                                : Race::Subgroup;
  // A witness from two subgroups replaces one from a single subgroup, since it needs a wider
  // barrier.
  const auto [entry, isNew] =
      races.try_emplace(std::minmax(earlier.event, later.event), outcome.races.size());
  if (isNew)
    outcome.races.emplace_back();
  outcome.races[entry->second].isAlsoAcrossGroups |= reach == Race::Launch;
  if (!isNew && (reach != Race::WorkGroup || outcome.races[entry->second].reach != Race::Subgroup))
    return;
  const auto accessOf = [&](const Shadow::Mark &mark) {
    return Access{mark.event->instruction, itemOf(mark.lane, mark.group),
                  mark.event->kind == Event::Store};
  };
  outcome.races[entry->second] = {
      accessOf(earlier),
      accessOf(later),
      {memory.objectAt(address)->value, Memory::offsetOf(address)},
      reach,
      uint8_t(slice.nodes[earlier.event->subject].origins |
              slice.nodes[later.event->subject].origins),
      ArrayRef(path).drop_front(history[earlier.time - 1].first - 1).take_back(longestPath).vec(),
      history.back().second ? history.back().second : history[earlier.time - 1].second,
      outcome.races[entry->second].isAlsoAcrossGroups};
}

void Observer::checkMask(const Event &event) {
  const Register &masks = registers[event.subject], &sources = registers[event.detail];
  const auto report = [&](Lane lane, std::optional<unsigned> source) {
    if (reported.insert(&event).second)
      outcome.wrongMasks.push_back({event.instruction, itemOf(lane, groups.size() - 1),
                                    lane % subgroupSize, uint32_t(masks[lane]), source});
  };
  const auto names = [&](Lane caller, uint64_t lane) {
    return (masks[caller] >> lane % subgroupSize & 1) != 0;
  };
  forEachSubgroup([&](unsigned subgroup, ArrayRef<Lane> active) {
    const bool isWhole =
        active.size() == std::min(subgroupSize, lanes.count() - subgroup * subgroupSize);
    noteSplit(*event.instruction, isWhole ? Split::None : Split::WithinSubgroup);
    shadow.finishLoads(subgroup, now());
    if (event.subject == unknown)
      return;
    if (const Lane *omitted = find_if(active, [&](Lane lane) { return !names(lane, lane); });
        omitted != active.end())
      report(*omitted, std::nullopt);
    // The upper lanes of a reduction read from outside the mask, and drop what they get.
    const auto readsOutside = [&](Lane lane) { return !names(lane, sources[lane]); };
    if (const Lane *reader = find_if(active, readsOutside);
        event.detail != unknown && reader != active.end() && !reported.contains(&event) &&
        fateOf(*maskedOperation(*event.instruction)) >=
            (all_of(active, readsOutside) ? Fate::Kept : Fate::StoredGlobally))
      report(*reader, sources[*reader] % subgroupSize);
  });
}

} // namespace lanewise::witness
