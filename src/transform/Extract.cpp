#include "transform/Extract.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise {

SetVector<const Constant *> constantsReachedFrom(const GlobalObject &root) {
  SetVector<const Constant *> reached;
  const auto visitOperands = [&](const User &user) {
    for (const Value *operand : user.operand_values())
      if (isa<Constant>(operand) && !isa<ConstantData>(operand))
        reached.insert(cast<Constant>(operand));
  };
  reached.insert(&root);
  for (size_t next = 0; next < reached.size(); ++next) {
    visitOperands(*reached[next]);
    if (const auto *function = dyn_cast<Function>(reached[next]))
      for_each(instructions(*function), visitOperands);
  }
  return reached;
}

std::unique_ptr<Module> extractKernel(const Function &kernel) {
  const SetVector<const Constant *> reached = constantsReachedFrom(kernel);
  ValueToValueMapTy copies;
  std::unique_ptr<Module> module = CloneModule(
      *kernel.getParent(), copies, [&](const GlobalValue *value) { return reached.count(value); });
  for (GlobalValue &value : make_early_inc_range(module->global_values())) {
    if (value.isDeclaration() && value.use_empty())
      value.eraseFromParent();
    else if (!value.isDeclaration() && &value != copies[&kernel])
      value.setLinkage(GlobalValue::InternalLinkage);
  }
  return module;
}

} // namespace lanewise
