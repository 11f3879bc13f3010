#include "target/cpu/Scratch.h"

#include "ir/Builtins.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

constexpr uint64_t stackBytes = 64 << 10;
constexpr uint64_t cacheLine = 64;

} // namespace

VectorArrays::VectorArrays(Module &module)
    : storage(new GlobalVariable(module, ArrayType::get(Type::getInt8Ty(module.getContext()), 0),
                                 false, GlobalValue::ExternalLinkage, nullptr, "vector.arrays")) {
  storage->setAlignment(Align(cacheLine));
}

VectorArrays::Array VectorArrays::add(uint64_t size, Align alignment) {
  const Array array{alignTo(bytesPerVector, alignment), alignTo(size, alignment)};
  bytesPerVector = array.offset + array.size;
  storage->setAlignment(std::max(*storage->getAlign(), alignment));
  return array;
}

Value *VectorArrays::address(IRBuilderBase &builder, const Array &array) const {
  const auto times = [&](BuiltinId query, uint64_t bytes) {
    return builder.CreateNUWMul(
        builder.CreateZExt(createBuiltinCall(builder, query), builder.getInt64Ty()),
        builder.getInt64(bytes));
  };
  Value *start = builder.CreatePtrAdd(storage, times(BuiltinId::NumSubGroups, array.offset));
  return builder.CreatePtrAdd(start, times(BuiltinId::SubGroupId, array.size));
}

void layOutScratch(Function &function, Value &scratch, VectorArrays &arrays, GroupLayout &layout) {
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
      variable.eraseFromParent();
    }

  uint64_t onStack = 0;
  for (Instruction &instruction : make_early_inc_range(function.getEntryBlock()))
    if (auto *variable = dyn_cast<AllocaInst>(&instruction)) {
      const uint64_t size = *variable->getAllocationSize(sizes);
      if (onStack + size <= stackBytes) {
        onStack += size;
        continue;
      }
      place(*variable, size, variable->getAlign());
      variable->eraseFromParent();
    }

  place(*arrays.storage, 0, *arrays.storage->getAlign());
  arrays.storage->eraseFromParent();
  layout.bytesPerVector = arrays.bytesPerVector;
}

} // namespace lanewise::cpu
