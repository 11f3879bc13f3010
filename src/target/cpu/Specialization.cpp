#include "target/cpu/Specialization.h"

#include "ir/Builtins.h"
#include "ir/KernelIR.h"
#include "ir/MemoryOrder.h"
#include "target/cpu/Guards.h"
#include "vectorize/Vectorize.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

bool isOnlyRead(const Argument &parameter) {
  SmallSetVector<const Value *, 16> pointers;
  pointers.insert(&parameter);
  for (size_t next = 0; next < pointers.size(); ++next)
    for (const Use &use : pointers[next]->uses()) {
      const User *user = use.getUser();
      if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(user))
        pointers.insert(user);
      else if (!isa<LoadInst, ICmpInst>(user) &&
               !(isa<MemTransferInst>(user) && use.getOperandNo() == 1))
        return false;
    }
  return true;
}

/// Whether every pointer into global memory is derived from a parameter or a variable. One that is
/// loaded from memory, or made from an integer, may point into any buffer.
bool knowsAllPointers(const Function &kernel) {
  return none_of(instructions(kernel), [](const Instruction &instruction) {
    const Type *type = instruction.getType()->getScalarType();
    return type->isPointerTy() && type->getPointerAddressSpace() != PrivateSpace &&
           type->getPointerAddressSpace() != LocalSpace &&
           !isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(instruction);
  });
}

/// Whether a work-item may be meant to see what another one writes during the launch.
bool communicates(const Function &kernel) {
  return any_of(instructions(kernel), [](const Instruction &instruction) {
    const Builtin *entry = builtinOf(instruction);
    return ordersMemory(instruction) ||
           (instruction.isAtomic() ? !instruction.use_empty() : instruction.isVolatile()) ||
           (entry && entry->kind == BuiltinKind::Probe);
  });
}

/// `noalias` also tells LLVM that no barrier changes the buffer (transform/NoAlias.h). So in a
/// kernel that communicates, only the buffers that it never writes get it.
void markDistinct(Function &kernel, ParameterSet distinct) {
  // A host can learn a variable's address, and pass that.
  const bool writesVariables =
      any_of(kernel.getParent()->globals(), [](const GlobalVariable &each) {
        return each.getAddressSpace() == GlobalSpace && !each.isConstant();
      });
  if (distinct == 0 || writesVariables || !knowsAllPointers(kernel))
    return;
  if (communicates(kernel))
    distinct &= ~writtenParameters(kernel);
  for (Argument &parameter : kernel.args())
    if (parameter.getType()->isPointerTy() && (distinct & parameterBit(parameter.getArgNo())))
      parameter.addAttr(Attribute::NoAlias);
}

void substitute(Function &kernel, const KnownValues &values) {
  for (Argument &parameter : kernel.args())
    if (const std::optional<uint64_t> value = values[parameter.getArgNo()];
        value && parameter.getType()->isIntegerTy())
      parameter.replaceAllUsesWith(ConstantInt::get(parameter.getType(), *value, false, true));
  for (Instruction &instruction : instructions(kernel))
    if (isBuiltinCall(instruction, BuiltinId::GlobalSize))
      if (const std::optional<unsigned> dimension = dimensionOf(instruction))
        if (const std::optional<uint64_t> size = values[kernel.arg_size() + *dimension])
          instruction.replaceAllUsesWith(ConstantInt::get(instruction.getType(), *size));
}

} // namespace

ParameterSet writtenParameters(const Function &kernel) {
  ParameterSet written = 0;
  for (const Argument &parameter : kernel.args())
    if (!isOnlyRead(parameter))
      written |= parameterBit(parameter.getArgNo());
  return written;
}

void specialize(Function &kernel, const Specialization &assumed) {
  // The guards come first, so that they are found in the same code as for the launcher.
  if (assumed.clipped)
    removeGuards(kernel);
  markDistinct(kernel, assumed.distinct);
  if (!assumed.values.empty())
    substitute(kernel, assumed.values);
  const auto isSmall = [&](const GlobalVariable &variable) {
    return kernel.getDataLayout().getTypeAllocSize(variable.getValueType()) < smallBufferBytes;
  };
  if (assumed.smallBuffers && knowsAllPointers(kernel) &&
      all_of(kernel.getParent()->globals(), isSmall))
    kernel.addFnAttr(smallBuffersAttribute);
}

} // namespace lanewise::cpu
