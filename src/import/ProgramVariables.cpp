// Keeps the variables of a whole CUDA program, which live from launch to launch and which the host
// can name.
#include "import/Passes.h"
#include "ir/KernelIR.h"

using namespace llvm;

namespace lanewise {

void keepHostVisibleVariables(Module &module) {
  for (GlobalVariable &variable : module.globals())
    if (variable.isExternallyInitialized()) {
      // To clang `__constant__` memory is constant, but the host writes it between launches.
      variable.setConstant(false);
      variable.setExternallyInitialized(false);
      variable.setComdat(nullptr);
      variable.setLinkage(GlobalValue::ExternalLinkage);
    }
}

Error markVariablesOfProgram(Module &module) {
  LLVMContext &context = module.getContext();
  for (GlobalVariable &variable : module.globals()) {
    if (variable.getAddressSpace() == LocalSpace || variable.isDeclaration() ||
        (variable.isConstant() && variable.hasGlobalUnnamedAddr()))
      continue;
    if (!variable.hasName())
      variable.setName("unnamed");
    variable.setMetadata(programDataMetadata, stringNode(context, variable.getName()));
    if (!variable.hasMetadata(managedMetadata))
      continue;
    if (variable.getInitializer()->needsRelocation() || isPointedTo(variable))
      return errorAt(locationOfUse(variable),
                     "the managed variable '" + variable.getName() +
                         "' is initialized with an address, or another variable with its address");
    variable.setMetadata(managedMetadata, stringNode(context, initialBytesOf(variable)));
    variable.setInitializer(nullptr);
    variable.setLinkage(GlobalValue::ExternalLinkage);
  }
  return Error::success();
}

} // namespace lanewise
