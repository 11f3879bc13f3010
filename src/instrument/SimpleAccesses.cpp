#include "instrument/SimpleAccesses.h"

#include "abi/Probes.h"
#include "instrument/UnsetVariables.h"
#include "ir/KernelIR.h"
#include "transform/MemoryIntrinsics.h"
#include "transform/Passes.h"
#include "transform/WaitLoops.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise {
namespace {

/// An access group means nothing unless a loop names it, and SROA copies it to what it creates.
constexpr unsigned copyMetadata = LLVMContext::MD_access_group;

/// Does a load or a store in pieces.
class Splitter {
public:
  explicit Splitter(Instruction &whole)
      : whole(whole), builder(&whole), layout(whole.getDataLayout()) {}

  /// Stores `value` at that offset or, if it is null, returns what it loads there.
  Value *access(Type *type, Value *value, uint64_t offset) {
    if (type->isAggregateType())
      return accessFields(type, value, offset);
    const uint64_t bytes = layout.getTypeStoreSize(type);
    if (bytes <= probe::largestAccess)
      return accessPiece(type, value, offset);
    if (auto *vector = dyn_cast<FixedVectorType>(type))
      return accessComponents(*vector, value, offset);
    Type *integer = builder.getIntNTy(8 * bytes);
    auto *asBytes = FixedVectorType::get(builder.getInt8Ty(), bytes);
    Value *loaded = accessComponents(
        *asBytes,
        value ? builder.CreateBitCast(builder.CreateZExt(value, integer), asBytes) : value, offset);
    return value ? value : builder.CreateTrunc(builder.CreateBitCast(loaded, integer), type);
  }

private:
  Value *accessPiece(Type *type, Value *value, uint64_t offset) {
    Value *address =
        builder.CreatePtrAdd(getLoadStorePointerOperand(&whole), builder.getInt64(offset));
    const Align alignment = commonAlignment(getLoadStoreAlignment(&whole), offset);
    if (!value)
      return builder.CreateAlignedLoad(type, address, alignment, whole.isVolatile());
    builder.CreateAlignedStore(value, address, alignment, whole.isVolatile())
        ->copyMetadata(whole, copyMetadata);
    return value;
  }

  Value *accessFields(Type *type, Value *value, uint64_t offset) {
    auto *record = dyn_cast<StructType>(type);
    Value *loaded = PoisonValue::get(type);
    for (const unsigned index :
         seq<unsigned>(record ? record->getNumElements() : type->getArrayNumElements())) {
      Type *field = type->getContainedType(record ? index : 0);
      Value *part =
          access(field, value ? builder.CreateExtractValue(value, index) : nullptr,
                 offset + (record ? layout.getStructLayout(record)->getElementOffset(index)
                                  : index * layout.getTypeAllocSize(field)));
      if (!value)
        loaded = builder.CreateInsertValue(loaded, part, index);
    }
    return loaded;
  }

  Value *accessComponents(FixedVectorType &type, Value *value, uint64_t offset) {
    const uint64_t size = layout.getTypeStoreSize(type.getElementType());
    const unsigned step = probe::largestAccess / size;
    SmallVector<Value *> pieces;
    for (unsigned first = 0; first < type.getNumElements(); first += step) {
      const unsigned count = std::min(step, type.getNumElements() - first);
      pieces.push_back(accessPiece(
          FixedVectorType::get(type.getElementType(), count),
          value ? builder.CreateShuffleVector(value, createSequentialMask(first, count, 0)) : value,
          offset + first * size));
    }
    return value ? value : concatenateVectors(builder, pieces);
  }

  Instruction &whole;
  IRBuilder<> builder;
  const DataLayout &layout;
};

bool isTooLarge(const Instruction &instruction) {
  Type *type = isa<LoadInst, StoreInst>(instruction) ? getLoadStoreType(&instruction) : nullptr;
  return type && (type->isAggregateType() ||
                  instruction.getDataLayout().getTypeStoreSize(type) > probe::largestAccess);
}

} // namespace

void simplifyAccesses(Function &kernel) {
  for (Instruction *instruction : to_vector(make_pointer_range(instructions(kernel)))) {
    if (auto *bulk = dyn_cast<MemIntrinsic>(instruction); bulk && !isUnsetFill(*bulk)) {
      // Inferring address spaces makes the call anew, without its mark.
      if (isa<MemTransferInst>(bulk))
        bulk->setMetadata(copyMetadata, MDNode::getDistinct(kernel.getContext(), {}));
      expandMemoryIntrinsic(*bulk, Align(probe::largestAccess));
    } else if (isTooLarge(*instruction)) {
      auto *store = dyn_cast<StoreInst>(instruction);
      Value *result =
          Splitter(*instruction)
              .access(getLoadStoreType(instruction), store ? store->getValueOperand() : nullptr, 0);
      if (!store)
        instruction->replaceAllUsesWith(result);
      instruction->eraseFromParent();
    }
  }
}

void narrowComponentLoads(Function &kernel) {
  for (Instruction *instruction : to_vector(make_pointer_range(instructions(kernel)))) {
    auto *load = dyn_cast<LoadInst>(instruction);
    auto *vector = load ? dyn_cast<FixedVectorType>(load->getType()) : nullptr;
    if (!vector || !load->hasOneUse() || load->getPointerAddressSpace() == PrivateSpace ||
        vector->getScalarSizeInBits() < 8)
      continue;
    SmallVector<int> used;
    if (const auto *swizzle = dyn_cast<ShuffleVectorInst>(load->user_back());
        swizzle && swizzle->getOperand(0) == load && isa<UndefValue>(swizzle->getOperand(1)))
      append_range(used, swizzle->getShuffleMask());
    else if (isa<ExtractElementInst>(load->user_back()))
      if (const auto *index = dyn_cast<ConstantInt>(load->user_back()->getOperand(1)))
        used.push_back(int(index->getLimitedValue(INT_MAX)));
    const auto all = seq(int(vector->getNumElements()));
    const auto isUsed = [&](int index) { return is_contained(used, index); };
    if (used.empty() || all_of(all, isUsed))
      continue;
    IRBuilder<> builder(load);
    Type *type = vector->getElementType();
    const Align alignment = commonAlignment(load->getAlign(), vector->getScalarSizeInBits() / 8);
    Value *parts = Constant::getNullValue(vector);
    for (const int index : make_filter_range(all, isUsed))
      parts = builder.CreateInsertElement(
          parts,
          builder.CreateAlignedLoad(
              type, builder.CreateConstGEP1_32(type, load->getPointerOperand(), index), alignment,
              load->isVolatile()),
          index);
    load->replaceAllUsesWith(parts);
    load->eraseFromParent();
  }
}

void markCopies(Function &kernel) {
  MDNode *group = MDNode::getDistinct(kernel.getContext(), {});
  for (Instruction &instruction : instructions(kernel)) {
    // Clang stores a struct that a function has returned field by field.
    const auto *store = dyn_cast<StoreInst>(&instruction);
    const Value *value = store ? store->getValueOperand() : nullptr;
    const bool isCopy = store ? isTooLarge(*store) || isa<ExtractValueInst>(value)
                              : isa<MemTransferInst>(instruction);
    instruction.setMetadata(copyMetadata, isCopy ? group : nullptr);
  }
}

bool isPartOfCopy(const Instruction &store) { return store.hasMetadata(copyMetadata); }

void hideConstantOverruns(Function &kernel) {
  cantFail(runPasses(kernel, "mem2reg"));
  const DataLayout &layout = kernel.getDataLayout();
  for (Instruction &instruction : instructions(kernel)) {
    Value *address = getLoadStorePointerOperand(&instruction);
    APInt offset(64, 0);
    const auto *variable = dyn_cast_or_null<AllocaInst>(
        address ? address->stripAndAccumulateConstantOffsets(layout, offset, true) : nullptr);
    if (!variable ||
        offset.uadd_sat(APInt(64, layout.getTypeStoreSize(getLoadStoreType(&instruction))))
            .ule(*variable->getAllocationSize(layout)))
      continue;
    IRBuilder<> builder(&instruction);
    instruction.setOperand(
        isa<StoreInst>(instruction),
        builder.CreatePtrAdd(address, builder.CreateFreeze(builder.getInt64(0))));
  }
}

Type *accessedType(const Instruction &access) {
  return isa<LoadInst, StoreInst>(access) ? getLoadStoreType(&access)
                                          : access.getOperand(1)->getType();
}

Align accessAlignment(const Instruction &access) {
  if (const auto *update = dyn_cast<AtomicRMWInst>(&access))
    return update->getAlign();
  const auto *exchange = dyn_cast<AtomicCmpXchgInst>(&access);
  return exchange ? exchange->getAlign() : getLoadStoreAlignment(&access);
}

Value *accessedAddress(Instruction &instruction) {
  return const_cast<Value *>(addressOf(instruction));
}

} // namespace lanewise
