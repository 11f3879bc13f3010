// Decides from timings whether a challenger is faster than the champion.
//
// The two take turns at pieces of real work, so nothing runs twice. Pieces differ and times are
// noisy, so turns are grouped into rounds, and the verdict comes from the rounds' ratios.
#pragma once

#include <llvm/ADT/SmallVector.h>

#include <array>
#include <cstdint>

namespace lanewise {

class Duel {
public:
  enum class Verdict : uint8_t { Open, Champion, Challenger };

  /// The champion has the first turn.
  bool isChallengersTurn() const;
  /// Ends the turn, in which `items` work-items took `seconds`.
  Verdict record(uint64_t items, double seconds);

  /// The median over the rounds of the challenger's time over the champion's. There must be one.
  double ratio() const;

private:
  struct Tally {
    double items = 0;
    double seconds = 0;
  };

  uint64_t turns = 0;
  /// For the current round: the champion's, and the challenger's.
  std::array<Tally, 2> tallies;
  /// In ascending order.
  llvm::SmallVector<double, 8> ratios;
  double championSeconds = 0;
};

} // namespace lanewise
