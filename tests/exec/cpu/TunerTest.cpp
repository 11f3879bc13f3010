// The search for a plan, with made-up times.
#include "exec/cpu/Tuner.h"

#include "compiler/CpuPipeline.h"
#include "exec/cpu/Slices.h"
#include "random/Cases.h"
#include "target/cpu/Machine.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace lanewise;

namespace {

class TunerTest : public testing::Test {
protected:
  void SetUp() override {
    const char *source = R"(kernel void k(global float *out, global const float *in, int n) {
      int x = get_global_id(0), y = get_global_id(1);
      for (int i = 0; i < n; i++) out[y * n + x] += in[i * n + x];
    })";
    ASSERT_EQ("", test::withOpenCLKernel(source, [&](Function &kernel) {
                const auto machine = cantFail(cpu::createMachine("x86-64-v3"));
                traits = cpu::traitsOf(
                    *kernelsOf(*cantFail(prepareForCpu(kernel, *machine))).front(), 8);
                return std::string();
              }));
    facts.outline = cpu::typicalLaunch(traits, 3, std::nullopt, /*inRuns=*/true);
    facts.values = {0, 0, 1024, 1024, 1024, 1};
    first = cpu::choosePlan(traits, facts.outline, /*isThorough=*/true).plan;
  }

  /// Runs launches, each of which takes `seconds` of its plan. Returns how many duels began.
  static unsigned launch(Tuner &tuner, unsigned count,
                         function_ref<double(const cpu::Plan &)> seconds) {
    unsigned duels = 0;
    for (; count != 0; --count) {
      const bool wasDueling = tuner.isDueling();
      tuner.challengeIfRepaid(compileSeconds, 0);
      if (tuner.isDueling() && !wasDueling) {
        tuner.charge(std::chrono::duration<double>(compileSeconds));
        ++duels;
      }
      tuner.record(1, seconds(tuner.current()), 1);
    }
    return duels;
  }

  static constexpr double compileSeconds = 0.02;
  cpu::KernelTraits traits;
  LaunchFacts facts;
  cpu::Plan first;
};

double oneMillisecond(const cpu::Plan &) { return 1e-3; }

TEST_F(TunerTest, CompilesOnlyWhatTheKernelHasRepaid) {
  Tuner tuner(traits, facts, first);
  EXPECT_EQ(launch(tuner, 99, oneMillisecond), 0U);
  EXPECT_EQ(launch(tuner, 99, oneMillisecond), 1U);
  first.isThorough = false;
  Tuner quick(traits, facts, first);
  EXPECT_EQ(launch(quick, 39, oneMillisecond), 0U);
  EXPECT_EQ(launch(quick, 39, oneMillisecond), 1U);
}

TEST_F(TunerTest, ClimbsToTheFastestPlanAndEnds) {
  ASSERT_EQ(first.lanes.rows, 4U);
  ASSERT_NE(first.chunk, 0U);
  Tuner tuner(traits, facts, first);
  const unsigned duels = launch(tuner, 5000, [](const cpu::Plan &plan) {
    return 1e-3 * (plan.lanes.rows == 2 ? 1 : 2) * (plan.chunk == 0 ? 1 : 1.5);
  });
  EXPECT_EQ(tuner.champion().lanes.rows, 2U);
  EXPECT_EQ(tuner.champion().chunk, 0U);
  EXPECT_TRUE(tuner.isSettled());
  EXPECT_LE(duels, 14U);
}

TEST_F(TunerTest, ALaterProcessGoesOnFromWhatWasSaved) {
  Tuner earlier(traits, facts, first), later(traits, facts, first);
  launch(earlier, 5000, [](const cpu::Plan &plan) { return plan.chunk == 0 ? 1e-3 : 2e-3; });
  later.restore(earlier.save());
  EXPECT_EQ(later.champion(), earlier.champion());
  EXPECT_NE(later.champion(), first);
  EXPECT_EQ(launch(later, 1000, oneMillisecond), 0U);
}

TEST_F(TunerTest, AValueThatChangesIsNeverAConstantAgain) {
  Tuner tuner(traits, facts, first);
  tuner.noteValues(facts.values);
  EXPECT_EQ(tuner.stableValues()[2], 1024U);
  tuner.noteValues({0, 0, 1000, 1024, 1024, 1});
  tuner.noteValues(facts.values);
  EXPECT_EQ(tuner.stableValues()[2], std::nullopt);
}

TEST_F(TunerTest, SlicesCoverALongLaunchExactlyOnce) {
  const cpu::Box box{{3, 1, 0}, {1003, 778, 1}};
  std::vector<unsigned> visits(volume(box.end));
  unsigned slices = 0;
  for (cpu::Box rest = box; rest.items() != 0; ++slices) {
    const cpu::Box slice = sliceOf(box, rest, {first, first, {1, 1, 1}, 2, 1e-6});
    for (const uint64_t y : seq(slice.begin[1], slice.end[1]))
      for (const uint64_t x : seq(slice.begin[0], slice.end[0]))
        ++visits[y * box.end[0] + x];
    rest = without(rest, slice);
  }
  EXPECT_GE(slices, 8U);
  EXPECT_EQ(uint64_t(count(visits, 1U)), box.items());
  EXPECT_EQ(uint64_t(count(visits, 0U)), visits.size() - box.items());
  EXPECT_EQ(sliceOf(box, box, {first, first, {1, 1, 1}, 2, 1e-9}).items(), box.items());
}

} // namespace
