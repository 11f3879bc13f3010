// VUID-RuntimeSpirv-subgroupSize-10149: an access to a resource that is uniform neither in the
// invocation group nor in the subgroup needs NonUniform on its pointer, image or sampled image.
#include "check/RuleContext.h"
#include "image/ImageTypes.h"
#include "ir/Builtins.h"
#include "ir/Hlsl.h"
#include "ir/OpenGL.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise::check {
namespace {

/// Vulkan's invocation repack instructions, after which a subgroup may have other members.
bool repacks(const Instruction &instruction) {
  const StringRef name = operationOf(instruction);
  return any_of(std::array{"OpTrace", "OpExecuteCallable", "OpReportIntersection",
                           "OpReorderThread", "OpHitObjectTrace", "OpHitObjectExecute",
                           "OpHitObjectReorder"},
                [&](StringRef prefix) { return name.starts_with(prefix); });
}

/// Whether a path from `source` to `access` repacks, and does not pass `source` again after that.
bool isRepackedBetween(const Instruction &source, const Instruction &access) {
  SmallSetVector<const Instruction *, 16> ends;
  ends.insert(&access);
  for (size_t next = 0; next < ends.size(); ++next) {
    const Instruction *step = ends[next];
    for (; step && step != &source; step = step->getPrevNode())
      if (repacks(*step) && isPotentiallyReachable(&source, step))
        return true;
    if (!step)
      for (const BasicBlock *before : predecessors(ends[next]->getParent()))
        ends.insert(before->getTerminator());
  }
  return false;
}

/// Whether the index owes its uniformity to a subgroup that no longer exists at the access:
///
///     uint i = subgroupBroadcastFirst(id);
///     traceRayEXT(...);
///     pools[i].value = 1;
bool isStale(const Use &index, const Instruction &access, RuleContext &context) {
  SmallSetVector<const Value *, 16> values;
  values.insert(index.get());
  for (size_t next = 0; context.stage >= Stage::RayGeneration && next < values.size(); ++next) {
    const auto *value = dyn_cast<Instruction>(values[next]);
    if (!value || context.uniformity().shapeOf(*value).scope == Scope::Dispatch)
      continue;
    const Builtin *builtin = builtinOf(*value);
    if (!builtin || (builtin->convergence != Scope::Subgroup && !builtin->usesSubgroups))
      values.insert_range(value->operand_values());
    else if (isRepackedBetween(*value, access))
      return true;
  }
  return false;
}

/// GLSL does not carry the qualifier through a constructor such as `sampler2D(map, filter)`. HLSL
/// has no such constructor.
bool passesConstructor(const CallInst &descriptor, const Instruction &access) {
  const Type *sampler = getSamplerType(access.getContext());
  return !access.getFunction()->hasMetadata(hlslMetadata) &&
         any_of(access.operands(), [&](const Use &each) { return each->getType() == sampler; }) &&
         any_of(descriptor.users(),
                [](const User *load) { return load->getType()->isTargetExtTy(); });
}

std::string hintFor(bool isQualified, const RuleContext &context) {
  const std::string fix = context.isCompiled ? "; 'check --fix' decorates the operand" : "";
  if (!isQualified && context.function.hasMetadata(hlslMetadata))
    return "wrap the index in NonUniformResourceIndex()" + fix;
  if (!isQualified && context.function.hasMetadata(openGLMetadata))
    return "OpenGL needs a dynamically uniform index: loop over the array and keep the result of "
           "one element, or merge the elements, as in an array texture";
  if (!isQualified)
    return "wrap the index in nonuniformEXT()" + fix;
  return context.isCompiled ? "NonUniform on the index alone is not enough" + fix
                            : "wrap the whole constructor, as in nonuniformEXT(sampler2D(...))";
}

void visit(const Instruction &access, RuleContext &context) {
  const std::optional<Qualifiable> operand = qualifiableOf(access);
  if (!operand || operand->isNonUniform || isBuiltinCall(access, BuiltinId::Descriptor))
    return;
  for (const CallInst *descriptor : descriptorsOf(access)) {
    const Use &index = descriptor->getArgOperandUse(1);
    // In a source a qualified index is enough: the compiler must carry the qualifier on to the
    // operand.
    const bool isQualified = qualifiableOf(*descriptor).value_or(Qualifiable()).isNonUniform;
    if (isQualified && !context.isCompiled && !passesConstructor(*descriptor, access))
      continue;
    const bool wasUniform = context.uniformity().shapeAt(index).isUniform();
    if (wasUniform && !isStale(index, access, context))
      continue;
    context.violations.push_back(
        {&ruleMissingNonUniform,
         &access,
         formatv("the index into {0} may differ between {1}s{2}, and {3} is not marked non-uniform",
                 arrayOf(*descriptor), context.itemWord,
                 wasUniform ? " once a shader call has formed new subgroups" : "",
                 isQualified ? "the operand of this access" : "it"),
         hintFor(isQualified, context),
         &index,
         Peers::Subgroup,
         {{operand->id, originOf(*descriptor).value_or(SpirvOrigin()).id}}});
    // A flat input often holds one value for the whole draw, which only an earlier stage can tell.
    context.violations.back().isMild =
        !isQualified && context.stage == Stage::Fragment &&
        context.uniformity(Peers::Primitive).shapeAt(index).isUniform();
  }
}

} // namespace

const Rule ruleMissingNonUniform{"missing-nonuniform", RuleLevel::Error,
                                 "A descriptor index that may differ, without NonUniform", visit};

} // namespace lanewise::check
