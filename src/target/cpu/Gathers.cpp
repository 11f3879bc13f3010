#include "target/cpu/Gathers.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

/// A call to `llvm.masked.gather` or `llvm.masked.scatter`.
struct IndexedAccess {
  IntrinsicInst *call;

  bool stores() const { return call->getIntrinsicID() == Intrinsic::masked_scatter; }
  bool isIndexed() const { return stores() || call->getIntrinsicID() == Intrinsic::masked_gather; }
  Use &addresses() const { return call->getArgOperandUse(stores() ? 1 : 0); }
  Use &mask() const { return call->getArgOperandUse(stores() ? 2 : 1); }
  /// What a scatter stores, or what a gather gives its inactive lanes.
  Use &values() const { return call->getArgOperandUse(stores() ? 0 : 2); }
  FixedVectorType *type() const { return cast<FixedVectorType>(values()->getType()); }
  Align alignment() const { return call->getParamAlign(addresses().getOperandNo()).valueOrOne(); }
};

bool hasInstruction(const IndexedAccess &access, const TargetTransformInfo &target) {
  FixedVectorType *type = access.type();
  const Align alignment = access.alignment();
  return access.stores() ? target.isLegalMaskedScatter(type, alignment) &&
                               !target.forceScalarizeMaskedScatter(type, alignment)
                         : target.isLegalMaskedGather(type, alignment) &&
                               !target.forceScalarizeMaskedGather(type, alignment);
}

void unmask(const IndexedAccess &access, AllocaInst &dummy) {
  IRBuilder<> builder(access.call);
  Value *mask = access.mask();
  Value *unused =
      builder.CreateAddrSpaceCast(&dummy, access.addresses()->getType()->getScalarType());
  access.addresses().set(
      builder.CreateSelect(mask, access.addresses(),
                           builder.CreateVectorSplat(access.type()->getNumElements(), unused)));
  access.mask().set(Constant::getAllOnesValue(mask->getType()));
  // The access now also touches the dummy, which its alias scopes and the like do not allow for.
  access.call->dropUnknownNonDebugMetadata();
  if (access.stores() || isa<UndefValue>(access.values()))
    return;
  builder.SetInsertPoint(access.call->getNextNode());
  Value *blend = builder.Insert(SelectInst::Create(mask, access.call, access.values()));
  access.call->replaceUsesWithIf(blend, [&](Use &use) { return use.getUser() != blend; });
}

} // namespace

void unmaskGathers(Function &function, const TargetMachine &machine) {
  const TargetTransformInfo target = machine.getTargetTransformInfo(function);
  AllocaInst *dummy = nullptr;
  for (Instruction &instruction : instructions(function)) {
    const IndexedAccess access{dyn_cast<IntrinsicInst>(&instruction)};
    if (!access.call || !access.isIndexed() || isa<Constant>(access.mask()) ||
        access.type()->getScalarSizeInBits() > 64 || hasInstruction(access, target))
      continue;
    if (!dummy) {
      IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
      dummy = builder.CreateAlloca(builder.getInt64Ty());
    }
    dummy->setAlignment(std::max(dummy->getAlign(), access.alignment()));
    unmask(access, *dummy);
  }
}

} // namespace lanewise::cpu
