#include "witness/Memory.h"

#include "witness/Objects.h"
#include "witness/Operations.h"

#include <llvm/Analysis/ConstantFolding.h>

using namespace llvm;

namespace lanewise::witness {

uint64_t Memory::addObject(const Value &value) {
  objects.push_back({&value, bytesOf(value, launch), spaceOf(value)});
  return objects.size() * spacing;
}

uint64_t Memory::choose(Input input) {
  const auto [entry, isNew] = chosen.try_emplace({input.holder, input.offset});
  const unsigned bits = input.type->getScalarSizeInBits();
  if (!isNew)
    return input.type->isIntegerTy() ? entry->second & maskTrailingOnes<uint64_t>(bits)
                                     : entry->second;
  if (input.type->isPointerTy())
    return entry->second = input.load ? addObject(*input.load) : 0;
  const Guess &guess = outcome.trial.guess;
  input.value = !input.type->isIntegerTy() ? bit_cast<uint64_t>(1.0)
                : bits <= 8 ? guess.flag
                            : (guess.first + integers++ * guess.step) & maxUIntN(bits - 1);
  outcome.inputs.push_back(input);
  return entry->second = input.value;
}

uint64_t Memory::valueOf(const Node &node) {
  if (node.op == Op::Input)
    return choose(
        {node.value, node.immediate * node.bits / 8, node.value->getType()->getScalarType()});
  const auto [entry, isNew] = addresses.try_emplace({node.value, 0});
  return isNew ? entry->second = addObject(*node.value) : entry->second;
}

uint64_t Memory::read(const Node &node, uint64_t address) {
  const Object *object = objectAt(address);
  if (!object)
    return 0;
  Type *type = node.value->getType()->getScalarType();
  const Constant *table = tableOf(*object->value);
  if (!table)
    return choose({object->value, uint64_t(offsetOf(address)), type, 0, node.value});
  const Constant *element =
      ConstantFoldLoadFromConst(const_cast<Constant *>(table), type, APInt(64, offsetOf(address)),
                                cast<Instruction>(node.value)->getDataLayout());
  return element ? numberOf(*element).value_or(0) : 0;
}

} // namespace lanewise::witness
