#include "exec/interp/Races.h"

#include "ir/MemoryOrder.h"

#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace lanewise::interp {
namespace {

using Cell = HappensBefore::Cell;

AtomicOrdering effectiveOrder(const RaceDetector::Accessor &accessor) {
  const Instruction &instruction = *accessor.instruction;
  if (const auto *swap = dyn_cast<AtomicCmpXchgInst>(&instruction))
    return accessor.hasFailed ? swap->getFailureOrdering() : swap->getSuccessOrdering();
  return instruction.isAtomic() ? orderOf(instruction) : AtomicOrdering::Monotonic;
}

} // namespace

bool RaceDetector::isAtomic(const Instruction &instruction,
                            const SimulatedMemory::Bytes &bytes) const {
  if (instruction.isAtomic() || idioms.guesses.contains(&instruction))
    return true;
  return instruction.isVolatile() &&
         (bytes.space != LocalSpace || idioms.polled.contains(bytes.variable));
}

void RaceDetector::note(const Accessor &accessor, const Access &access) {
  if (access.size == 0)
    return;
  const SimulatedMemory::Bytes bytes = memory.bytesAt(access.address, access.size);
  if (bytes.space != LocalSpace && bytes.space != GlobalSpace)
    return;
  const Instruction &instruction = *accessor.instruction;
  Event event{accessor, order.tick(accessor.who)};
  event.writes = access.kind != AccessKind::Load && !accessor.hasFailed;
  event.isAtomic = isAtomic(instruction, bytes);
  event.isWide = !hasGroupScope(instruction);
  event.cell = {bytes.space == LocalSpace ? accessor.who.group : Cell::shared, bytes.identity};
  event.size = access.size;
  if (event.writes && !event.isAtomic)
    event.value = bytes.contents.vec();

  // What an atomic acquires happens before the atomic itself.
  const AtomicOrdering strength = effectiveOrder(accessor);
  if (event.isAtomic && access.kind != AccessKind::Store) {
    const bool isTicket =
        isCudaKernel(kernel) && strength == AtomicOrdering::Monotonic && drawsTicket(instruction);
    order.readAtomically(accessor.who, event.cell, isAcquireOrStronger(strength) || isTicket,
                         event.isWide);
  }
  check(event, bytes);
  record(event);
  if (event.isAtomic && event.writes)
    order.writeAtomically(accessor.who, event.cell, isReleaseOrStronger(strength), event.isWide,
                          access.kind == AccessKind::Store);
}

void RaceDetector::check(const Event &event, const SimulatedMemory::Bytes &bytes) {
  const WorkItem who = event.accessor.who;
  const VectorClock &known = order.known(who, bytes.space == LocalSpace);
  const auto races = [&](const Event &earlier) {
    const WorkItem other = earlier.accessor.who;
    const bool areBothAtomic = event.isAtomic && earlier.isAtomic &&
                               (who.group == other.group || (event.isWide && earlier.isWide));
    return who != other && !areBothAtomic && !known.has(other, earlier.time);
  };
  for (uint64_t index = 0; index < event.size; ++index) {
    const History &history = histories[{event.cell.group, event.cell.address + index}];
    const auto compareWith = [&](const std::vector<std::shared_ptr<Event>> &list) {
      for (const std::shared_ptr<Event> &earlier : list)
        if (races(*earlier))
          report(event, *earlier, "offset " + Twine(bytes.offset + index) + " of " + bytes.name);
    };
    compareWith(history.writes);
    if (event.writes)
      compareWith(history.reads);
  }
}

/// An access that is repeated only gets a new time, which keeps the history of a spin loop short.
/// Nothing is lost: whatever races with the earlier one from now on also races with the later one.
void RaceDetector::record(const Event &event) {
  const Accessor &by = event.accessor;
  std::shared_ptr<Event> &kept =
      events[{event.cell, event.size, by.who, by.instruction,
              Line(by.location.file, by.location.line), event.writes, event.value}];
  if (kept) {
    kept->time = event.time;
    return;
  }
  kept = std::make_shared<Event>(event);
  for (uint64_t index = 0; index < event.size; ++index) {
    History &history = histories[{event.cell.group, event.cell.address + index}];
    (event.writes ? history.writes : history.reads).push_back(kept);
  }
}

void RaceDetector::report(const Event &event, const Event &earlier, const Twine &place) {
  bool isSameValue = !event.value.empty() && !earlier.value.empty();
  for (auto [index, byte] : enumerate(event.value))
    if (const uint64_t theirs = event.cell.address + index - earlier.cell.address;
        theirs < earlier.value.size())
      isSameValue &= earlier.value[theirs] == byte;

  const SourceLocation &here = event.accessor.location, &there = earlier.accessor.location;
  const Line one(here.file, here.line), other(there.file, there.line);
  if (!reported.emplace(std::min(one, other), std::max(one, other), isSameValue).second)
    return;
  const auto deed = [](const Event &each) {
    return each.accessor.name + (each.isAtomic ? " atomically" : "") +
           (each.writes ? " writes" : " reads");
  };
  Diagnostic &finding = findings.emplace_back(
      here, (deed(event) + " at " + place + ", and " + deed(earlier) +
             (isSameValue ? " the same value" : "") + " there, with nothing to order the two")
                .str());
  finding.rule = isSameValue ? "same-value-race" : "data-race";
  finding.function = kernel.getName();
  finding.notes.push_back({there, deed(earlier) + " here"});
}

void RaceDetector::finishGroup(uint64_t group) {
  order.finishGroup(group);
  const Cell first{group, 0}, end{group + 1, 0};
  histories.erase(histories.lower_bound(first), histories.lower_bound(end));
  EventKey from, to;
  std::get<Cell>(from) = first;
  std::get<Cell>(to) = end;
  events.erase(events.lower_bound(from), events.lower_bound(to));
}

} // namespace lanewise::interp
