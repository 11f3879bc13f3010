// Sums the counts of a profile, and puts them into words.
#include "report/Profile.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <cmath>

using namespace llvm;

namespace lanewise::report {
namespace {

/// Returns the mean with one decimal, or with none if it is a whole number.
std::string meanOf(uint64_t sum, uint64_t count) {
  count = std::max<uint64_t>(count, 1);
  return sum % count == 0 ? withCommas(sum / count)
                          : formatv("{0:F1}", double(sum) / double(count)).str();
}

std::string withUnit(const std::string &number, StringRef unit) {
  return number + " " + unit.str() + (number == "1" ? "" : "s");
}

std::string transactionsPerRequest(const MemoryCounts &counts, AddressSpace space) {
  return withUnit(meanOf(counts.transactions, counts.requests),
                  space == LocalSpace ? "wavefront" : "sector");
}

std::string phraseOn(const MemoryCounts &counts, AddressSpace space) {
  return withUnit(withCommas(counts.requests), "request") + " of " +
         transactionsPerRequest(counts, space) + (counts.requests == 1 ? "" : " each") +
         (counts.excess() == 0 ? ", the fewest possible"
                               : ", where " + meanOf(counts.fewest, counts.requests) + " would do");
}

std::string subjectOf(const ProfiledAccess &access) {
  return wordFor(access.kind).str() + (access.name.empty() ? "" : " ") + access.name + ": ";
}

} // namespace

LaneCounts &LaneCounts::operator+=(const LaneCounts &other) {
  executions += other.executions;
  active += other.active;
  all += other.all;
  return *this;
}

BranchCounts &BranchCounts::operator+=(const BranchCounts &other) {
  executions += other.executions;
  divergent += other.divergent;
  return *this;
}

MemoryCounts &MemoryCounts::operator+=(const MemoryCounts &other) {
  requests += other.requests;
  transactions += other.transactions;
  fewest += other.fewest;
  return *this;
}

double ProfiledLine::waste() const {
  double sum = 0;
  for (const Waste &each : wastes)
    sum += each.amount;
  return sum;
}

BranchCounts ProfiledLine::allBranches() const {
  BranchCounts sum;
  for (const BranchCounts &counts : make_second_range(branches))
    sum += counts;
  return sum;
}

double Profile::waste() const {
  double sum = 0;
  for (const RankedLine ranked : ranking)
    sum += lineAt(ranked).waste();
  return sum;
}

ArrayRef<RankedLine> Profile::worstLines() const {
  constexpr size_t mostLines = 10;
  constexpr double leastShareOfWorst = 0.01;
  return ArrayRef(ranking).take_front(mostLines).take_while([&](RankedLine ranked) {
    return lineAt(ranked).waste() >= leastShareOfWorst * lineAt(ranking.front()).waste();
  });
}

StringRef wordFor(Waste::Kind kind) {
  return std::array{"idle-lanes", "sectors", "wavefronts"}[kind];
}

StringRef wordFor(AddressSpace space) {
  return std::array{"private", "global", "constant", "local", "generic"}[space];
}

std::string withCommas(uint64_t number) { return formatv("{0:N}", number); }

std::string percentOf(double share) {
  if (share > 0 && share < 0.005)
    return "<1%";
  return itostr(std::min<int64_t>(std::lround(share * 100), share < 1 ? 99 : 100)) + "%";
}

std::string noteOn(const ProfiledAccess &access) {
  return subjectOf(access) + transactionsPerRequest(access.counts, access.space);
}

std::string noteOn(const BranchCounts &branches) {
  return "diverged " + percentOf(double(branches.divergent) / double(branches.executions));
}

std::string sentenceOn(const LaneCounts &lanes) {
  return meanOf(lanes.active, lanes.executions) + " of " + meanOf(lanes.all, lanes.executions) +
         " lanes active in " + withUnit(withCommas(lanes.executions), "execution");
}

std::string sentenceOn(const BranchCounts &branches) {
  return withCommas(branches.divergent) + " of " +
         withUnit(withCommas(branches.executions), "execution") + " diverged";
}

std::string sentenceOn(const ProfiledAccess &access) {
  return subjectOf(access) + phraseOn(access.counts, access.space);
}

std::string sentenceOn(const ProfiledLine &line, const Waste &waste) {
  return (waste.access ? sentenceOn(line.accesses[*waste.access]) : sentenceOn(line.lanes)) +
         (waste.reason.empty() ? "" : "; " + waste.reason);
}

StringRef headlineOf(const Profile &profile) {
  if (profile.kernels.empty())
    return "No kernel was launched";
  return profile.ranking.empty() ? "No line wastes lanes, sectors or wavefronts"
                                 : "The lines that waste most";
}

std::vector<std::pair<StringRef, std::string>> summaryOf(const KernelProfile &kernel) {
  LaneCounts lanes;
  BranchCounts branches;
  std::map<AddressSpace, MemoryCounts> spaces;
  for (const ProfiledLine &line : make_second_range(kernel.lines)) {
    lanes += line.lanes;
    branches += line.allBranches();
    for (const ProfiledAccess &access : line.accesses)
      spaces[access.space] += access.counts;
  }
  std::vector<std::pair<StringRef, std::string>> topics{
      {"launches", withCommas(kernel.launches)},
      {"lanes", kernel.lines.empty() ? "not counted, because the kernel has no line tables"
                                     : percentOf(lanes.share()) + " active"}};
  if (branches.executions != 0)
    topics.emplace_back("branches", sentenceOn(branches));
  for (const auto &[space, counts] : spaces)
    topics.emplace_back(wordFor(space), phraseOn(counts, space));
  return topics;
}

} // namespace lanewise::report
