#include "analysis/Engine.h"

#include "analysis/Ids.h"
#include "analysis/Summaries.h"

using namespace llvm;

namespace lanewise::uniformity {

void CallContext::unite(const CallContext &other) {
  for (auto [passed, theirs] : zip_equal(arguments, other.arguments))
    passed = {std::min(passed.scope, theirs.scope), std::min(passed.sharing, theirs.sharing),
              passed.loan.commonWith(theirs.loan)};
  if (geometry.localSize != other.geometry.localSize)
    geometry.localSize.reset();
  if (geometry.subgroupSize != other.geometry.subgroupSize)
    geometry.subgroupSize.reset();
  geometry.hasWholeRows &= other.geometry.hasWholeRows && geometry.subgroupSize;
  geometry.hasSmallGrid &= other.geometry.hasSmallGrid;
  geometry.hasAlignedIds &= other.geometry.hasAlignedIds;
  geometry.hasSmallIndices &= other.geometry.hasSmallIndices;
  geometry.largestGroup = std::max(geometry.largestGroup, other.geometry.largestGroup);
}

Engine::Engine(const Function &function, CallContext context, Summaries &summaries)
    : function(function), context(std::move(context)), summaries(summaries),
      model(summaries.modelFor(function)), target(summaries.targetOf(function)),
      defs(function, summaries.options.refine), control(defs, worklist, summaries.options.refine) {}

void Engine::solve() {
  for (DefId id = worklist.advance(); id != none; id = worklist.advance()) {
    if (defs.isLatch(id) && defs.levelOf(id) != wholeFunction) {
      control.leave(defs.levelOf(id));
      continue;
    }
    const Scope scope = update(id);
    if (const auto *terminator = dyn_cast_or_null<Instruction>(defs[id].value);
        terminator && terminator->isTerminator())
      control.part(defs[id].node, {conditionOf(*terminator) ? scope : Scope::None, terminator});
  }
}

Shape Engine::shapeOf(const Value &value) const {
  const DefId def = defs.operandOf(&value).def;
  if (def == none && isa<Instruction>(value))
    return {};
  return shapeFrom(def == none ? Fact() : factOf(def), context.geometry);
}

Shape Engine::shapeAt(const Use &use) {
  const UseSite site = defs.siteOf(use);
  if (site.node == none || !isa<Instruction, Argument>(use.get()))
    return shapeOf(*use.get());
  if (!isReached(site.node))
    return shapeFrom(Fact(), context.geometry);
  return shapeFrom(factAt(defs.operandOf(use.get()), site), context.geometry);
}

Scope Engine::branchScope(const BasicBlock &block) const {
  const NodeId node = graph.nodeOf(&block);
  if (node == none)
    return Scope::None;
  const ArrayRef<EdgeId> edges = graph.nodes[node].edges;
  return edges.empty() ? Scope::Dispatch : control.splitOf(edges.front()).scope;
}

bool Engine::headsOrderlyLoop(DefId id) const {
  const auto *phi = dyn_cast_or_null<PHINode>(defs[id].value);
  const CycleId level = defs.levelOf(id);
  return phi && phi->getParent() == graph.cycles[level].header &&
         graph.cycles[level].region == none && control.lockstepOf(level).scope == Scope::Dispatch;
}

std::optional<CallContext> Engine::contextOf(const CallBase &call) {
  const NodeId node = graph.nodeOf(call.getParent());
  if (node == none || !isReached(node))
    return std::nullopt;
  CallContext passed{{}, context.geometry};
  for (const Argument &parameter : call.getCalledFunction()->args()) {
    const Fact fact = factAt(defs.operandOf(call.getArgOperand(parameter.getArgNo())), {node});
    // A by-value argument is copied into private memory.
    passed.arguments.push_back(
        {fact.scope, parameter.hasPassPointeeByValueCopyAttr() ? Scope::None : fact.sharing,
         loanThrough(call.getArgOperandUse(parameter.getArgNo()), *this)});
  }
  return passed;
}

const Value *conditionOf(const Instruction &terminator) {
  if (const auto *branch = dyn_cast<BranchInst>(&terminator))
    return branch->isConditional() ? branch->getCondition() : nullptr;
  return isa<SwitchInst, IndirectBrInst>(terminator) ? terminator.getOperand(0) : nullptr;
}

} // namespace lanewise::uniformity
