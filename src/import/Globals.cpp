// Handles the properties of global variables that kernel IR cannot express.
#include "import/Passes.h"
#include "ir/Builtins.h"
#include "ir/KernelIR.h"
#include "ir/Symbols.h"
#include "ir/WorkGroup.h"
#include "transform/Extract.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace lanewise {
namespace {

bool holdsLocalAddress(const Constant &value) {
  if (isa<GlobalValue>(value))
    return value.getType()->getPointerAddressSpace() == LocalSpace;
  return any_of(value.operand_values(), [](const Value *part) {
    return isa<Constant>(part) && holdsLocalAddress(*cast<Constant>(part));
  });
}

/// Only the first work-item writes the initial value. The others copy zero bytes, which needs no
/// branch.
void storeInitializer(IRBuilderBase &builder, GlobalVariable &variable) {
  Constant *value = variable.getInitializer();
  Value *size = builder.CreateSelect(
      builder.CreateIsNull(localLinearId(builder)),
      builder.getInt64(variable.getDataLayout().getTypeAllocSize(value->getType())),
      builder.getInt64(0));
  if (value->isNullValue()) {
    builder.CreateMemSet(&variable, builder.getInt8(0), size, variable.getAlign());
    return;
  }
  auto *table = new GlobalVariable(
      *variable.getParent(), value->getType(), /*isConstant=*/true, GlobalValue::PrivateLinkage,
      value, variable.getName() + ".first", nullptr, GlobalValue::NotThreadLocal, ConstantSpace);
  table->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
  table->setAlignment(variable.getAlign());
  builder.CreateMemCpy(&variable, variable.getAlign(), table, table->getAlign(), size);
}

} // namespace

SourceLocation locationOfUse(const GlobalVariable &variable) {
  for (SmallVector<const User *> users(variable.users()); !users.empty();) {
    const User *user = users.pop_back_val();
    if (const auto *instruction = dyn_cast<Instruction>(user))
      return locationOf(*instruction);
    if (isa<ConstantExpr>(user))
      append_range(users, user->users());
  }
  return {variable.getParent()->getModuleIdentifier()};
}

Error checkGlobals(const Module &module) {
  for (const GlobalVariable &variable : module.globals()) {
    if (variable.isThreadLocal() && !variable.use_empty())
      return errorAt(locationOfUse(variable),
                     "'" + variable.getName() + "' is thread-local, which is not supported");
    if (is_contained({"llvm.global_ctors", "llvm.global_dtors"}, variable.getName()) &&
        variable.hasInitializer() && !variable.getInitializer()->isNullValue())
      return errorAt({module.getModuleIdentifier()},
                     "constructors and destructors of a program are not supported");
  }
  return Error::success();
}

void markProgramData(Module &module) {
  const auto isUsed = [](const GlobalVariable &variable) {
    return variable.hasInitializer() && variable.isConstantUsed();
  };
  if (none_of(module.globals(), [&](const GlobalVariable &variable) {
        return variable.getAddressSpace() == GlobalSpace && !variable.isConstant() &&
               isUsed(variable);
      }))
    return;
  for (auto [index, variable] : enumerate(module.globals()))
    if (variable.getAddressSpace() != LocalSpace && isUsed(variable) &&
        !(variable.isConstant() && variable.hasGlobalUnnamedAddr()))
      variable.setMetadata(programDataMetadata,
                           stringNode(module.getContext(), variable.hasName()
                                                               ? variable.getName().str()
                                                               : "#" + std::to_string(index)));
}

Error copyLocalAddressTables(Module &module) {
  for (GlobalVariable &table : make_early_inc_range(module.globals())) {
    if (!table.hasInitializer() || !holdsLocalAddress(*table.getInitializer()))
      continue;
    convertUsersOfConstantsToInstructions(&table);
    table.removeDeadConstantUsers();
    if (!table.isConstant() || !all_of(table.users(), IsaPred<AddrSpaceCastInst>))
      return errorAt({module.getSourceFileName()},
                     "'" + variableNameOf(table.getName()) +
                         "' is initialized with the address of a variable in shared memory");
    DenseMap<Function *, AllocaInst *> copies;
    for (User *user : make_early_inc_range(table.users())) {
      auto &pointer = *cast<Instruction>(user);
      AllocaInst *&copy = copies[pointer.getFunction()];
      if (!copy) {
        BasicBlock &entry = pointer.getFunction()->getEntryBlock();
        copy = IRBuilder<>(&entry.front()).CreateAlloca(table.getValueType());
        copy->setAlignment(std::max(copy->getAlign(), table.getAlign().valueOrOne()));
        IRBuilder<>(&*entry.getFirstNonPHIOrDbgOrAlloca())
            .CreateStore(table.getInitializer(), copy);
      }
      pointer.setOperand(0, copy);
    }
    table.eraseFromParent();
  }
  return Error::success();
}

void storeLocalInitializers(Module &module) {
  SmallVector<GlobalVariable *> initialized;
  for (GlobalVariable &variable : module.globals())
    if (variable.getAddressSpace() == LocalSpace && variable.hasInitializer() &&
        !isa<UndefValue>(variable.getInitializer()))
      initialized.push_back(&variable);
  if (initialized.empty() || kernelsOf(module).empty())
    return;
  for (Function *kernel : kernelsOf(module)) {
    const SetVector<const Constant *> reached = constantsReachedFrom(*kernel);
    const auto used = to_vector(make_filter_range(
        initialized, [&](const GlobalVariable *variable) { return reached.contains(variable); }));
    if (used.empty())
      continue;
    IRBuilder<> builder(&*kernel->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    if (DISubprogram *scope = kernel->getSubprogram())
      builder.SetCurrentDebugLocation(DILocation::get(module.getContext(), 0, 0, scope));
    for (GlobalVariable *variable : used)
      storeInitializer(builder, *variable);
    createBuiltinCall(builder, BuiltinId::Barrier, {builder.getInt32(localMemoryFence)});
    // The new stores and the barrier invalidate these attributes.
    kernel->removeFnAttr(Attribute::Memory);
    kernel->removeFnAttr(Attribute::NoSync);
  }
  for (GlobalVariable *variable : initialized) {
    variable->setInitializer(UndefValue::get(variable->getValueType()));
    variable->setConstant(false);
  }
}

} // namespace lanewise
