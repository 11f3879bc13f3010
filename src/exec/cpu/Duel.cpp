#include "exec/cpu/Duel.h"

#include <llvm/ADT/STLExtras.h>

using namespace llvm;

namespace lanewise {
namespace {

/// A round ends once one side has run for this long, so that the clock's steps do not matter.
constexpr double roundSeconds = 0.25e-3;
constexpr size_t mostRounds = 7;
/// After the last round, the challenger must be ahead by this much.
constexpr double narrowWin = 0.96;
/// A duel ends early if all rounds agree on a clear result.
constexpr double clearWin = 0.8, clearLoss = 1.1, rout = 2.5;
/// Noise is small beside this much time, so one round of it counts as three.
constexpr double longSeconds = 20e-3;

} // namespace

// The order ABBA BAAB ... (Thue and Morse) is fair even if the pieces steadily grow or alternate.
bool Duel::isChallengersTurn() const { return popcount(turns) % 2 != 0; }

Duel::Verdict Duel::record(uint64_t items, double seconds) {
  Tally &own = tallies[isChallengersTurn()];
  own.items += double(items);
  own.seconds += seconds;
  const auto [champion, challenger] = tallies;
  if (++turns % 2 != 0 || std::max(champion.seconds, challenger.seconds) < roundSeconds)
    return Verdict::Open;
  const double latest = challenger.seconds * champion.items / (champion.seconds * challenger.items);
  ratios.insert(upper_bound(ratios, latest), latest);
  championSeconds += champion.seconds;
  tallies = {};

  const bool isSure = ratios.size() >= 3 || championSeconds > longSeconds;
  // The first round also pays for cold caches, so a short one decides nothing.
  if (ratios.front() > (isSure ? clearLoss : rout) &&
      (isSure || ratios.size() >= 2 || challenger.seconds > longSeconds / 4))
    return Verdict::Champion;
  if (isSure && ratios.back() < clearWin)
    return Verdict::Challenger;
  if (ratios.size() < mostRounds)
    return Verdict::Open;
  return ratio() < narrowWin ? Verdict::Challenger : Verdict::Champion;
}

double Duel::ratio() const { return ratios[ratios.size() / 2]; }

} // namespace lanewise
