#include "monitor/Monitor.h"

#include "monitor/Observer.h"
#include "monitor/Ordering.h"

using namespace llvm;

namespace lanewise::monitor {
namespace {

/// A launch has as many as it has work-groups running at once.
class ObserverPool {
public:
  explicit ObserverPool(LaunchObserver &launch) : launch(launch) {}

  GroupObserver &take() {
    const std::scoped_lock lock(mutex);
    return idle.empty() ? *all.emplace_back(launch.makeGroupObserver()) : *idle.pop_back_val();
  }

  void give(GroupObserver &observer) {
    const std::scoped_lock lock(mutex);
    idle.push_back(&observer);
  }

  void flush(bool isStuck) {
    const SmallPtrSet<const GroupObserver *, 8> done(from_range, idle);
    for (const std::unique_ptr<GroupObserver> &observer : all)
      observer->flush(isStuck && !done.contains(observer.get()));
    all.clear();
  }

private:
  LaunchObserver &launch;
  std::mutex mutex;
  std::vector<std::unique_ptr<GroupObserver>> all;
  SmallVector<GroupObserver *> idle;
};

} // namespace

Size3 LaunchDescription::groups() const {
  Size3 counts;
  for (auto [count, whole, part] : zip(counts, range.global, *range.local))
    count = divideCeil(whole, part);
  return counts;
}

uint64_t Operands::takeAlike(unsigned operand, uint64_t &lanes) const {
  if (!varies(operand))
    return std::exchange(lanes, 0);
  const uint64_t first = (*this)(operand, countr_zero(lanes));
  uint64_t alike = 0;
  for (const unsigned lane : LanesOf{lanes})
    alike |= uint64_t((*this)(operand, lane) == first) << lane;
  lanes &= ~alike;
  return alike;
}

Monitor::Time Monitor::launch(const NDRange &range, const Signature &signature,
                              ArrayRef<LaunchArgument> arguments, const Launcher &launcher,
                              function_ref<Time(const Launcher &)> run) {
  if (const std::scoped_lock lock(mutex); !journal)
    if (Error error = Journal::create(watch, kernel, plan, *range.local).moveInto(journal))
      return error;
  ++journal->counter(Launches);
  const auto start = std::chrono::steady_clock::now();
  const LaunchDescription description{plan, *journal, range, signature, arguments};
  const bool sanitizes = plan.tool == probe::Tool::Sanitizer;
  std::unique_ptr<LaunchObserver> observer =
      sanitizes ? sanitize(description) : profile(description);
  ObserverPool pool(*observer);

  const auto runGroup = [&](const Size3 &id, const cpu::LaunchState &state,
                            function_ref<void(size_t, const void *)> call) {
    // A part of a launch with partial groups has an offset of its own.
    Size3 group = id;
    for (const unsigned axis : seq(3U))
      group[axis] += (state.offset[axis] - range.offset[axis]) / (*range.local)[axis];
    GroupObserver &own = pool.take();
    own.start(group, std::to_array(state.local));
    call(arguments.size(), static_cast<probe::Channel *>(&own));
    own.finish();
    pool.give(own);
  };
  Launcher watched = launcher;
  watched.aroundGroup = runGroup;
  // An atomic and the probe after it must not be separated by another thread's.
  if (plan.handsOff)
    watched.threads = 1;
  std::optional<FaultCatcher> catcher;
  if (sanitizes && !watched.faults)
    watched.faults = &catcher.emplace();

  Time time = run(watched);
  const std::optional<Fault> fault = watched.faults ? watched.faults->fault() : std::nullopt;
  pool.flush(!time && !fault);
  observer->finish(fault);
  observer.reset();
  return time ? std::chrono::steady_clock::now() - start : std::move(time);
}

} // namespace lanewise::monitor
