#include "runtime/Residents.h"

#include "support/Diagnostic.h"

#include <llvm/Support/FormatVariadic.h>

#include <thread>

using namespace llvm;

namespace lanewise {
namespace {

/// A work-group that waits for an earlier one, which runs on another thread, polls a few times too.
constexpr uint64_t usualPolls = 16;

} // namespace

thread_local Residents::Resident *Residents::current = nullptr;

void suspendWorkGroup(uint32_t reason) {
  Residents::current->suspension = cpu::Suspension(reason);
  Fiber::suspend();
}

Residents::~Residents() {
  for (Resident &resident : all)
    Fiber::recycle(std::move(resident.fiber));
}

Residents::Resident *Residents::start() {
  if (started == groups || started - finished >= limit)
    return nullptr;
  if (unused.empty()) {
    std::unique_ptr<Fiber> fiber = Fiber::create(scratchBytes);
    if (!fiber) {
      limit = started - finished;
      return nullptr;
    }
    unused.push_back(&all.emplace_back(std::move(fiber)));
  }
  Resident *resident = unused.back();
  unused.pop_back();
  resident->group = {first[0] + started % counts[0], first[1] + started / counts[0] % counts[1],
                     first[2] + started / counts[0] / counts[1]};
  ++started;
  resident->fiber->restart(
      [this, resident] { runGroup(resident->group, resident->fiber->scratch()); });
  toStart -= toStart != 0;
  return resident;
}

/// Null if the launch has ended, or if other threads have all that can run.
Residents::Resident *Residents::next() {
  if (Resident *resident = ready.empty() || toStart != 0 ? start() : nullptr)
    return resident;
  if (atBarrier.size() == started - finished) {
    if (started != groups || finished == groups) {
      outcome = finished == groups ? Outcome::Finished : Outcome::TooManyGroups;
      return nullptr;
    }
    std::swap(ready, atBarrier);
  }
  if (ready.empty())
    return nullptr;
  Resident *resident = ready.front();
  ready.pop_front();
  return resident;
}

void Residents::endTurn(Resident &resident) {
  polls = resident.suspension == cpu::Suspension::Polling ? polls + 1 : 0;
  if (!resident.suspension) {
    ++finished;
    unused.push_back(&resident);
  } else if (resident.suspension == cpu::Suspension::GridBarrier) {
    atBarrier.push_back(&resident);
  } else if (resident.suspension == cpu::Suspension::Polling) {
    ready.push_back(&resident);
  } else {
    outcome = Outcome::Deadlock;
    deadlockedGroup = resident.group;
  }
  // Doubling keeps the polls linear in the number of work-groups that must be resident.
  if (polls > started - finished + usualPolls) {
    toStart = started - finished;
    polls = 0;
  }
}

Error Residents::takeError(StringRef kernel) const {
  switch (outcome) {
  case Outcome::Deadlock:
    return usageError(
        formatv("deadlock in '{0}': each thread of block [{1:$[,]}] that has not exited "
                "waits for another one, at a barrier or a warp operation",
                kernel, make_range(deadlockedGroup.begin(), deadlockedGroup.end())));
  case Outcome::TooManyGroups:
    return usageError(formatv("'{0}' waits for a grid of {1} blocks, but only {2} can be resident",
                              kernel, groups, limit));
  case Outcome::Abandoned:
    return usageError("the kernel has faulted");
  default:
    return Error::success();
  }
}

void Residents::work(FaultCatcher *faults) {
  std::unique_lock lock(mutex);
  while (outcome == Outcome::Running) {
    Resident *resident = next();
    const bool mayBeInTheWay = !resident || polls >= usualPolls;
    lock.unlock();
    // The thread that has something to do may be waiting for this one's core.
    if (mayBeInTheWay)
      std::this_thread::yield();
    bool hasReturned = false;
    const auto takeTurn = [&] {
      resident->suspension.reset();
      current = resident;
      resident->fiber->resume();
      hasReturned = true;
    };
    if (resident)
      faults ? faults->run(takeTurn) : takeTurn();
    lock.lock();
    if (hasReturned)
      endTurn(*resident);
    else if (resident)
      outcome = Outcome::Abandoned;
  }
}

} // namespace lanewise
