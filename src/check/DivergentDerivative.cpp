// A derivative is a difference between the fragments of a quad, so Vulkan leaves it undefined
// unless control flow is uniform within the primitive. A discard ends a fragment; a demote does
// not.
#include "check/EntryPoint.h"
#include "ir/Builtins.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise::check {
namespace {

bool discards(const BasicBlock *block) {
  return any_of(*block,
                [](const Value &value) { return isBuiltinCall(value, BuiltinId::Discard); });
}

void visit(const Instruction &instruction, EntryPoint &entry) {
  const Builtin *row = builtinOf(instruction);
  if (!row || !row->takesDerivatives)
    return;
  const std::optional<Parting> parting =
      entry.partingBefore(instruction, Scope::Subgroup, Lanes::OfPrimitive);
  if (!parting)
    return;
  const bool samples = row->id == BuiltinId::ImplicitLod;
  std::string hint = formatv("take the {0} before the {1}", samples ? "sample" : "derivative",
                             parting->leavesLoop ? "loop" : "branch");
  if (any_of(successors(parting->branch), discards))
    hint += ", or demote the fragment instead of discarding it";
  else if (samples)
    hint += ", or give it a level or gradients, as textureLod and textureGrad do";
  entry.claims.push_back(
      {&ruleDivergentDerivative, &instruction,
       formatv("this {0} needs neighbouring {1}s, which may not reach it",
               samples ? "implicit level of detail" : "derivative", entry.itemWord()),
       hint, *parting, Lanes::OfPrimitive});
}

} // namespace

const Rule ruleDivergentDerivative{
    "divergent-derivative", Level::Warning,
    "A derivative or implicit level of detail that part of a primitive may miss", visit};

} // namespace lanewise::check
