#include "target/cpu/Streams.h"

#include "ir/KernelIR.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

/// Counts the stores through the pointer, or gives more than `limit` if it has any other use.
unsigned storesThrough(const Value &pointer, unsigned limit) {
  unsigned count = 0;
  for (const Use &use : pointer.uses()) {
    const auto *store = dyn_cast<StoreInst>(use.getUser());
    if (isa<GetElementPtrInst, AddrSpaceCastInst>(use.getUser()))
      count += storesThrough(*use.getUser(), limit);
    else if (store && store->isSimple() &&
             use.getOperandNo() == StoreInst::getPointerOperandIndex())
      ++count;
    else
      return limit + 1;
    if (count > limit)
      break;
  }
  return count;
}

} // namespace

const Argument *outputOf(const StoreInst &store) {
  // A core combines the writes to only a few lines at a time.
  constexpr unsigned mostStores = 4;
  const auto *parameter = dyn_cast<Argument>(getUnderlyingObject(store.getPointerOperand()));
  return parameter && parameter->getType()->getPointerAddressSpace() == GlobalSpace &&
                 storesThrough(*parameter, mostStores) <= mostStores
             ? parameter
             : nullptr;
}

void markStreams(Function &kernel) {
  LLVMContext &context = kernel.getContext();
  MDNode *mark =
      MDNode::get(context, ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), 1)));
  for (Instruction &instruction : instructions(kernel))
    if (auto *store = dyn_cast<StoreInst>(&instruction))
      if (const Argument *output = outputOf(*store); output && output->hasNoAliasAttr())
        store->setMetadata(LLVMContext::MD_nontemporal, mark);
}

} // namespace lanewise::cpu
