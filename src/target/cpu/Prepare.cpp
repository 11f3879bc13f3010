#include "target/cpu/Prepare.h"

#include "abi/CpuLaunch.h"
#include "ir/Builtins.h"
#include "ir/KernelIR.h"
#include "support/Limits.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise::cpu {

void dropVolatileFromPrivateIntegers(Function &function) {
  for (Instruction &instruction : instructions(function)) {
    const Value *address = getLoadStorePointerOperand(&instruction);
    if (!address || !instruction.isVolatile() ||
        !getLoadStoreType(&instruction)->isIntOrIntVectorTy() ||
        !isa<AllocaInst>(getUnderlyingObject(address)))
      continue;
    if (auto *load = dyn_cast<LoadInst>(&instruction))
      load->setVolatile(false);
    else
      cast<StoreInst>(instruction).setVolatile(false);
  }
}

MemoryUse memoryUseOf(const Function &function) {
  const DataLayout &layout = function.getDataLayout();
  MemoryUse use;
  auto &[privateBytes, localBytes, alignment] = use;
  for (const Instruction &instruction : instructions(function))
    if (const auto *variable = dyn_cast<AllocaInst>(&instruction)) {
      privateBytes = SaturatingAdd<uint64_t>(privateBytes, *variable->getAllocationSize(layout));
      alignment = std::max(alignment, variable->getAlign());
    }
  for (const GlobalVariable &variable : function.getParent()->globals())
    if (variable.getAddressSpace() == LocalSpace) {
      localBytes =
          SaturatingAdd<uint64_t>(localBytes, layout.getTypeAllocSize(variable.getValueType()));
      alignment = std::max(alignment, variable.getAlign().valueOrOne());
    }
  return use;
}

bool seesGroups(const Module &module) {
  const auto isLocal = [](const Value &value) {
    return value.getType() == PointerType::get(value.getContext(), LocalSpace);
  };
  return any_of(module.globals(), isLocal) || any_of(module, [&](const Function &function) {
           using enum BuiltinId;
           const Builtin *entry = builtinOf(function);
           if (!entry)
             return any_of(function.args(), isLocal);
           return !function.use_empty() && !entry->isPure() && entry->kind != BuiltinKind::Image &&
                  entry->kind != BuiltinKind::Service &&
                  !is_contained({GlobalId, GlobalSize, GlobalOffset, LocalSize, NumGroups, WorkDim,
                                 MemFence, Pin, SpaceOf},
                                entry->id);
         });
}

Error checkMemoryLimits(const Function &function) {
  const auto [privateBytes, localBytes, alignment] = memoryUseOf(function);
  for (const auto &[what, bytes, limit] :
       {std::tuple("private memory", privateBytes, limits::privateBytes),
        std::tuple("local memory", localBytes, limits::localBytes),
        std::tuple("alignment", alignment.value(), uint64_t(scratchAlignment))})
    if (bytes > limit)
      return errorAt(locationOf(function), "'" + function.getName() + "' needs " + Twine(bytes) +
                                               " bytes of " + what + "; the limit is " +
                                               Twine(limit));
  return Error::success();
}

} // namespace lanewise::cpu
