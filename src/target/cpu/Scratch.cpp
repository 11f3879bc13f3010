#include "target/cpu/Scratch.h"

#include "abi/Probes.h"
#include "ir/Builtins.h"
#include "ir/KernelIR.h"
#include "support/CacheLine.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::cpu {
namespace {

constexpr uint64_t stackBytes = 64 << 10;

/// Adds alias scopes to local variables, local buffers and the vector arrays. Once they all lie in
/// scratch memory, alias analysis could not otherwise tell them apart.
void markDisjoint(Function &function, Value &scratch, const VectorArrays &arrays) {
  MapVector<const Value *, SmallVector<Instruction *>> accesses;
  for (Instruction &instruction : instructions(function)) {
    const Value *address = getLoadStorePointerOperand(&instruction);
    if (!address)
      match(&instruction,
            m_CombineOr(m_Intrinsic<Intrinsic::masked_load>(m_Value(address)),
                        m_Intrinsic<Intrinsic::masked_store>(m_Value(), m_Value(address))));
    const Value *object = address ? getUnderlyingObject(address) : nullptr;
    if (object == &scratch || object == arrays.storage ||
        (isa_and_present<GlobalVariable>(object) &&
         object->getType()->getPointerAddressSpace() == LocalSpace))
      accesses[object].push_back(&instruction);
  }
  MDBuilder builder(function.getContext());
  MDNode *domain = builder.createAnonymousAliasScopeDomain();
  SmallVector<Metadata *> scopes(accesses.size());
  for (Metadata *&scope : scopes)
    scope = builder.createAnonymousAliasScope(domain);
  for (auto [index, entry] : enumerate(accesses)) {
    // For each pair of objects, it is enough that one lists the other's scope as `noalias`.
    for (const auto &[kind, list] :
         {std::pair(LLVMContext::MD_alias_scope, ArrayRef(scopes).slice(index, 1)),
          std::pair(LLVMContext::MD_noalias, ArrayRef(scopes).take_front(index))})
      for (Instruction *access : entry.second)
        access->setMetadata(kind, MDNode::concatenate(access->getMetadata(kind),
                                                      MDNode::get(function.getContext(), list)));
  }
}

} // namespace

VectorArrays::VectorArrays(Module &module)
    : storage(module.getOrInsertGlobal("lanewise.vector.arrays",
                                       ArrayType::get(Type::getInt8Ty(module.getContext()), 0))) {
  storage->setAlignment(std::max(storage->getAlign().valueOrOne(), Align(cacheLine)));
}

VectorArrays::Array VectorArrays::add(uint64_t size, Align alignment) {
  const Array array{alignTo(bytesPerVector, alignment), alignTo(size, alignment)};
  bytesPerVector = array.offset + array.size;
  storage->setAlignment(std::max(*storage->getAlign(), alignment));
  return array;
}

VectorArrays::Array VectorArrays::add(Type &element) {
  const DataLayout &layout = storage->getDataLayout();
  return add(layout.getTypeAllocSize(&element), layout.getPrefTypeAlign(&element));
}

SmallVector<VectorArrays::Array> VectorArrays::addRecords(ArrayRef<Type *> fields) {
  const DataLayout &layout = storage->getDataLayout();
  SmallVector<uint64_t> offsets;
  uint64_t size = 0;
  Align alignment;
  for (Type *type : fields) {
    offsets.push_back(alignTo(size, layout.getPrefTypeAlign(type)));
    size = offsets.back() + layout.getTypeAllocSize(type);
    alignment = std::max(alignment, layout.getPrefTypeAlign(type));
  }
  const Array records = add(size, alignment);
  return map_to_vector(offsets,
                       [&](uint64_t field) { return Array{records.offset, records.size, field}; });
}

Value *VectorArrays::address(IRBuilderBase &builder, const Array &array) const {
  return address(builder, array, createBuiltinCall(builder, BuiltinId::SubGroupId));
}

Value *VectorArrays::address(IRBuilderBase &builder, const Array &array, Value *vector) const {
  const auto times = [&](Value *count, uint64_t bytes) {
    return builder.CreateNUWMul(builder.CreateZExt(count, builder.getInt64Ty()),
                                builder.getInt64(bytes));
  };
  Value *start = builder.CreatePtrAdd(
      storage, times(createBuiltinCall(builder, BuiltinId::NumSubGroups), array.offset));
  Value *element = builder.CreatePtrAdd(start, times(vector, array.size));
  return array.field == 0 ? element : builder.CreatePtrAdd(element, builder.getInt64(array.field));
}

uint64_t layOutScratch(Function &function, Value &scratch, GroupLayout &layout,
                       bool separatesSpaces) {
  const VectorArrays arrays(*function.getParent());
  markDisjoint(function, scratch, arrays);
  const DataLayout &sizes = function.getDataLayout();
  const auto place = [&](Value &variable, uint64_t size, Align alignment) {
    const uint64_t offset = alignTo(layout.localBytes, std::max(alignment, Align(cacheLine)));
    layout.localBytes = offset + size;
    if (auto *constant = dyn_cast<Constant>(&variable))
      convertUsersOfConstantsToInstructions(constant);
    IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
    variable.replaceAllUsesWith(builder.CreateAddrSpaceCast(
        builder.CreateInBoundsPtrAdd(&scratch, builder.getInt64(offset)), variable.getType()));
  };

  for (GlobalVariable &variable : make_early_inc_range(function.getParent()->globals()))
    if (variable.getAddressSpace() == LocalSpace) {
      place(variable, sizes.getTypeAllocSize(variable.getValueType()),
            sizes.getPreferredAlign(&variable));
      layout.localBytes += variable.hasMetadata(probe::gapMetadata);
      variable.eraseFromParent();
    }

  const uint64_t privateStart = layout.localBytes += separatesSpaces;
  uint64_t onStack = 0;
  for (Instruction &instruction : make_early_inc_range(function.getEntryBlock()))
    if (auto *variable = dyn_cast<AllocaInst>(&instruction)) {
      const uint64_t size = *variable->getAllocationSize(sizes);
      if (!separatesSpaces && onStack + size <= stackBytes) {
        onStack += size;
        continue;
      }
      place(*variable, size, variable->getAlign());
      variable->eraseFromParent();
    }

  place(*arrays.storage, 0, *arrays.storage->getAlign());
  arrays.storage->eraseFromParent();
  return privateStart;
}

} // namespace lanewise::cpu
