// A driver may serve a NonUniform access with a loop over the descriptors of a subgroup. An index
// that is uniform in the invocation group does not need that. One that is uniform only in the
// subgroup does where subgroups have one lane (VUID-RuntimeSpirv-None-10148).
#include "check/EntryPoint.h"
#include "ir/Builtins.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise::check {
namespace {

bool isQualified(const Instruction *instruction) {
  return qualifiableOf(*instruction).value_or(Qualifiable()).isNonUniform;
}

/// The qualifier on `qualified` speaks for these descriptors.
void judge(const Instruction &qualified, ArrayRef<const CallInst *> descriptors,
           EntryPoint &entry) {
  const bool isGroup = hasWorkGroups(entry.stage);
  if (any_of(descriptors, [&](const CallInst *descriptor) {
        return entry.uniformity().shapeAt(descriptor->getArgOperandUse(1)).scope <
               (isGroup ? Scope::WorkGroup : Scope::Dispatch);
      })) {
    entry.acquittals.emplace_back(&ruleNeedlessNonUniform, &qualified);
    return;
  }
  entry.claims.push_back(
      {&ruleNeedlessNonUniform, &qualified,
       formatv("the index into {0} is marked non-uniform, but is the same in the whole {1}",
               arrayOf(*descriptors.front()),
               isGroup                               ? "work-group"
               : entry.stage >= Stage::RayGeneration ? "launch"
                                                     : "draw"),
       "remove the qualifier, which can make the access slower"});
}

void visit(const Instruction &instruction, EntryPoint &entry) {
  if (!isQualified(&instruction))
    return;
  if (isBuiltinCall(instruction, BuiltinId::Descriptor))
    return judge(instruction, cast<CallInst>(&instruction), entry);
  // The qualifier may have come from an index within the buffer.
  if (const Value *address = getLoadStorePointerOperand(&instruction);
      address && !entry.uniformity().shapeOf(*address).isUniform())
    return;
  if (const auto descriptors = descriptorsOf(instruction);
      !descriptors.empty() && none_of(descriptors, isQualified))
    judge(instruction, descriptors, entry);
}

} // namespace

const Rule ruleNeedlessNonUniform{"needless-nonuniform", Level::Warning,
                                  "NonUniform on a descriptor index that cannot differ", visit};

} // namespace lanewise::check
