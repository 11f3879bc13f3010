#include "vectorize/LaneAddresses.h"

#include "vectorize/Widen.h"

#include <llvm/ADT/SmallVectorExtras.h>

using namespace llvm;

namespace lanewise {
namespace {

/// The step's one wide operand, if the step is better repeated for each lane than extracted from.
/// That is so for the last steps to an address, which the processor's addressing modes absorb, and
/// for adding to a value of another block, whose extraction can then be hoisted out of a loop.
const Value *wideOperandOf(const WideningState &lanes, const Value &value,
                           const BasicBlock *block) {
  const auto isHere = [&](const Value *each) {
    return isa<Instruction>(each) && cast<Instruction>(each)->getParent() == block;
  };
  const auto isAdd = [](const Value *each) {
    return cast<Instruction>(each)->getOpcode() == Instruction::Add;
  };
  if (!isHere(&value))
    return nullptr;
  const auto wide = filter_to_vector(cast<Instruction>(value).operand_values(),
                                     [&](const Value *operand) { return lanes.isWide(*operand); });
  if (wide.size() != 1)
    return nullptr;
  const bool gains = isa<GetElementPtrInst, SExtInst, ZExtInst>(value) ||
                     (isAdd(&value) && lanes.mask == lanes.allLanes() &&
                      (!isHere(wide.front()) || isAdd(wide.front())));
  return gains ? wide.front() : nullptr;
}

} // namespace

LaneAddresses addressesOf(WideningState &lanes, const Progression &progression) {
  return map_to_vector(seq<int64_t>(lanes.width), [&](int64_t lane) {
    return lanes.builder.CreatePtrAdd(progression.base,
                                      lanes.builder.getInt64(lane * progression.stride));
  });
}

LaneAddresses activeAddresses(WideningState &lanes, const Instruction &access) {
  const Value *source = getLoadStorePointerOperand(&access);
  SmallVector<const Instruction *> steps;
  while (const Value *operand = wideOperandOf(lanes, *source, access.getParent()))
    steps.push_back(cast<Instruction>(std::exchange(source, operand)));
  Value *sources = lanes.wideOf(*source);
  if (lanes.mask != lanes.allLanes())
    sources = lanes.blend(lanes.mask, sources, lanes.splat(lanes.scalarOf(*source)));
  return map_to_vector(seq(lanes.width), [&](unsigned lane) {
    Value *value = lanes.builder.CreateExtractElement(sources, lane);
    for (const Instruction *step : reverse(steps))
      value = copyWith(lanes, *step, [&](const Value &operand) {
        return lanes.isWide(operand) ? value : lanes.formOf(operand);
      });
    return value;
  });
}

LaneAddresses addressesOr(WideningState &lanes, const Instruction &access, Value *spare) {
  if (lanes.mask == lanes.allLanes())
    return activeAddresses(lanes, access);
  Value *addresses = lanes.blend(lanes.mask, lanes.wideOf(*getLoadStorePointerOperand(&access)),
                                 lanes.splat(spare));
  return map_to_vector(seq(lanes.width), [&](unsigned lane) {
    return lanes.builder.CreateExtractElement(addresses, lane);
  });
}

} // namespace lanewise
