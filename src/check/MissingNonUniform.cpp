// VUID-RuntimeSpirv-subgroupSize-10149: an access to a resource that is uniform neither in the
// invocation group nor in the subgroup needs NonUniform on its pointer, image or sampled image.
#include "check/EntryPoint.h"
#include "ir/Builtins.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise::check {
namespace {

void visit(const Instruction &access, EntryPoint &entry) {
  const std::optional<Qualifiable> operand = qualifiableOf(access);
  if (!operand || operand->isNonUniform || isBuiltinCall(access, BuiltinId::Descriptor))
    return;
  for (const CallInst *descriptor : descriptorsOf(access)) {
    const Use &index = descriptor->getArgOperandUse(1);
    // In a source, it is for the compiler to carry the qualifier on to the operand.
    const bool isQualified = qualifiableOf(*descriptor).value_or(Qualifiable()).isNonUniform;
    if (entry.uniformity().shapeAt(index).isUniform() || (isQualified && !entry.isCompiled))
      continue;
    const std::string fix = entry.isCompiled ? "; 'check --fix' decorates the operand" : "";
    entry.claims.push_back(
        {&ruleMissingNonUniform,
         &access,
         formatv("the index into {0} may differ between {1}s, and {2} is not marked non-uniform",
                 arrayOf(*descriptor), entry.itemWord(),
                 isQualified ? "the operand of this access" : "it"),
         (isQualified ? "NonUniform on the index alone is not enough"
                      : "wrap the index in nonuniformEXT(), or in HLSL NonUniformResourceIndex()") +
             fix,
         &index,
         Lanes::OfSubgroup,
         {{operand->id, originOf(*descriptor).value_or(SpirvOrigin()).id}}});
  }
}

} // namespace

const Rule ruleMissingNonUniform{"missing-nonuniform", Level::Error,
                                 "A descriptor index that may differ, without NonUniform", visit};

} // namespace lanewise::check
