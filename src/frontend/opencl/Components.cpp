#include "frontend/opencl/Components.h"

#include "ir/KernelIR.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise {
namespace {

/// The load of the old vector, if the store is clang's assignment to some of its components.
LoadInst *oldValueOf(StoreInst &store) {
  auto *change = dyn_cast<Instruction>(store.getValueOperand());
  if (!isa_and_present<InsertElementInst, ShuffleVectorInst>(change) || !change->hasOneUse() ||
      store.getPointerAddressSpace() == PrivateSpace)
    return nullptr;
  auto *old = dyn_cast<LoadInst>(change->getOperand(0));
  if (!old || !old->hasOneUse() || old->getPointerOperand() != store.getPointerOperand() ||
      old->getType() != change->getType() || old->getParent() != store.getParent() ||
      any_of(make_range(std::next(old->getIterator()), store.getIterator()),
             [](const Instruction &between) { return between.mayWriteToMemory(); }))
    return nullptr;
  // In `*p = p->wzyx`, the old components move.
  if (const auto *shuffle = dyn_cast<ShuffleVectorInst>(change))
    for (const ArrayRef<int> mask = shuffle->getShuffleMask(); auto [to, from] : enumerate(mask))
      if (size_t(from) != to && from < int(mask.size()))
        return nullptr;
  return old;
}

void storeComponents(StoreInst &store, Instruction &change) {
  IRBuilder<> builder(&store);
  Type *type = change.getType()->getScalarType();
  const Align alignment =
      commonAlignment(store.getAlign(), store.getDataLayout().getTypeAllocSize(type));
  const auto storeAt = [&](Value *index, Value *value) {
    builder.CreateAlignedStore(value, builder.CreateGEP(type, store.getPointerOperand(), index),
                               alignment, store.isVolatile());
  };
  const auto *shuffle = dyn_cast<ShuffleVectorInst>(&change);
  if (!shuffle)
    return storeAt(builder.CreateZExt(change.getOperand(2), builder.getInt64Ty()),
                   change.getOperand(1));
  for (const ArrayRef<int> mask = shuffle->getShuffleMask(); auto [to, from] : enumerate(mask))
    if (size_t(from) != to)
      storeAt(builder.getInt64(to),
              builder.CreateExtractElement(change.getOperand(1), from - mask.size()));
}

} // namespace

void storeOnlyAssignedComponents(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    auto *store = dyn_cast<StoreInst>(&instruction);
    LoadInst *old = store ? oldValueOf(*store) : nullptr;
    if (!old)
      continue;
    auto &change = *cast<Instruction>(store->getValueOperand());
    storeComponents(*store, change);
    store->eraseFromParent();
    change.eraseFromParent();
    old->eraseFromParent();
  }
}

} // namespace lanewise
