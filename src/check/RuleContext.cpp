#include "check/RuleContext.h"

#include "ir/Builtins.h"
#include "source-model/Explainer.h"
#include "witness/Shapes.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace lanewise::check {

using witness::Separation;

namespace {

/// Whether a branch diverges simply because each work-item has its own data. Work-items may still
/// agree on a value that has passed through a join, private memory or a shuffle, as after a
/// reduction; or on one that depends on an id along y, if the work-group is a single row.
bool isPlainData(ArrayRef<Cause> chain, bool knowsSize) {
  return all_of(chain, [&](const Cause &link) {
    const Builtin *builtin = builtinOf(*link.value);
    if (link.kind == Cause::Kind::Operand)
      return !builtin || builtin->id != BuiltinId::SubGroupShuffle;
    if (link.kind != Cause::Kind::Source || !isa<Instruction>(link.value))
      return false;
    if (!builtin)
      return cast<Instruction>(link.value)->mayReadFromMemory();
    const auto &call = *cast<CallInst>(link.value);
    return builtin->id != BuiltinId::SubGroupShuffle &&
           (knowsSize || builtin->kind != BuiltinKind::Query || call.arg_empty() ||
            PatternMatch::match(call.getArgOperand(0), PatternMatch::m_Zero()));
  });
}

} // namespace

void Absence::explain(Violation &violation) const {
  violation.cause = divergence;
  violation.witness = separation.outcome;
  violation.isCertain = separation.isCertain;
  violation.isMild |= isDoubtful;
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
        return separation.verdict != Separation::Unseen;
      });
  if (!divergence)
    return std::nullopt;
  return Absence{
      *divergence, separation,
      separation.verdict == Separation::Untried ||
          (separation.verdict == Separation::ByData &&
           !isPlainData(uniformity().explain(*divergence->branch), options.localSize.has_value()))};
}

} // namespace lanewise::check
