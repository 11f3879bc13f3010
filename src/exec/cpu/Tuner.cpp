#include "exec/cpu/Tuner.h"

#include "compiler/Cache.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Tuning may take this share of the time that the kernel has run. Code that was quick to compile
/// is nearly always beaten, so its first challenger may cost more.
constexpr double tuningShare = 0.2, firstTuningShare = 0.5;
constexpr size_t mostDuels = 14;
/// Saving takes a fraction of a millisecond, so less progress than this is not saved.
constexpr double worthSaving = 4e-3;

enum SavedField : uint8_t { Champion, Tried, Stable, Settled, Ran, Tuning };

} // namespace

Tuner::Tuner(const cpu::KernelTraits &traits, const LaunchFacts &facts, const cpu::Plan &first)
    : traits(traits), outline(facts.outline), best(first) {
  tried = {best};
  const size_t parameters = facts.values.size() - Size3().size();
  for (auto [index, value] : enumerate(facts.values))
    stable.push_back((index < parameters ? traits.usedIntegers & cpu::parameterBit(index)
                                         : traits.usesGlobalSize)
                         ? std::optional(value)
                         : std::nullopt);
}

void Tuner::restore(ArrayRef<std::string> saved) {
  best = fromField<cpu::Plan>(saved[Champion]);
  tried = fromField<std::vector<cpu::Plan>>(saved[Tried]);
  stable = fromField<cpu::KnownValues>(saved[Stable]);
  settled = fromField<bool>(saved[Settled]);
  savedSeconds = ranSeconds = fromField<double>(saved[Ran]);
  tuningSeconds = fromField<double>(saved[Tuning]);
}

std::vector<std::string> Tuner::save() const {
  return {toField(best),    toField(tried),      toField(stable),
          toField(settled), toField(ranSeconds), toField(tuningSeconds)};
}

bool Tuner::takeNews() {
  if (!hasNews && (settled || ranSeconds - savedSeconds < std::max(worthSaving, savedSeconds / 4)))
    return false;
  savedSeconds = ranSeconds;
  hasNews = false;
  return true;
}

void Tuner::noteValues(ArrayRef<uint64_t> values) {
  for (auto [known, value] : zip_equal(stable, values))
    if (known && *known != value) {
      known.reset();
      hasNews |= best.fixesValues;
    }
}

void Tuner::challengeIfRepaid(double compileSeconds, double comingSeconds) {
  const double share = tried.size() == 1 && !best.isThorough ? firstTuningShare : tuningShare;
  if (settled || duel || tuningSeconds + compileSeconds > share * (ranSeconds + comingSeconds))
    return;
  const bool hasValues = any_of(stable, [](auto value) { return value.has_value(); });
  for (cpu::Plan plan : cpu::alternativesTo(best, traits, outline)) {
    plan.fixesValues &= hasValues;
    if (tried.size() <= mostDuels && !is_contained(tried, plan)) {
      rival = plan;
      duel.emplace();
      return;
    }
  }
  settle();
}

std::optional<std::string> Tuner::record(uint64_t items, double seconds, uint64_t launchItems) {
  ranSeconds += seconds;
  if (duel && duel->isChallengersTurn()) {
    tuningSeconds += std::max(0.0, seconds - 2 * secondsForItem() * double(items));
  } else {
    const double kept = 1 - double(items) / double(launchItems);
    recentItems = kept * recentItems + double(items);
    recentSeconds = kept * recentSeconds + seconds;
  }
  const Duel::Verdict verdict = duel ? duel->record(items, seconds) : Duel::Verdict::Open;
  if (!duel || verdict == Duel::Verdict::Open)
    return std::nullopt;
  const bool wins = verdict == Duel::Verdict::Challenger;
  std::string outcome = formatv("{0} at {1:f2} times the time: {2}", wins ? "takes" : "drops",
                                duel->ratio(), describe(rival));
  if (wins)
    best = rival;
  endDuel();
  return outcome;
}

void Tuner::endDuel() {
  tried.push_back(rival);
  duel.reset();
  hasNews = true;
}

void Tuner::settle() {
  duel.reset();
  hasNews |= !std::exchange(settled, true);
}

} // namespace lanewise
