#include "check/RuleContext.h"

#include "check/DataBranches.h"
#include "source-model/Explainer.h"
#include "witness/Shapes.h"

#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace lanewise::check {

using witness::Separation;

void Absence::explain(Violation &violation) const {
  violation.cause = divergence;
  violation.isCertain = separation.isCertain;
  violation.isMild |= isDoubtful;
  // Only a warning needs a launch to show that it can happen.
  if (violation.isMild || !violation.isCertain)
    violation.witness = separation.outcome;
}

std::string arrayOf(const CallInst &descriptor) {
  const StringRef name = getUnderlyingObject(descriptor.getArgOperand(0))->getName();
  return name.empty() ? "the array of descriptors" : "'" + name.str() + "'";
}

RuleContext::RuleContext(const Function &function, KnownLaunch launch, bool isCompiled,
                         bool isLaunched, const source_model::SourceMap &map,
                         source_model::Sources &sources)
    : function(function), stage(stageOf(function)), isCompiled(isCompiled),
      isSearchable(isLaunched && hasWorkGroups(stage)),
      itemWord(source_model::itemWordOf(function)),
      groupWord(stage == Stage::TessellationControl ? "patch"
                : isCudaKernel(function)            ? "block"
                                                    : "work-group"),
      map(map), sources(sources), launch(std::move(launch)),
      excusesReturns(isLaunched && isCudaKernel(function)) {
  options.localSize = witness::localSizeOf(this->launch);
  options.assumesNoRaces = options.assumesUsualLaunch = true;
  if (isCudaKernel(function)) {
    options.subgroupSize = warpSize;
    options.assumesWholeRows = true;
  }
}

source_model::SourceLine RuleContext::lineOf(const Instruction &instruction) {
  const DILocation *location = source_model::lineOf(instruction);
  return location ? sources.sourceLineOf(*location) : sources.sourceLineOf(function);
}

const Uniformity &RuleContext::uniformity(Peers peers) {
  std::optional<Uniformity> &known = verdicts[size_t(peers)];
  options.amongQuads = peers == Peers::Primitive;
  return known ? *known : known.emplace(function, options);
}

const ControlDependence &RuleContext::control(Returns returns) {
  const bool excuses = excusesReturns && returns == Returns::Excuse;
  std::optional<ControlDependence> &known = dependences[excuses];
  return known ? *known : known.emplace(function, excuses);
}

witness::Search &RuleContext::search() {
  return trials ? *trials
                : trials.emplace(function, launch, control(), [&](const BasicBlock &block) {
                    return uniformity().branchScope(block) >= Scope::WorkGroup;
                  });
}

std::optional<DivergentBranch> RuleContext::divergenceBefore(const Instruction &instruction,
                                                             Scope scope, Peers peers,
                                                             Returns returns) {
  return control(returns).divergenceBefore(*instruction.getParent(), [&](const BasicBlock &block) {
    return uniformity(peers).branchScope(block) < scope;
  });
}

bool RuleContext::isLikelyUniform(const BasicBlock &block, Scope scope) {
  if (options.localSize || !isSearchable || !search().isPossible())
    return false;
  if (!likelyVerdicts) {
    UniformityOptions sized = options;
    sized.localSize = search().likeliestSize();
    likelyVerdicts.emplace(function, sized);
  }
  return likelyVerdicts->branchScope(block) >= scope;
}

std::optional<Absence> RuleContext::absenceAt(const Instruction &operation, const Instruction &from,
                                              Scope scope, Returns returns) {
  Separation separation;
  const std::optional<DivergentBranch> divergence =
      control(returns).divergenceBefore(*from.getParent(), [&](const BasicBlock &block) {
        if (uniformity().branchScope(block) >= scope)
          return false;
        if (isSearchable)
          separation = search().separationAt(*block.getTerminator(), operation, scope,
                                             excusesReturns && returns == Returns::Excuse);
        if (separation.verdict == Separation::Seen || separation.verdict == Separation::Unseen)
          return separation.verdict == Separation::Seen;
        return !isLikelyUniform(block, scope) &&
               !(scope == Scope::WorkGroup && testsGroupReduction(*block.getTerminator()));
      });
  if (!divergence)
    return std::nullopt;
  return Absence{*divergence, separation,
                 separation.verdict == Separation::Untried ||
                     (separation.verdict == Separation::ByData &&
                      !isPlainData(uniformity().explain(*divergence->branch), knowsLocalSize()))};
}

} // namespace lanewise::check
