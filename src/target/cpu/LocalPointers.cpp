#include "target/cpu/LocalPointers.h"

#include "ir/KernelIR.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

/// Null unless the instruction is an atomic or a volatile access.
Use *synchronizingAddressOf(Instruction &instruction) {
  if (!isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction) ||
      (!instruction.isAtomic() && !instruction.isVolatile()))
    return nullptr;
  return &instruction.getOperandUse(isa<StoreInst>(instruction) ? 1 : 0);
}

bool pointsOnlyToLocalMemory(const Value &pointer) {
  SmallVector<const Value *> objects;
  getUnderlyingObjects(&pointer, objects, nullptr, /*MaxLookup=*/0);
  return all_of(objects, [](const Value *object) {
    return object->getType()->getPointerAddressSpace() == LocalSpace;
  });
}

} // namespace

void exposeLocalAtomics(Function &function) {
  for (Instruction &instruction : instructions(function)) {
    Use *address = synchronizingAddressOf(instruction);
    if (!address || address->get()->getType()->getPointerAddressSpace() != GenericSpace ||
        !pointsOnlyToLocalMemory(*address->get()))
      continue;
    IRBuilder<> builder(&instruction);
    address->set(builder.CreateAddrSpaceCast(*address, builder.getPtrTy(LocalSpace)));
  }
}

} // namespace lanewise::cpu
