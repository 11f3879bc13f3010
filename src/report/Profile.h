// The contents of a report of `profile`. Like a `Report`, it does not point into IR, every format
// is written from it, and every string in it is printable UTF-8.
#pragma once

#include "report/Counts.h"
#include "report/Report.h"

namespace lanewise::report {

/// How many of a subgroup's lanes were at work, summed over executions.
struct LaneCounts {
  uint64_t executions = 0;
  /// The lanes that were active, and all lanes of the same subgroups.
  uint64_t active = 0, all = 0;

  LaneCounts &operator+=(const LaneCounts &other);
  /// From 0 to 1. Code that never ran has no idle lanes, so it gives 1.
  double share() const { return all == 0 ? 1 : double(active) / double(all); }
};

struct BranchCounts {
  uint64_t executions = 0, divergent = 0;

  BranchCounts &operator+=(const BranchCounts &other);
};

/// A transaction is a wavefront in local memory, and else a sector.
struct MemoryCounts {
  uint64_t requests = 0, transactions = 0, fewest = 0;

  MemoryCounts &operator+=(const MemoryCounts &other);
  uint64_t excess() const { return transactions - std::min(transactions, fewest); }
};

/// All accesses of one kind that a line makes to one buffer or variable.
struct ProfiledAccess {
  LineFact::Kind kind = LineFact::Load;
  AddressSpace space = GlobalSpace;
  std::string name;
  MemoryCounts counts = {};
};

/// One way in which a line wastes a GPU's work.
struct Waste {
  enum Kind : uint8_t { IdleLanes, Sectors, Wavefronts };
  Kind kind = IdleLanes;
  /// The sectors or wavefronts beyond the fewest, or the idle lanes in units of whole subgroups.
  double amount = 0;
  /// For sectors and wavefronts, the index in `ProfiledLine::accesses`.
  std::optional<unsigned> access = {};
  /// What the analysis blames, such as `the loop on line 13 masks the others`. It may be empty.
  std::string reason = {};
  /// The index in `KernelProfile::steps` of the first step of the chain behind that reason.
  std::optional<unsigned> why = {};
};

struct ProfiledLine {
  LaneCounts lanes;
  /// By column.
  std::map<unsigned, BranchCounts> branches;
  /// The first step of the chain behind the branch that diverged most often.
  std::optional<unsigned> whyDivergent;
  std::vector<ProfiledAccess> accesses;
  /// The largest comes first.
  std::vector<Waste> wastes;
  /// From 1, among the lines of all kernels. A line that wastes nothing has none.
  std::optional<unsigned> rank;

  double waste() const;
  BranchCounts allBranches() const;
};

struct KernelProfile {
  std::string name;
  SourceLine place;
  uint64_t launches = 0;
  unsigned subgroupSize = 0;
  std::vector<Excerpt> excerpts = {};
  /// The lines that ran.
  std::map<SourceLine, ProfiledLine> lines = {};
  std::vector<ExplanationStep> steps = {};
};

struct RankedLine {
  /// The index in `Profile::kernels`.
  unsigned kernel = 0;
  SourceLine place;
};

struct Profile : Document {
  std::vector<KernelProfile> kernels;
  /// Every line that wastes something, the worst first.
  std::vector<RankedLine> ranking;

  const ProfiledLine &lineAt(RankedLine ranked) const {
    return kernels[ranked.kernel].lines.at(ranked.place);
  }
  double waste() const;
  /// Returns the head of the ranking that is worth a reader's time.
  llvm::ArrayRef<RankedLine> worstLines() const;
};

// The words of the JSON format, which the other formats use too.
llvm::StringRef wordFor(Waste::Kind kind);
llvm::StringRef wordFor(AddressSpace space);

/// Returns `1,234,567`.
std::string withCommas(uint64_t number);
/// Returns a share as a whole percentage, which is `0%` or `100%` only if that is exact.
std::string percentOf(double share);

/// A few words, such as `load tile: 32 wavefronts`, which are the mean for a request.
std::string noteOn(const ProfiledAccess &access);
std::string noteOn(const BranchCounts &branches);

/// The counts as a sentence.
std::string sentenceOn(const LaneCounts &lanes);
std::string sentenceOn(const BranchCounts &branches);
std::string sentenceOn(const ProfiledAccess &access);
/// The counts behind the waste, followed by its reason.
std::string sentenceOn(const ProfiledLine &line, const Waste &waste);

/// Returns the heading of the ranking, or says why there is none.
llvm::StringRef headlineOf(const Profile &profile);

/// Each topic of the summary, with its counts in words.
std::vector<std::pair<llvm::StringRef, std::string>> summaryOf(const KernelProfile &kernel);

} // namespace lanewise::report
