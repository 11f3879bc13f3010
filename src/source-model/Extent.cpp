#include "source-model/Extent.h"

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise::source_model {

std::optional<Extent> extentOf(const Instruction &access) {
  constexpr uint64_t largestRequest = 16;
  const auto inUnits = [&](uint64_t bytes, Align alignment) {
    return Extent{bytes, unsigned(MinAlign(bytes | largestRequest, alignment.value()))};
  };
  if (const auto *bulk = dyn_cast<MemIntrinsic>(&access)) {
    const auto *length = dyn_cast<ConstantInt>(bulk->getLength());
    if (!length)
      return std::nullopt;
    Align alignment = bulk->getDestAlign().valueOrOne();
    if (const auto *copy = dyn_cast<MemTransferInst>(bulk))
      alignment = std::min(alignment, copy->getSourceAlign().valueOrOne());
    return inUnits(length->getLimitedValue(), alignment);
  }
  const bool isAtomic = isa<AtomicRMWInst, AtomicCmpXchgInst>(access);
  if (!isAtomic && !isa<LoadInst, StoreInst>(access))
    return std::nullopt;
  Type *type = isAtomic ? access.getOperand(1)->getType() : getLoadStoreType(&access);
  const uint64_t bytes = access.getDataLayout().getTypeAllocSize(type).getKnownMinValue();
  return type->isAggregateType() ? inUnits(bytes, getLoadStoreAlignment(&access))
                                 : Extent{bytes, unsigned(std::min(bytes, largestRequest))};
}

} // namespace lanewise::source_model
