#include "abi/Variables.h"

#include "abi/Launch.h"
#include "ir/SourceMarks.h"
#include "ir/Symbols.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace lanewise {

std::string sourceNameOf(const Value &variable) {
  const auto *global = dyn_cast<GlobalVariable>(&variable);
  if (!global && !variable.getName().starts_with("_Z"))
    // Inlining and SROA add suffixes, and clang keeps a parameter `n` in `n.addr`.
    return variable.getName().split('.').first.str();
  if (const MDNode *description = global ? global->getMetadata(variableMetadata) : nullptr)
    if (const auto *name = dyn_cast_or_null<MDString>(description->getOperand(0)))
      return name->getString().str();
  return variableNameOf(variable.getName());
}

SmallVector<uint64_t, 2> stridesOf(const Value &variable) {
  const auto *array = dyn_cast<AllocaInst>(&variable);
  const auto *global = dyn_cast<GlobalVariable>(&variable);
  SmallVector<uint64_t, 2> strides;
  if (!array && !global)
    return strides;
  if (const MDNode *stated =
          array ? array->getMetadata(stridesMetadata) : global->getMetadata(stridesMetadata))
    return to_vector_of<uint64_t, 2>(integersOf(stated));
  const DataLayout &layout = array ? array->getDataLayout() : global->getDataLayout();
  for (Type *type = array ? array->getAllocatedType() : global->getValueType();
       type->isArrayTy();) {
    type = type->getArrayElementType();
    strides.push_back(layout.getTypeAllocSize(type));
  }
  return strides;
}

uint64_t variableBytesOf(const Argument &parameter) {
  const MDNode *list = parameter.getParent()->getMetadata(initialValuesMetadata);
  const auto *entry = list && parameter.getArgNo() < list->getNumOperands()
                          ? dyn_cast_or_null<MDNode>(list->getOperand(parameter.getArgNo()))
                          : nullptr;
  const auto *size = entry && entry->getNumOperands() == 2
                         ? mdconst::dyn_extract_or_null<ConstantInt>(entry->getOperand(0))
                         : nullptr;
  return size ? size->getLimitedValue() : 0;
}

std::string elementOf(StringRef name, ArrayRef<uint64_t> strides, int64_t offset) {
  std::string text = name.str();
  for (const uint64_t stride : strides) {
    const int64_t size = std::max<int64_t>(int64_t(stride), 1),
                  index = divideFloorSigned(offset, size);
    text += "[" + std::to_string(index) + "]";
    offset -= index * size;
  }
  return text;
}

} // namespace lanewise
