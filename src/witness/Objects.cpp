#include "witness/Objects.h"

#include "abi/Variables.h"
#include "ir/KernelIR.h"
#include "ir/Shader.h"
#include "ir/Specialization.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace lanewise::witness {
namespace {

bool isOnlyLoaded(const Value &object, const Function &kernel) {
  SmallSetVector<const Value *, 16> pointers;
  pointers.insert(&object);
  for (size_t next = 0; next < pointers.size(); ++next)
    for (const Use &use : pointers[next]->uses()) {
      const User *user = use.getUser();
      if (isa<Instruction>(user) && cast<Instruction>(user)->getFunction() != &kernel)
        continue;
      if (isa<GEPOperator, AddrSpaceCastOperator, PHINode, SelectInst, FreezeInst>(user))
        pointers.insert(user);
      else if (const auto *copy = dyn_cast<MemTransferInst>(user);
               copy ? &use != &copy->getRawSourceUse() : !isa<LoadInst, ICmpInst>(user))
        return false;
    }
  return true;
}

} // namespace

unsigned spaceOf(const Value &object) {
  // Inlining copies a struct argument into an alloca of the parameter's space, which may be
  // generic.
  return isa<AllocaInst>(object) ? PrivateSpace : object.getType()->getPointerAddressSpace();
}

SmallVector<const Value *, 2> objectsBehind(const Value &pointer) {
  SmallVector<const Value *, 2> objects;
  getUnderlyingObjects(&pointer, objects, /*LI=*/nullptr, /*MaxLookup=*/32);
  return objects;
}

std::optional<uint64_t> bytesOf(const Value &object, const KnownLaunch &launch) {
  if (isa<Argument>(object) && spaceOf(object) == LocalSpace)
    return launch.sharedBytes.front();
  uint64_t bytes = 0;
  if (const auto *array = dyn_cast<AllocaInst>(&object);
      array && !array->hasMetadata(openLengthMetadata))
    bytes = array->getAllocationSize(array->getDataLayout()).value_or(TypeSize::getZero());
  else if (const auto *variable = dyn_cast<GlobalVariable>(&object);
           variable && !variable->isDeclaration() && !variable->hasMetadata(openLengthMetadata))
    bytes = variable->getDataLayout().getTypeAllocSize(variable->getValueType());
  else if (const auto *parameter = dyn_cast<Argument>(&object))
    bytes = variableBytesOf(*parameter);
  return bytes == 0 ? std::nullopt : std::optional(bytes);
}

const Constant *tableOf(const Value &object) {
  const auto *variable = dyn_cast<GlobalVariable>(&object);
  return variable && variable->isConstant() && variable->hasDefinitiveInitializer()
             ? variable->getInitializer()
             : nullptr;
}

bool holdsParameters(const Value &object) {
  const auto *argument = dyn_cast<Argument>(&object);
  return spaceOf(object) == ConstantSpace || (argument && argument->hasByValAttr());
}

bool Objects::isReadOnly(const Value &object) {
  if (!isa<Argument, GlobalVariable>(object) || spaceOf(object) == LocalSpace)
    return false;
  const auto [entry, isNew] = readOnly.try_emplace(&object);
  if (isNew)
    entry->second = spaceOf(object) == ConstantSpace || isOnlyLoaded(object, kernel);
  return entry->second;
}

bool Objects::isShared(const Value &object) {
  if (spaceOf(object) == LocalSpace)
    return true;
  // A shader's variables in global memory stand for the inputs and outputs of its stage.
  if (isa<GlobalVariable>(object) && stageOf(kernel) != Stage::Kernel)
    return false;
  return spaceOf(object) != PrivateSpace && !isa<ConstantData>(object) && !isReadOnly(object);
}

} // namespace lanewise::witness
