#include "spirv-format/BuiltIns.h"

#include <llvm/ADT/STLExtras.h>

using namespace llvm;

namespace lanewise::spirv {
namespace {

#define VECTOR(name) {spv::BuiltIn::name, #name, true}
#define SUBGROUP(name) {spv::BuiltIn::name, #name, false, true}
constexpr BuiltInInfo entries[] = {
    VECTOR(GlobalInvocationId),
    VECTOR(LocalInvocationId),
    VECTOR(WorkgroupId),
    VECTOR(GlobalSize),
    VECTOR(EnqueuedWorkgroupSize),
    VECTOR(WorkgroupSize),
    VECTOR(NumWorkgroups),
    VECTOR(GlobalOffset),
    {spv::BuiltIn::WorkDim, "WorkDim", false},
    SUBGROUP(SubgroupId),
    SUBGROUP(SubgroupLocalInvocationId),
    SUBGROUP(SubgroupSize),
    SUBGROUP(SubgroupMaxSize),
    SUBGROUP(NumSubgroups),
    SUBGROUP(NumEnqueuedSubgroups),
};
#undef SUBGROUP
#undef VECTOR

} // namespace

const BuiltInInfo &infoOf(spv::BuiltIn builtIn) {
  return *find_if(entries, [&](const BuiltInInfo &entry) { return entry.id == builtIn; });
}

const BuiltInInfo &builtInNamed(StringRef name) {
  return *find_if(entries, [&](const BuiltInInfo &entry) { return entry.name == name; });
}

} // namespace lanewise::spirv
