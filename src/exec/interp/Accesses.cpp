#include "exec/interp/Accesses.h"

#include "exec/interp/Memory.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise::interp {
namespace {

constexpr uint64_t largestRequest = 16;

uint64_t unitOf(const MemIntrinsic &call) {
  const auto *length = dyn_cast<ConstantInt>(call.getLength());
  uint64_t unit = MinAlign(largestRequest, length ? length->getZExtValue() : 1);
  unit = MinAlign(unit, call.getDestAlign().valueOrOne().value());
  if (const auto *transfer = dyn_cast<MemTransferInst>(&call))
    unit = MinAlign(unit, transfer->getSourceAlign().valueOrOne().value());
  return unit;
}

} // namespace

bool accessesMemory(const Instruction &instruction) {
  return isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst, MemTransferInst, MemSetInst>(
      instruction);
}

Accesses accessesOf(const Instruction &instruction, function_ref<uint64_t(unsigned)> operand) {
  Accesses accesses;
  const auto add = [&](AccessKind kind, unsigned pointer, uint64_t offset, uint64_t size,
                       uint64_t unit) {
    accesses.push_back({kind, instruction.getOperand(pointer)->getType()->getPointerAddressSpace(),
                        operand(pointer) + offset, size, unit});
  };
  const auto addValue = [&](AccessKind kind, unsigned pointer, const Value &value) {
    forEachPart(instruction.getDataLayout(), *value.getType(), 0,
                [&](uint64_t offset, unsigned width, unsigned count) {
                  add(kind, pointer, offset, divideCeil(width * count, 8), largestRequest);
                });
  };
  if (const auto *call = dyn_cast<MemIntrinsic>(&instruction)) {
    if (isa<MemTransferInst>(call))
      add(AccessKind::Load, 1, 0, operand(2), unitOf(*call));
    add(AccessKind::Store, 0, 0, operand(2), unitOf(*call));
  } else if (isa<LoadInst>(instruction)) {
    addValue(AccessKind::Load, 0, instruction);
  } else if (isa<StoreInst>(instruction)) {
    addValue(AccessKind::Store, 1, *instruction.getOperand(0));
  } else {
    addValue(AccessKind::Atomic, 0, *instruction.getOperand(1));
  }
  return accesses;
}

} // namespace lanewise::interp
