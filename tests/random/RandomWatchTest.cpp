// The sanitizer and the profiler on random kernels, with the interpreter as the oracle.
#include "findings/Collect.h"
#include "findings/Counts.h"
#include "random/Cases.h"
#include "random/RaceKernels.h"
#include "random/TemporaryWatch.h"

#include <gtest/gtest.h>
#include <llvm/Support/FormatVariadic.h>

#include <set>

using namespace llvm;
using namespace lanewise;
using namespace lanewise::test;

namespace {

interp::Counts countsOf(const TemporaryWatch &watch) {
  interp::Counts totals;
  const auto lineOf = [&](const DILocation *at) -> interp::LineCounts & {
    return totals[{sys::path::filename(at->getFilename()).str(), at->getLine()}];
  };
  findings::KernelReader reader(watch);
  for (const monitor::JournalContents &journal : cantFail(monitor::readJournals(watch.folder))) {
    const findings::ObservedKernel kernel = cantFail(reader.read(journal));
    const report::CountedKernel counted = findings::countsOf(kernel);
    for (const report::CountedLine &line : counted.lines) {
      lineOf(line.location).executions += line.executions;
      lineOf(line.location).activeLanes += line.activeLanes;
    }
    for (const report::CountedBranch &branch : counted.branches) {
      lineOf(branch.location).branches += branch.executions;
      lineOf(branch.location).divergentBranches += branch.divergent;
    }
    for (const report::CountedAccess &access : counted.accesses) {
      interp::AccessCounts &own =
          lineOf(access.location).accesses[{interp::AccessKind(access.kind), access.space}];
      own.requests += access.requests;
      (access.space == LocalSpace ? own.wavefronts : own.sectors) += access.transactions;
    }
  }
  return totals;
}

std::string textOf(const Diagnostic &finding) {
  const unsigned own = finding.location.line,
                 other = finding.notes.empty() ? own : finding.notes.front().location.line;
  return formatv("{0} on lines {1} and {2}", finding.rule.ends_with("race") ? "race" : finding.rule,
                 std::min(own, other), std::max(own, other));
}

std::string textOf(const interp::Counts &counts) {
  std::string text;
  for (const auto &[place, line] : counts) {
    text += formatv("line {0}: {1} runs, {2} lanes, {3} of {4} branches split", place.second,
                    line.executions, line.activeLanes, line.divergentBranches, line.branches);
    for (const auto &[key, access] : line.accesses)
      text += formatv("; kind {0} in space {1}: {2} requests, {3} sectors, {4} wavefronts",
                      unsigned(key.first), unsigned(key.second), access.requests, access.sectors,
                      access.wavefronts);
    text += '\n';
  }
  return text;
}

std::set<std::string> textsOf(const auto &findings) {
  std::set<std::string> texts;
  for (const Diagnostic &finding : findings)
    texts.insert(textOf(finding));
  return texts;
}

/// The sanitizer keeps few accesses for a word, so one race there may hide another. It must give
/// the same verdict for `data-race`, and only pairs of lines that the interpreter has too.
TEST(RandomWatch, FindsTheRacesThatTheInterpreterFinds) {
  unsigned racy = 0, identical = 0;
  forEachSeed(80, [&](uint64_t seed) {
    const RaceKernel each(seed);
    const TemporaryWatch watch(probe::Tool::Sanitizer, each.subgroupSize);
    std::vector<Diagnostic> races;
    std::string failure = each.withKernel([&](Function &kernel) {
      return toString(each.launch(
                 interpret(kernel, {.subgroupSize = each.subgroupSize, .races = &races}))) +
             inChildProcess([&] {
               return toString(each.launch(watch.load(kernel, 1 + seed / 2 % 2, seed % 5 != 0)));
             });
    });
    const std::vector found = watch.findings({"all=error"});
    const std::set expected = textsOf(races), actual = textsOf(found);
    const auto hasDataRace = [](const auto &findings) {
      return any_of(findings, [](const Diagnostic &race) { return race.rule == "data-race"; });
    };
    racy += !expected.empty();
    identical += !expected.empty() && expected == actual;
    if (expected.empty() != actual.empty() || hasDataRace(races) != hasDataRace(found) ||
        !std::ranges::includes(expected, actual))
      failure += "interpreter: " + join(expected, ", ") + "\nsanitizer: " + join(actual, ", ");
    return failure.empty() ? "" : failure + "\n" + each.describe();
  });
  RecordProperty("racy", int(racy));
  RecordProperty("identical", int(identical));
  EXPECT_GT(racy, 0U);
}

/// These kernels have every kind of value, control flow and memory, and no bug.
TEST(RandomWatch, SanitizerChangesNoResultAndInventsNoFinding) {
  forEachSeed(40, [](uint64_t seed) {
    KernelCase each(seed);
    const unsigned width = each.random.pick({4, 8, 16, 32});
    return each.reducedFailure([&](Function &kernel) {
      std::vector<Diagnostic> races;
      Expected<Output> expected =
          interpretTrial(kernel, each.trial, {.subgroupSize = width, .races = &races});
      if (!expected)
        return "invalid: " + toString(expected.takeError());
      const TemporaryWatch watch(probe::Tool::Sanitizer, width);
      std::string failure = inChildProcess([&] {
        return checkOutput(*expected, runTrial(watch.load(kernel, 1, seed % 2 == 0), each.trial));
      });
      for (const check::Finding &finding : watch.findings({}))
        if (!textsOf(races).contains(textOf(finding)))
          failure += formatv("{0}: {1}, {2}\n", finding.rule, finding.text, textOf(finding));
      return failure.empty() ? "" : formatv("{0}\nwidth {1}", failure, width).str();
    });
  });
}

TEST(RandomWatch, ProfileHasTheCountsOfTheInterpreter) {
  forEachSeed(80, [](uint64_t seed) {
    KernelCase each(seed);
    // Each device chooses how often a work-item spins, where lanes meet in an irreducible cycle,
    // and which way a branch on a quotient by zero goes.
    if (const StringRef text = each.kernel.text;
        each.kernel.waits || text.contains("goto entry") || text.contains("bool ok ="))
      return std::string();
    const unsigned width = each.random.pick({4, 8, 16, 32});
    return each.reducedFailure([&](Function &kernel) {
      interp::Counts counts;
      Expected<Output> expected =
          interpretTrial(kernel, each.trial, {.subgroupSize = width, .counts = &counts});
      if (!expected)
        return "invalid: " + toString(expected.takeError());
      const TemporaryWatch watch(probe::Tool::Profiler, width);
      std::string failure = inChildProcess([&] {
        return checkOutput(*expected, runTrial(watch.load(kernel, 1, seed % 2 == 0), each.trial));
      });
      if (const std::string actual = textOf(countsOf(watch));
          failure.empty() && actual != textOf(counts))
        failure = "counts: the interpreter has\n" + textOf(counts) + "and the CPU has\n" + actual;
      return failure.empty() ? "" : formatv("{0}\nwidth {1}", failure, width).str();
    });
  });
}

} // namespace
