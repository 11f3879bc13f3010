// The transfer functions of LLVM's uniformity analysis, extended from two values to four scopes.
#include "analysis/Engine.h"

using namespace llvm;

namespace lanewise::uniformity {
namespace {

class PlainRules final : public Engine {
public:
  using Engine::Engine;

  Fact factOf(DefId id) const override {
    return Fact::opaque(defs[id].value, scopes[id], defs.levelOf(id), 0);
  }
  Fact factAt(const OperandRef &operand, const UseSite &site) override {
    return Fact::opaque(operand.value, scopeAt(operand, site), wholeFunction, 0);
  }

private:
  Scope update(DefId id) override {
    if (const Scope scope = evaluate(id); std::exchange(scopes[id], scope) != scope)
      worklist.notifyWatchers(id);
    return scopes[id];
  }

  Scope scopeAt(const OperandRef &operand, const UseSite &site) {
    if (operand.def == none)
      return Scope::Dispatch;
    const Scope scope = scopes[operand.def];
    const CycleId home = defs.levelOf(operand.def);
    if (scope == Scope::None || home == wholeFunction)
      return scope;
    worklist.watch(operand.def);
    const Scope together = control.cross(home, defs[operand.def].node, site).split.scope;
    return together >= scope || isControlFlowMask(operand.value) ? scope : together;
  }

  /// A phi is as uniform as its inputs, unless lanes that diverged reconverge with different ones.
  Scope scopeOfMerge(DefId id) {
    const NodeId node = defs[id].node;
    if (const auto *phi = cast_or_null<PHINode>(defs[id].value))
      if (const Value *only = phi->hasConstantValue())
        return scopeAt(defs.operandOf(only), {node});
    const SmallVector<MergeInput, 4> inputs = defs.inputsOf(id);
    Scope scope = Scope::Dispatch;
    for (const MergeInput &input : inputs)
      if (scope != Scope::None)
        scope = std::min(scope, scopeAt(input.operand, input.site));
    control.forEachJoin(inputs, [&](ArrayRef<MergeInput> joined, const Split &split) {
      const OperandRef *only = nullptr;
      for (const MergeInput &input : joined) {
        if (input.operand.isUndefined())
          continue;
        if (only && *only != input.operand)
          scope = std::min(scope, split.scope);
        only = &input.operand;
      }
    });
    return scope;
  }

  Scope evaluate(DefId id) {
    const Def &def = defs[id];
    if (const auto *argument = dyn_cast_or_null<Argument>(def.value))
      return context.arguments[argument->getArgNo()].scope;
    const Scope inStep = control.lockstepOf(defs.levelOf(id)).scope;
    if (defs.isMerge(id))
      return std::min(inStep, scopeOfMerge(id));
    const auto &instruction = *cast<Instruction>(def.value);
    // In an out-of-step cycle, every value diverges, but a branch only if its condition does.
    Scope scope = instruction.isTerminator() ? Scope::Dispatch : inStep;
    for (const Value *operand : instruction.operand_values()) {
      if (scope == Scope::None)
        break;
      if (isa<Instruction, Argument>(operand))
        scope = std::min(scope, scopeAt(defs.operandOf(operand), {def.node}));
    }
    if (instruction.isTerminator() && !isa<CallBase>(instruction))
      return scope;
    return model.boundsOf(instruction, target).apply(scope);
  }

  std::vector<Scope> scopes = std::vector(defs.size(), Scope::Dispatch);
};

} // namespace

std::unique_ptr<Engine> withPlainRules(const Function &function, const CallContext &context,
                                       Summaries &summaries) {
  return std::make_unique<PlainRules>(function, context, summaries);
}

} // namespace lanewise::uniformity
