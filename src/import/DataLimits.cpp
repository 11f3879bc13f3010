// Refuses data that is too large to compile.
#include "import/Passes.h"
#include "ir/KernelIR.h"
#include "support/Limits.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace lanewise {
namespace {

uint64_t bytesOf(Type &type, const Module &module) {
  return type.isSized() ? module.getDataLayout().getTypeAllocSize(&type).getKnownMinValue() : 0;
}

Error checkInitializers(const Module &module, bool hostFillsZeros) {
  uint64_t total = 0;
  for (const GlobalVariable &variable : module.globals()) {
    if (!variable.hasInitializer() || variable.getAddressSpace() == LocalSpace)
      continue;
    const Constant *value = variable.getInitializer();
    if (hostFillsZeros && !variable.hasGlobalUnnamedAddr() &&
        (value->isNullValue() || isa<UndefValue>(value)))
      continue;
    total = SaturatingAdd(total, bytesOf(*variable.getValueType(), module));
    if (total > limits::constantBytes)
      return errorAt(locationOfUse(variable), "with '" + variable.getName() +
                                                  "', constant and initialized data take " +
                                                  Twine(total) + " bytes, past the limit of " +
                                                  Twine(limits::constantBytes >> 20) + " MiB");
  }
  return Error::success();
}

} // namespace

Error checkDataLimits(const Module &module, bool hostFillsZeros) {
  for (const Function &function : module)
    for (const Instruction &instruction : instructions(function)) {
      const auto *store = dyn_cast<StoreInst>(&instruction);
      Type &type = *(store ? store->getValueOperand() : &instruction)->getType();
      if (const uint64_t bytes = bytesOf(type, module); bytes > limits::valueBytes)
        return errorAt(locationOf(instruction), "a value of " + Twine(bytes) +
                                                    " bytes is past the limit of " +
                                                    Twine(limits::valueBytes >> 20) + " MiB");
    }
  return checkInitializers(module, hostFillsZeros);
}

} // namespace lanewise
