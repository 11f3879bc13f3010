#include "exec/cpu/Duel.h"

#include <gtest/gtest.h>
#include <llvm/ADT/STLFunctionalExtras.h>

using namespace lanewise;

namespace {

struct Outcome {
  Duel::Verdict verdict = Duel::Verdict::Open;
  unsigned turns = 0;
};

/// `seconds` gives the time of a turn from its number and from whether it is the challenger's.
Outcome hold(llvm::function_ref<double(unsigned, bool)> seconds) {
  Duel duel;
  Outcome outcome;
  while (outcome.verdict == Duel::Verdict::Open && outcome.turns < 10'000)
    outcome.verdict = duel.record(1, seconds(outcome.turns++, duel.isChallengersTurn()));
  return outcome;
}

Outcome holdAt(double champion, double challenger) {
  return hold([&](unsigned, bool isChallenger) { return isChallenger ? challenger : champion; });
}

TEST(Duel, TheFasterSideWins) {
  EXPECT_EQ(holdAt(1e-3, 0.9e-3).verdict, Duel::Verdict::Challenger);
  EXPECT_EQ(holdAt(1e-3, 1.05e-3).verdict, Duel::Verdict::Champion);
  EXPECT_EQ(holdAt(1e-6, 0.5e-6).verdict, Duel::Verdict::Challenger);
}

TEST(Duel, ATieKeepsTheChampion) {
  EXPECT_EQ(holdAt(1e-3, 0.99e-3).verdict, Duel::Verdict::Champion);
}

TEST(Duel, AVerySlowChallengerGetsOneTurn) { EXPECT_EQ(holdAt(1e-3, 8e-3).turns, 2U); }

TEST(Duel, OneDisturbedTurnDecidesNothing) {
  for (unsigned disturbed = 0; disturbed < 6; ++disturbed)
    EXPECT_EQ(hold([&](unsigned turn, bool isChallenger) {
                return (isChallenger ? 0.7e-3 : 1e-3) + (turn == disturbed ? 3e-3 : 0);
              }).verdict,
              Duel::Verdict::Challenger)
        << disturbed;
}

TEST(Duel, PiecesThatShrinkFavourNeitherSide) {
  EXPECT_EQ(hold([](unsigned turn, bool) { return 1e-3 * (1 - 0.02 * turn); }).verdict,
            Duel::Verdict::Champion);
}

} // namespace
