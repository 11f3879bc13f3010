#include "report/ProfileBuilder.h"

#include "ir/Symbols.h"
#include "report/ProfileCauses.h"
#include "source-model/Names.h"

using namespace llvm;
using namespace lanewise::source_model;

namespace lanewise::report {
namespace {

LineFact::Kind kindOf(const CountedAccess &access) {
  return std::array{LineFact::Load, LineFact::Store, LineFact::Atomic}[access.kind];
}

/// Returns the line's entry for the access, which is added if it is new.
unsigned indexOf(const CountedAccess &access, ProfiledLine &line) {
  const ProfiledAccess wanted{kindOf(access), access.space, sourceNameOf(access.name)};
  for (const auto [index, known] : enumerate(line.accesses))
    if (known.kind == wanted.kind && known.space == wanted.space && known.name == wanted.name)
      return index;
  line.accesses.push_back(wanted);
  return line.accesses.size() - 1;
}

void findWastes(ProfiledLine &line, unsigned subgroupSize) {
  if (line.lanes.active < line.lanes.all)
    line.wastes.push_back(
        {Waste::IdleLanes, double(line.lanes.all - line.lanes.active) / subgroupSize});
  for (const auto [index, access] : enumerate(line.accesses))
    if (access.counts.excess() != 0)
      line.wastes.push_back({access.space == LocalSpace ? Waste::Wavefronts : Waste::Sectors,
                             double(access.counts.excess()), index});
  std::ranges::sort(line.wastes, {},
                    [](const Waste &waste) { return std::pair(-waste.amount, waste.access); });
}

/// Adds an excerpt for each line that ran and lies in none, as when the source cannot be read.
void coverLines(KernelProfile &kernel) {
  for (const SourceLine place : make_first_range(kernel.lines)) {
    const auto reaches = [&](const Excerpt &excerpt) {
      return excerpt.first.file == place.file && excerpt.first.line <= place.line &&
             place.line <= excerpt.lastLine;
    };
    if (none_of(kernel.excerpts, reaches))
      kernel.excerpts.push_back({place, place.line});
  }
  std::ranges::sort(kernel.excerpts, {}, [&](const Excerpt &excerpt) {
    return std::pair(excerpt.first.file == kernel.place.file, excerpt.first);
  });
}

class ProfileBuilder {
public:
  void add(CountedKernel &counted) {
    const std::string name = printable(kernelNameOf(counted.kernel->getName()));
    const SourceLine place = sources.sourceLineOf(*counted.kernel);
    const auto [entry, isNew] = indices.try_emplace({name, place}, result.kernels.size());
    if (isNew) {
      result.kernels.push_back({name, place, 0, counted.subgroupSize});
      origins.emplace_back();
    }
    KernelProfile &kernel = result.kernels[entry->second];
    Origins &origin = origins[entry->second];
    const size_t knownLines = kernel.lines.size();
    addCounts(counted, kernel, origin.columns);
    // Copies differ only if they were built with other macros, so most need no analysis.
    if (isNew || kernel.lines.size() != knownLines)
      origin.copies.push_back(&counted);
  }

  Expected<Profile> finish() {
    for (auto [kernel, origin] : zip_equal(result.kernels, origins)) {
      for (ProfiledLine &line : make_second_range(kernel.lines))
        findWastes(line, kernel.subgroupSize);
      for (CountedKernel *copy : origin.copies)
        if (Error error = addCauses(*copy, origin.columns, sources, kernel))
          return error;
      coverLines(kernel);
    }
    rankLines();
    result.files = std::move(sources.files);
    return std::move(result);
  }

private:
  /// What a kernel's counts were summed from.
  struct Origins {
    std::vector<CountedKernel *> copies;
    ExcessByColumn columns;
  };

  void addCounts(const CountedKernel &counted, KernelProfile &kernel, ExcessByColumn &columns) {
    kernel.launches += counted.launches;
    for (const CountedLine &part : counted.lines)
      if (part.location)
        kernel.lines[sources.sourceLineOf(*part.location)].lanes +=
            {part.executions, part.activeLanes, part.executions * counted.subgroupSize};
    for (const CountedBranch &branch : counted.branches)
      if (const DILocation *location = branch.location)
        kernel.lines[sources.sourceLineOf(*location)].branches[location->getColumn()] +=
            {branch.executions, branch.divergent};
    for (const CountedAccess &access : counted.accesses) {
      // An access without a location still counts for the kernel, on its first line.
      const DILocation *location = access.location;
      const SourceLine place = location ? sources.sourceLineOf(*location) : kernel.place;
      const MemoryCounts counts{access.requests, access.transactions, access.fewestTransactions};
      ProfiledLine &line = kernel.lines[place];
      const unsigned index = indexOf(access, line);
      line.accesses[index].counts += counts;
      columns[{place, index}][location ? location->getColumn() : 0] += counts.excess();
    }
  }

  void rankLines() {
    for (const auto [index, kernel] : enumerate(result.kernels))
      for (const auto &[place, line] : kernel.lines)
        if (!line.wastes.empty())
          result.ranking.push_back({unsigned(index), place});
    std::ranges::sort(result.ranking, {}, [&](RankedLine ranked) {
      return std::tuple(-result.lineAt(ranked).waste(), ranked.kernel, ranked.place);
    });
    for (const auto [index, ranked] : enumerate(result.ranking))
      result.kernels[ranked.kernel].lines[ranked.place].rank = index + 1;
  }

  Sources sources{MemoryBufferRef("", "<unknown>")};
  Profile result;
  /// These parallel `result.kernels`.
  std::vector<Origins> origins;
  std::map<std::pair<std::string, SourceLine>, size_t> indices;
};

} // namespace

Expected<Profile> buildProfile(MutableArrayRef<CountedKernel> kernels) {
  ProfileBuilder builder;
  for (CountedKernel &kernel : kernels)
    builder.add(kernel);
  return builder.finish();
}

} // namespace lanewise::report
