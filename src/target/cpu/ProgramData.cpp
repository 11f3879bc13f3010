#include "target/cpu/ProgramData.h"

#include "abi/CpuLaunch.h"
#include "ir/KernelIR.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

/// Gives a variable of the program's data its symbol. Returns false for any other.
bool exportIfShared(GlobalVariable &variable) {
  const MDNode *name = variable.getMetadata(programDataMetadata);
  if (!name)
    return false;
  variable.setName(variablePrefix + stringOf(name));
  variable.setLinkage(GlobalValue::ExternalLinkage);
  variable.setVisibility(GlobalValue::DefaultVisibility);
  // Code and data are loaded separately, and may lie too far apart for a relative address.
  variable.setDSOLocal(false);
  variable.setComdat(nullptr);
  variable.setSection("");
  // Both sides must agree on this, so neither may choose it.
  if (!variable.getAlign())
    variable.setAlignment(variable.getDataLayout().getPreferredAlign(&variable));
  return true;
}

} // namespace

std::unique_ptr<Module> extractProgramData(const Module &program) {
  if (!hasProgramData(program))
    return nullptr;
  ValueToValueMapTy copies;
  std::unique_ptr<Module> data = CloneModule(program, copies, [](const GlobalValue *value) {
    const auto *variable = dyn_cast<GlobalVariable>(value);
    return variable && variable->getAddressSpace() != LocalSpace &&
           (variable->isConstantUsed() || variable->hasMetadata(programDataMetadata));
  });
  StripDebugInfo(*data);
  for (GlobalValue &value : make_early_inc_range(data->global_values()))
    if (value.isDeclaration() && value.use_empty())
      value.eraseFromParent();
  for (GlobalVariable &variable : data->globals())
    if (!exportIfShared(variable) && !variable.isDeclaration())
      variable.setLinkage(GlobalValue::PrivateLinkage);
  return data;
}

void referToProgramData(Module &module) {
  for (GlobalVariable &variable : module.globals()) {
    if (!exportIfShared(variable))
      continue;
    if (variable.isConstant())
      variable.setLinkage(GlobalValue::AvailableExternallyLinkage);
    else
      variable.setInitializer(nullptr);
    variable.clearMetadata();
  }
}

} // namespace lanewise::cpu
