// Large arrays and structures. Such a value stays in private memory and is copied by loops, so that
// the code does not grow with the size of its type.
#include "frontend/spirv/Translator.h"

using namespace llvm;

namespace lanewise::spirv {
namespace {

bool isLarge(const DataType &type) { return type.parts > 256; }

bool isPlainMemory(const Item &place) {
  return !place.reader && !place.query && !place.holdsDescriptor && !place.descriptorIndex;
}

/// False if the constant has other parts than numbers in their natural layout.
bool writeBytes(const Constant &value, const DataType &type, MutableArrayRef<uint8_t> bytes) {
  if (type.isAggregate() || type.kind == DataType::Vector)
    return all_of(seq(type.partCount()), [&](uint64_t index) {
      const bool isMember = type.kind == DataType::Struct;
      const uint64_t offset = isMember ? type.members[index].offset : index * type.stride;
      const Constant *part = value.getAggregateElement(index);
      return part && offset <= bytes.size() &&
             !(isMember && type.members[index].matrix.stride != 0) &&
             writeBytes(*part, type.part(index), bytes.drop_front(offset));
    });
  if (!isa<ConstantInt, ConstantFP>(value) || type.size > bytes.size())
    return false;
  const APInt bits = isa<ConstantInt>(value) ? cast<ConstantInt>(value).getValue()
                                             : cast<ConstantFP>(value).getValue().bitcastToAPInt();
  StoreIntToMemory(bits.zext(8 * type.size), bytes.data(), type.size);
  return true;
}

} // namespace

void Translator::copy(const Item &to, const Item &from) {
  const DataType &type = *from.pointee;
  if (fault)
    return;
  if (!isLarge(type))
    return store(to, load(from, std::nullopt), std::nullopt);
  const auto copyPart = [&](Value *index) { copy(step(to, index, true), step(from, index, true)); };
  if (type.kind == DataType::Struct) {
    for (uint64_t index = 0; index < type.partCount() && charge(1); ++index)
      copyPart(builder.getInt64(index));
    return;
  }
  BasicBlock *before = builder.GetInsertBlock();
  BasicBlock *loop = BasicBlock::Create(context, "copy", root.function);
  builder.CreateBr(loop);
  builder.SetInsertPoint(loop);
  PHINode *index = builder.CreatePHI(builder.getInt64Ty(), 2);
  copyPart(index);
  Value *next = builder.CreateNUWAdd(index, builder.getInt64(1));
  index->addIncoming(builder.getInt64(0), before);
  index->addIncoming(next, builder.GetInsertBlock());
  BasicBlock *after = BasicBlock::Create(context, "copied", root.function);
  builder.CreateCondBr(builder.CreateICmpULT(next, builder.getInt64(type.count)), loop, after);
  builder.SetInsertPoint(after);
}

Value *Translator::loadValue(const Item &place, MaybeAlign alignment) {
  if (!isLarge(*place.pointee) || !isPlainMemory(place) || !activation)
    return load(place, alignment);
  const Item kept{.ir = allocate(*current, *place.pointee),
                  .type = place.type,
                  .pointee = place.pointee,
                  .matrix = place.matrix};
  copy(kept, place);
  LoadInst *standIn = builder.CreateLoad(place.pointee->ir, kept.ir);
  root.keptValues[standIn] = {kept, current};
  return standIn;
}

void Translator::storeValue(const Item &place, Value *value, MaybeAlign alignment) {
  const DataType &type = *place.pointee;
  if (!isLarge(type) || !isPlainMemory(place))
    return store(place, value, alignment);
  if (root.keptValues.contains(value))
    return copy(place, root.keptValues.lookup(value).place);
  // Only in private memory is the padding ours to overwrite.
  if (const auto *table = dyn_cast<Constant>(value);
      table && place.ir->getType() == builder.getPtrTy() && place.matrix.stride == 0 &&
      charge(std::max(type.parts, type.size) / 16)) {
    std::vector<uint8_t> bytes(type.size);
    if (writeBytes(*table, type, bytes)) {
      Constant *data = ConstantDataArray::get(context, bytes);
      GlobalVariable *global = makeGlobal(data->getType(), "table", ConstantSpace);
      global->setInitializer(data);
      global->setConstant(true);
      global->setAlignment(type.alignment);
      builder.CreateMemCpy(place.ir, type.alignment, global, type.alignment, type.size);
      return;
    }
  }
  store(place, value, alignment);
}

void Translator::replaceKeptValues() {
  for (const auto &[value, kept] : root.keptValues) {
    auto *standIn = cast<Instruction>(value);
    current = kept.statement;
    at = *current;
    builder.SetInsertPoint(standIn);
    if (!standIn->use_empty())
      standIn->replaceAllUsesWith(load(kept.place, std::nullopt));
    builder.ClearInsertionPoint();
    standIn->eraseFromParent();
  }
}

} // namespace lanewise::spirv
