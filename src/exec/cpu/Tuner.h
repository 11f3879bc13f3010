// Finds the fastest plan for one class of a kernel's launches, by hill climbing on real work.
//
// The *champion* is at first the plan of `cpu::choosePlan`. Once the kernel has run for long enough
// to repay compiling another, a *challenger* that differs in one decision duels with it. The search
// ends when the champion has beaten all of its alternatives, or after a fixed number of duels.
#pragma once

#include "exec/cpu/Duel.h"
#include "exec/cpu/LaunchFacts.h"

#include <atomic>

namespace lanewise {

class Tuner {
public:
  /// `facts` are those of the class's first launch.
  Tuner(const cpu::KernelTraits &traits, const LaunchFacts &facts, const cpu::Plan &first);
  /// Goes on from what `save` gave.
  void restore(llvm::ArrayRef<std::string> saved);
  /// What a later process needs to go on from here.
  std::vector<std::string> save() const;
  /// True once after each change that is worth saving.
  bool takeNews();

  /// Forgets each value that differs from this launch's.
  void noteValues(llvm::ArrayRef<uint64_t> values);
  const cpu::KnownValues &stableValues() const { return stable; }

  const cpu::Plan &champion() const { return best; }
  /// Outside a duel, this is the champion too.
  const cpu::Plan &challenger() const { return duel ? rival : best; }
  /// The plan whose turn it is.
  const cpu::Plan &current() const { return duel && duel->isChallengersTurn() ? rival : best; }
  bool isDueling() const { return duel.has_value(); }
  bool isSettled() const { return settled; }
  /// The champion's seconds for a work-item over about one launch, or 0 before its first turn.
  double secondsForItem() const { return recentItems == 0 ? 0 : recentSeconds / recentItems; }

  /// Starts a duel if the time that the kernel has run, with `comingSeconds` more, repays the
  /// `compileSeconds` of a challenger.
  void challengeIfRepaid(double compileSeconds, double comingSeconds);
  /// Ends a turn of `current()`. Returns a sentence about the duel if that has ended it.
  std::optional<std::string> record(uint64_t items, double seconds, uint64_t launchItems);
  /// Counts the time that a challenger took to compile.
  void charge(std::chrono::duration<double> time) { tuningSeconds += time.count(); }
  /// Ends the duel, as the challenger does not compile.
  void disqualify() { endDuel(); }
  /// Ends the search, and keeps the champion.
  void settle();

  /// Set while a launch takes turns. Others that run meanwhile get the champion, and are not timed.
  std::atomic_flag isInUse;

private:
  void endDuel();

  const cpu::KernelTraits &traits;
  const cpu::LaunchOutline outline;
  cpu::Plan best, rival;
  std::optional<Duel> duel;
  std::vector<cpu::Plan> tried;
  cpu::KnownValues stable;
  bool settled = false;
  double recentItems = 0, recentSeconds = 0;
  /// These include earlier processes. Tuning is compiling challengers, and waiting for slow ones.
  double ranSeconds = 0, tuningSeconds = 0;
  double savedSeconds = 0;
  bool hasNews = false;
};

} // namespace lanewise
