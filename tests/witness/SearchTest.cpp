// Every witness of a search is run, and the sanitizer must then find the same bug.
#include "witness/Search.h"

#include "analysis/Uniformity.h"
#include "compiler/Load.h"
#include "exec/interp/Interpreter.h"
#include "random/Cases.h"
#include "random/RaceKernels.h"
#include "random/TemporaryWatch.h"
#include "source-model/SourceMap.h"
#include "witness/SloppyKernels.h"

#include <gtest/gtest.h>
#include <llvm/Support/FormatVariadic.h>

#include <set>

using namespace llvm;
using namespace lanewise;
using namespace lanewise::test;

namespace {

/// A finding's rule and lines, and the launch that is said to show it.
struct Claim {
  std::string rule;
  std::set<unsigned> lines;
  witness::Trial trial;
  /// The values that the trial chose, by the positions of their arguments.
  std::map<unsigned, uint32_t> arguments = {};
};

/// The line in the kernel itself, also for an operation inside one of CUDA's headers.
unsigned lineOf(const Instruction *instruction) {
  const DILocation *at = instruction->getDebugLoc();
  while (at->getInlinedAt())
    at = at->getInlinedAt();
  return at->getLine();
}

/// Prepares the kernel as `check` does, which leaves it unfit to run.
std::vector<Claim> claimsAbout(Function &kernel, const KnownLaunch &launch) {
  cantFail(source_model::SourceMap::ofSource(*kernel.getParent(), &kernel,
                                             source_model::SourceMap::Constants::Fold));
  const ControlDependence control(kernel, /*excusesReturns=*/false);
  const Uniformity uniformity(kernel, {.assumesNoRaces = true, .assumesUsualLaunch = true});
  witness::Search search(kernel, launch, control, [&](const BasicBlock &block) {
    return uniformity.branchScope(block) >= Scope::WorkGroup;
  });
  std::vector<Claim> claims;
  const auto add = [&](const char *rule, const std::set<unsigned> &lines, const auto &found) {
    Claim &claim = claims.emplace_back(Claim{rule, lines, found.outcome->trial});
    for (const witness::Input &input : found.outcome->inputs)
      if (!input.load)
        claim.arguments[cast<Argument>(input.holder)->getArgNo()] = input.value;
  };
  for (const auto &race : search.races())
    add("race", {lineOf(race.bug->first.instruction), lineOf(race.bug->second.instruction)}, race);
  for (const auto &overrun : search.overruns())
    add("out-of-bounds", {lineOf(overrun.bug->access.instruction)}, overrun);
  for (const auto &wrong : search.wrongMasks())
    add("wrong-mask", {lineOf(wrong.bug->instruction)}, wrong);
  return claims;
}

std::set<unsigned> linesOf(const Diagnostic &finding) {
  std::set lines{finding.location.line};
  if (finding.rule.ends_with("race"))
    lines.insert(finding.notes.front().location.line);
  return lines;
}

/// The sanitizer keeps few accesses for a word, so of a race it may name only another pair of
/// lines.
bool confirms(ArrayRef<check::Finding> findings, const Claim &claim) {
  return any_of(findings, [&](const Diagnostic &finding) {
    return finding.rule.ends_with(claim.rule) &&
           (claim.rule == "race" || linesOf(finding) == claim.lines);
  });
}

bool hasRace(ArrayRef<Diagnostic> races, const Claim &claim) {
  return is_contained(map_range(races, linesOf), claim.lines);
}

std::string describe(const Claim &claim) {
  std::string text =
      formatv("unconfirmed {0} on lines {1}, in {2} groups of {3}", claim.rule,
              iterator_range(claim.lines), claim.trial.groups[0], claim.trial.local[0]);
  for (const auto &[position, value] : claim.arguments)
    text += formatv(", argument {0} = {1}", position, value);
  return text + "\n";
}

Error launchSloppy(Expected<std::unique_ptr<Executable>> executable, const Claim &claim,
                   float flag) {
  if (!executable)
    return executable.takeError();
  struct alignas(bufferAlignment) Buffers {
    std::array<float, sloppyWords> g{}, data{}, out{};
  } buffers;
  std::iota(buffers.data.begin(), buffers.data.end(), flag);
  std::map<unsigned, uint32_t> scalars = claim.arguments;
  const auto bytesOf = [](auto &value) {
    return LaunchArgument{{reinterpret_cast<std::byte *>(&value), sizeof value}};
  };
  const uint64_t local = claim.trial.local[0];
  return (*executable)
      ->launch({1, {claim.trial.groups[0] * local, 1, 1}, claim.trial.local},
               {bytesOf(buffers.g), bytesOf(buffers.data), bytesOf(buffers.out),
                bytesOf(scalars[3]), bytesOf(scalars[4])})
      .takeError();
}

/// The interpreter names every pair of racing lines, but stops at any other bug.
bool isConfirmed(const Function &kernel, const Claim &claim, float flag) {
  std::vector<Diagnostic> races;
  if (claim.rule == "race" &&
      !errorToBool(launchSloppy(interpret(kernel, {.subgroupSize = warpSize, .races = &races}),
                                claim, flag)) &&
      !hasRace(races, claim))
    return false;
  const TemporaryWatch watch(probe::Tool::Sanitizer, warpSize);
  // A launch may fail once it has had a finding.
  inChildProcess([&] { return toString(launchSloppy(watch.load(kernel, 1, true), claim, flag)); });
  return confirms(watch.findings({"all=error"}), claim);
}

TEST(Search, TheSanitizerConfirmsEveryWitness) {
  std::map<std::string, int> counts;
  forEachSeed(16, [&](uint64_t seed) {
    const std::string source = sloppyKernel(seed);
    const auto load = [&] { return cantFail(loadText(source, {"sloppy.cu"}, Form::KernelIR)); };
    KnownLaunch launch;
    if (seed % 2 == 0)
      launch = {{3, 1, 1}, {seed % 4 == 0 ? 32 : 64, 1, 1}};
    const SourceModule searched = load(), launched = load();
    std::string failure;
    for (const Claim &claim : claimsAbout(*kernelsOf(*searched.module).front(), launch)) {
      ++counts[claim.rule];
      const Function &kernel = *kernelsOf(*launched.module).front();
      if (!isConfirmed(kernel, claim, 1) && !isConfirmed(kernel, claim, 0))
        failure += describe(claim);
    }
    return failure.empty() ? "" : failure + source;
  });
  for (const auto &[rule, count] : counts)
    RecordProperty(rule, count);
  EXPECT_EQ(counts.size(), 3U);
}

/// These kernels also order their accesses by fences, atomics and locks.
TEST(Search, FindsOnlyRacesThatTheInterpreterFinds) {
  int found = 0;
  forEachSeed(80, [&](uint64_t seed) {
    const RaceKernel each(seed);
    KnownLaunch launch;
    for (const unsigned axis : seq(3)) {
      launch.local[axis] = (*each.range.local)[axis];
      launch.groups[axis] = each.range.global[axis] / (*each.range.local)[axis];
    }
    std::vector<Claim> claims;
    std::string failure = each.withKernel([&](Function &kernel) {
      setRequiredSubgroupSize(kernel, each.subgroupSize);
      claims = claimsAbout(kernel, launch);
      return "";
    });
    std::vector<Diagnostic> races;
    if (!claims.empty())
      failure += each.withKernel([&](Function &kernel) {
        return toString(
            each.launch(interpret(kernel, {.subgroupSize = each.subgroupSize, .races = &races})));
      });
    found += int(claims.size());
    for (const Claim &claim : claims)
      if (claim.rule != "race" || !hasRace(races, claim))
        failure += describe(claim);
    return failure.empty() ? "" : failure + each.describe();
  });
  RecordProperty("races", found);
  EXPECT_GT(found, 0);
}

} // namespace
