// Runs the work-groups of a launch that may wait for each other.
//
// Each work-group that has started and not finished is *resident*, on a fiber of its own. They
// start in order, and at first only as many as there are threads. More start when the resident ones
// all wait at the grid's barrier, or have polled for a while with none of them finishing.
#pragma once

#include "abi/CpuLaunch.h"
#include "runtime/FaultCatcher.h"
#include "runtime/Fiber.h"

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/Error.h>

#include <deque>
#include <mutex>

namespace lanewise {

/// What `cpu::suspendSymbol` stands for.
void suspendWorkGroup(uint32_t reason);

class Residents {
public:
  /// Runs the work-group with that id, in that scratch memory.
  using GroupRunner = llvm::function_ref<void(const Size3 &, void *)>;

  /// Memory suffices for `affordable` work-groups at once.
  Residents(const Size3 &first, const Size3 &counts, uint64_t affordable, uint64_t scratchBytes,
            GroupRunner runGroup)
      : first(first), counts(counts), groups(volume(counts)),
        limit(std::min(affordable, cpu::mostResidentGroups)), scratchBytes(scratchBytes),
        runGroup(runGroup) {}
  ~Residents();

  /// Takes turns at work-groups until the launch has ended. Any number of threads may call it. With
  /// `faults`, a fault ends the launch.
  void work(FaultCatcher *faults);

  /// Why the launch failed, once every call of `work` has returned.
  llvm::Error takeError(llvm::StringRef kernel) const;

private:
  enum class Outcome : uint8_t { Running, Finished, Abandoned, Deadlock, TooManyGroups };
  struct Resident {
    std::unique_ptr<Fiber> fiber;
    Size3 group = {};
    /// Why its last turn ended. Empty if it has finished.
    std::optional<cpu::Suspension> suspension = std::nullopt;
  };
  friend void suspendWorkGroup(uint32_t reason);
  static thread_local Resident *current;

  Resident *next();
  Resident *start();
  void endTurn(Resident &resident);

  const Size3 first, counts;
  const uint64_t groups;
  uint64_t limit;
  const uint64_t scratchBytes;
  const GroupRunner runGroup;

  std::mutex mutex;
  Outcome outcome = Outcome::Running;
  Size3 deadlockedGroup = {};
  std::deque<Resident> all;
  std::deque<Resident *> ready, atBarrier, unused;
  uint64_t started = 0, finished = 0;
  /// The turns that ended in polling since one ended otherwise.
  uint64_t polls = 0;
  /// How many work-groups are to start before those that are ready go on.
  uint64_t toStart = 0;
};

} // namespace lanewise
