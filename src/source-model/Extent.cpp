#include "source-model/Extent.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/IntrinsicInst.h>

#include <map>

using namespace llvm;

namespace lanewise::source_model {
namespace {

constexpr uint64_t largestRequest = 16;

Extent inUnits(uint64_t bytes, Align alignment) {
  return {bytes, 0, unsigned(MinAlign(bytes | largestRequest, alignment.value()))};
}

Extent extentOfValue(const Instruction &access, Type *type) {
  const uint64_t bytes = access.getDataLayout().getTypeAllocSize(type).getKnownMinValue();
  const uint64_t used = access.getDataLayout().getTypeStoreSize(type).getKnownMinValue();
  return type->isAggregateType()
             ? inUnits(bytes, getLoadStoreAlignment(&access))
             : Extent{bytes, bytes - used, unsigned(std::min(used, largestRequest))};
}

/// Returns, by offset, the loads or the stores around `access` that have its location and its base.
std::map<int64_t, const Instruction *> piecesAround(const Instruction &access) {
  constexpr unsigned farthest = 128;
  const auto baseOf = [&](const Instruction &piece, int64_t &offset) {
    return GetPointerBaseWithConstantOffset(getLoadStorePointerOperand(&piece), offset,
                                            access.getDataLayout());
  };
  int64_t offset = 0;
  const Value *base = baseOf(access, offset);
  std::map<int64_t, const Instruction *> pieces{{offset, &access}};
  for (const bool forwards : {false, true}) {
    const Instruction *other = &access;
    for (unsigned distance = 0; distance < farthest; ++distance) {
      other = forwards ? other->getNextNode() : other->getPrevNode();
      if (!other || !other->getDebugLoc() || other->getDebugLoc() != access.getDebugLoc())
        break;
      if (other->getOpcode() == access.getOpcode() && baseOf(*other, offset) == base)
        pieces.try_emplace(offset, other);
    }
  }
  return pieces;
}

Extent extentOfLoadOrStore(const Instruction &access) {
  const Extent own = extentOfValue(access, getLoadStoreType(&access));
  const std::map<int64_t, const Instruction *> pieces = piecesAround(access);
  if (pieces.size() == 1)
    return own;
  const auto [begin, first] = *pieces.begin();
  uint64_t bytes = 0;
  for (const auto [offset, piece] : pieces) {
    if (uint64_t(offset) - begin != bytes)
      return own;
    bytes += extentOfValue(*piece, getLoadStoreType(piece)).bytes;
  }
  Extent whole = inUnits(bytes, getLoadStoreAlignment(first));
  whole.requestBytes = std::max(whole.requestBytes, own.requestBytes);
  return whole;
}

} // namespace

std::optional<Extent> extentOf(const Instruction &access) {
  if (isa<LoadInst, StoreInst>(access))
    return extentOfLoadOrStore(access);
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(access))
    return inUnits(access.getDataLayout().getTypeAllocSize(access.getOperand(1)->getType()),
                   Align(largestRequest));
  const auto *bulk = dyn_cast<MemIntrinsic>(&access);
  const auto *length = bulk ? dyn_cast<ConstantInt>(bulk->getLength()) : nullptr;
  if (!length)
    return std::nullopt;
  Align alignment = bulk->getDestAlign().valueOrOne();
  if (const auto *copy = dyn_cast<MemTransferInst>(bulk))
    alignment = std::min(alignment, copy->getSourceAlign().valueOrOne());
  return inUnits(length->getLimitedValue(), alignment);
}

} // namespace lanewise::source_model
