// A derivative is a difference between the fragments of a quad, so Vulkan leaves it undefined
// unless control flow is uniform within the primitive. A discard ends a fragment, unlike a demote.
#include "check/RuleContext.h"
#include "ir/Builtins.h"
#include "ir/Hlsl.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise::check {
namespace {

bool discards(const BasicBlock *block) {
  return any_of(*block,
                [](const Value &value) { return isBuiltinCall(value, BuiltinId::Discard); });
}

/// HLSL evaluates both sides of a `[flatten] if`, though one that leaves a loop still ends the loop
/// for only some fragments. In SPIR-V, Flatten is a hint that a driver may ignore.
bool isFlattened(const BasicBlock &block, RuleContext &context) {
  if (context.isCompiled || !block.getTerminator()->hasMetadata(flattenMetadata))
    return false;
  const Cycle *loop = context.control().cycleInfo().getCycle(&block);
  return !loop || loop->contains(context.control().joinOf(block));
}

void visit(const Instruction &instruction, RuleContext &context) {
  const Builtin *builtin = builtinOf(instruction);
  if (!builtin || !builtin->takesDerivatives)
    return;
  const std::optional<DivergentBranch> divergence =
      context.control().divergenceBefore(*instruction.getParent(), [&](const BasicBlock &block) {
        return context.uniformity(Peers::Primitive).branchScope(block) < Scope::Subgroup &&
               !isFlattened(block, context);
      });
  if (!divergence)
    return;
  const bool samples = builtin->id == BuiltinId::ImplicitLod;
  std::string hint = formatv("take the {0} before the {1}", samples ? "sample" : "derivative",
                             divergence->leavesLoop ? "loop" : "branch");
  if (any_of(successors(divergence->branch), discards))
    hint += ", or demote the fragment instead of discarding it";
  else if (samples)
    hint += formatv(", or give it a level or gradients, as {0} do",
                    context.function.hasMetadata(hlslMetadata) ? "SampleLevel and SampleGrad"
                                                               : "textureLod and textureGrad");
  context.violations.push_back(
      {&ruleDivergentDerivative, &instruction,
       formatv("this {0} needs neighbouring {1}s, which may not reach it",
               samples ? "implicit level of detail" : "derivative", context.itemWord),
       hint, *divergence, Peers::Primitive});
}

} // namespace

const Rule ruleDivergentDerivative{
    "divergent-derivative", RuleLevel::Warning,
    "A derivative or implicit level of detail that part of a primitive may miss", visit};

} // namespace lanewise::check
