// Turns the variables of a module into parameters of its kernels.
#include "abi/Launch.h"
#include "import/Import.h"
#include "import/Passes.h"
#include "ir/Retype.h"
#include "transform/Extract.h"
#include "transform/Inline.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace lanewise {
namespace {

bool isForHost(const GlobalVariable &variable, PassedVariables which) {
  if (which != PassedVariables::All &&
      variable.getAddressSpace() != (which == PassedVariables::Global ? GlobalSpace : LocalSpace))
    return false;
  if (variable.getAddressSpace() == LocalSpace)
    return variable.isDeclaration();
  if (variable.hasGlobalUnnamedAddr() || isPointedTo(variable) || !variable.hasInitializer() ||
      variable.getInitializer()->needsRelocation())
    return false;
  return variable.getAddressSpace() == ConstantSpace ? variable.getInitializer()->isNullValue()
                                                     : !variable.isConstant();
}

/// Writes a constant's bytes. `bytes` must already be zeroed, because zero parts are skipped.
void writeBytes(Constant &value, char *bytes, const DataLayout &layout) {
  if (value.isNullValue() || isa<UndefValue>(value))
    return;
  if (const auto *data = dyn_cast<ConstantDataArray>(&value)) {
    copy(data->getRawDataValues(), bytes);
  } else if (isa<ConstantArray, ConstantStruct>(value)) {
    auto *record = dyn_cast<StructType>(value.getType());
    for (const auto [index, part] : enumerate(value.operand_values()))
      writeBytes(*cast<Constant>(part),
                 bytes + (record ? layout.getStructLayout(record)->getElementOffset(index)
                                 : layout.getTypeAllocSize(part->getType()) * index),
                 layout);
  } else {
    for (const uint64_t offset : seq(layout.getTypeStoreSize(value.getType()).getFixedValue()))
      if (const auto *byte = dyn_cast_or_null<ConstantInt>(ConstantFoldLoadFromConst(
              &value, Type::getInt8Ty(value.getContext()), APInt(64, offset), layout)))
        bytes[offset] = char(byte->getZExtValue());
  }
}

/// An entry of `initialValuesMetadata`.
Metadata *initialValueOf(GlobalVariable &variable) {
  if (variable.isDeclaration())
    return nullptr;
  LLVMContext &context = variable.getContext();
  const DataLayout &layout = variable.getDataLayout();
  const uint64_t size = layout.getTypeAllocSize(variable.getValueType());
  return MDNode::get(context,
                     {ConstantAsMetadata::get(ConstantInt::get(Type::getInt64Ty(context), size)),
                      MDString::get(context, initialBytesOf(variable))});
}

void describeParameters(Function &kernel, ArrayRef<GlobalVariable *> added) {
  LLVMContext &context = kernel.getContext();
  for (const auto [index, kind] : enumerate(parameterMetadata))
    if (const MDNode *old = kernel.getMetadata(kind)) {
      SmallVector<Metadata *> entries(old->operands());
      for (const GlobalVariable *variable : added) {
        const MDNode *description = variable->getMetadata(variableMetadata);
        const bool fits = description && description->getNumOperands() > index;
        entries.push_back(fits ? description->getOperand(index).get() : nullptr);
      }
      kernel.setMetadata(kind, MDNode::get(context, entries));
    }
  SmallVector<Metadata *> values(kernel.arg_size() - added.size(), nullptr);
  for (GlobalVariable *variable : added)
    values.push_back(initialValueOf(*variable));
  kernel.setMetadata(initialValuesMetadata, MDNode::get(context, values));
}

/// Returns the function that takes the place of `old`.
Function &appendParameters(Function &old, ArrayRef<GlobalVariable *> added) {
  SmallVector<Type *> types(old.getFunctionType()->params());
  for (const GlobalVariable *variable : added)
    types.push_back(variable->getType());
  Function &kernel = *withParameterTypes(old, types);
  // Accesses to globals become accesses through arguments, so the `memory` attribute is stale.
  kernel.removeFnAttr(Attribute::Memory);
  describeParameters(kernel, added);
  return kernel;
}

Error passVariables(Function &old, PassedVariables which) {
  const SetVector<const Constant *> reached = constantsReachedFrom(old);
  SmallVector<GlobalVariable *> added, shared;
  for (GlobalVariable &variable : old.getParent()->globals())
    if (reached.contains(&variable) && isForHost(variable, which))
      (variable.getAddressSpace() == LocalSpace ? shared : added).push_back(&variable);
  // All `extern __shared__` arrays alias, so they share one parameter. It takes the name of the one
  // that is reached first from the kernel.
  if (!shared.empty())
    added.push_back(*std::ranges::min_element(
        shared, {}, [&](const Constant *array) { return find(reached, array); }));
  if (added.empty())
    return Error::success();
  if (Error error = inlineCalls(old, Promises::Inline))
    return error;

  Function &kernel = appendParameters(old, added);
  const auto replace = [&](GlobalVariable *variable, Argument &parameter) {
    convertUsersOfConstantsToInstructions({variable}, &kernel);
    variable->replaceUsesWithIf(&parameter, [&](const Use &use) {
      const auto *user = dyn_cast<Instruction>(use.getUser());
      return user && user->getFunction() == &kernel;
    });
  };
  for (auto [variable, parameter] :
       zip(added, drop_begin(kernel.args(), kernel.arg_size() - added.size()))) {
    parameter.setName(variable->getName());
    replace(variable, parameter);
  }
  for (GlobalVariable *variable : shared)
    replace(variable, *kernel.getArg(kernel.arg_size() - 1));
  return Error::success();
}

} // namespace

bool isPointedTo(const Constant &constant) {
  return any_of(constant.users(), [](const User *user) {
    return isa<GlobalVariable>(user) || (isa<Constant>(user) && isPointedTo(*cast<Constant>(user)));
  });
}

std::string initialBytesOf(GlobalVariable &variable) {
  Constant &value = *variable.getInitializer();
  if (value.isNullValue() || isa<UndefValue>(value))
    return "";
  const DataLayout &layout = variable.getDataLayout();
  std::string bytes(layout.getTypeAllocSize(value.getType()), '\0');
  writeBytes(value, bytes.data(), layout);
  return bytes;
}

Error passVariablesAsParameters(Module &module, PassedVariables which) {
  if (which == PassedVariables::Global &&
      none_of(module.globals(),
              [&](const GlobalVariable &variable) { return isForHost(variable, which); }))
    return Error::success();
  for (Function *kernel : kernelsOf(module))
    if (Error error = passVariables(*kernel, which))
      return error;
  dropUnreachedFunctions(module);
  for (GlobalVariable &variable : module.globals()) {
    // An `extern __shared__` array is still in use only if the file has no kernels.
    if (variable.isDeclaration() && variable.getAddressSpace() == LocalSpace)
      variable.setInitializer(UndefValue::get(variable.getValueType()));
    if (which != PassedVariables::Shared && variable.getAddressSpace() == ConstantSpace &&
        !isForHost(variable, which))
      variable.setConstant(true);
  }
  return Error::success();
}

} // namespace lanewise
