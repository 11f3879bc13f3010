#include "report/ProfileCauses.h"

#include "report/Builder.h"
#include "report/MaskingBranches.h"
#include "source-model/Names.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;
using namespace lanewise::source_model;

namespace lanewise::report {
namespace {

class CauseFinder {
public:
  CauseFinder(const CountedKernel &copy, const FunctionReport &verdicts, Sources &sources,
              KernelProfile &kernel)
      : copy(copy), verdicts(verdicts), sources(sources), kernel(kernel),
        masks(*copy.kernel, sources) {}

  /// Of the branches that control the line, this blames the one that diverged most often.
  void explainIdleLanes(SourceLine place, Waste &waste) {
    std::optional<MaskingBranch> blamed;
    uint64_t most = 0;
    for (const MaskingBranch &branch : masks.of(place))
      if (const uint64_t count = divergenceAt(*branch.location); count > most) {
        blamed = branch;
        most = count;
      }
    if (!blamed) {
      waste.reason = reasonForPartialSubgroups();
      return;
    }
    const SourceLine at = sources.sourceLineOf(*blamed->location);
    const std::string line = "line " + utostr(at.line) +
                             (at.file == place.file ? "" : " of " + sources.files[at.file].path);
    waste.reason = blamed->exitsLoop ? "the others have left the loop on " + line
                                     : "the branch on " + line + " masks the others";
    waste.why = explainBranch(at, blamed->location->getColumn());
  }

  std::optional<unsigned> explainBranch(SourceLine place, unsigned column) {
    const LineFact *fact = factAt(place, column, LineFact::Branch, "");
    return fact ? copyChain(fact->why) : std::nullopt;
  }

  void explainAccess(SourceLine place, unsigned column, const ProfiledAccess &access,
                     Waste &waste) {
    if (const LineFact *fact = factAt(place, column, access.kind, access.name)) {
      waste.reason = "the address " + howItVaries(fact->verdict);
      // The analysis's cost is for a request that is aligned and has all lanes.
      if (fact->cost && fact->cost->transactions <= fact->cost->fewest)
        waste.reason += ", but requests are misaligned or have idle lanes";
      waste.why = copyChain(fact->why);
    }
  }

private:
  uint64_t divergenceAt(const DILocation &location) {
    const auto line = kernel.lines.find(sources.sourceLineOf(location));
    if (line == kernel.lines.end())
      return 0;
    const auto branch = line->second.branches.find(location.getColumn());
    return branch == line->second.branches.end() ? 0 : branch->second.divergent;
  }

  std::string reasonForPartialSubgroups() const {
    const uint64_t items = uint64_t(copy.localSize[0]) * copy.localSize[1] * copy.localSize[2];
    if (items % copy.subgroupSize == 0)
      return "";
    return "a work-group of " + utostr(items) + " does not fill its subgroups of " +
           utostr(copy.subgroupSize);
  }

  /// Returns the fact of that kind that is not uniform and best matches the column and the name.
  /// A macro gives one column to all of its accesses, and a name may be unknown.
  const LineFact *factAt(SourceLine place, unsigned column, LineFact::Kind kind,
                         StringRef name) const {
    const auto line = verdicts.lines.find(place);
    if (line == verdicts.lines.end())
      return nullptr;
    const auto likeness = [&](const LineFact &fact) {
      return std::tuple(fact.column == column, fact.name == name, fact.pattern);
    };
    const LineFact *best = nullptr;
    for (const LineFact &fact : line->second.facts)
      if (fact.kind == kind && !fact.verdict.shape.isUniform() &&
          (!best || likeness(fact) > likeness(*best)))
        best = &fact;
    return best;
  }

  /// Copies a chain into the kernel's steps, in which chains still share their tails.
  std::optional<unsigned> copyChain(std::optional<unsigned> first) {
    SmallVector<unsigned> missing;
    for (auto step = first; step && !copied.contains(*step); step = verdicts.steps[*step].next)
      missing.push_back(*step);
    for (const unsigned index : reverse(missing)) {
      copied[index] = kernel.steps.size();
      ExplanationStep &step = kernel.steps.emplace_back(verdicts.steps[index]);
      if (step.next)
        step.next = copied.at(*step.next);
    }
    return first ? std::optional(copied.at(*first)) : std::nullopt;
  }

  const CountedKernel &copy;
  const FunctionReport &verdicts;
  Sources &sources;
  KernelProfile &kernel;
  const MaskingBranches masks;
  DenseMap<unsigned, unsigned> copied;
};

} // namespace

Error addCauses(CountedKernel &copy, const ExcessByColumn &columns, Sources &sources,
                KernelProfile &kernel) {
  recoverNames(*copy.kernel->getParent(), sources);
  Expected<SourceMap> map = SourceMap::ofSource(*copy.kernel->getParent(), copy.kernel);
  if (!map)
    return map.takeError();
  const UniformityOptions options{.localSize = copy.localSize, .subgroupSize = copy.subgroupSize};
  const Uniformity uniformity(*copy.kernel, options);
  const FunctionReport verdicts = buildReport(uniformity, options, *map, sources, Selection());
  if (kernel.excerpts.empty())
    kernel.excerpts = verdicts.excerpts;

  CauseFinder finder(copy, verdicts, sources, kernel);
  for (auto &[place, line] : kernel.lines) {
    const auto branch = std::ranges::max_element(
        line.branches, {}, [](const auto &entry) { return entry.second.divergent; });
    if (!line.whyDivergent && line.allBranches().divergent != 0)
      line.whyDivergent = finder.explainBranch(place, branch->first);
    for (Waste &waste : line.wastes) {
      if (!waste.reason.empty())
        continue;
      if (!waste.access) {
        finder.explainIdleLanes(place, waste);
        continue;
      }
      const unsigned column = max_element(columns.at({place, *waste.access}), less_second())->first;
      finder.explainAccess(place, column, line.accesses[*waste.access], waste);
    }
  }
  return Error::success();
}

} // namespace lanewise::report
