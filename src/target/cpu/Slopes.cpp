#include "target/cpu/Slopes.h"

#include "ir/KernelIR.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::cpu {
namespace {

constexpr Slope irregular{Slope::Irregular};
/// A slope reaches the phis of this many nested loops.
constexpr unsigned mostRounds = 3;

Slope sum(Slope left, Slope right) {
  const Slope::Kind kind = std::max(left.kind, right.kind);
  return {kind, kind == Slope::Known ? int64_t(uint64_t(left.step) + right.step) : 0};
}

Slope scaled(Slope slope, int64_t factor) {
  return {slope.kind, int64_t(uint64_t(slope.step) * factor)};
}

/// For a choice between two values. One that does not change is taken for a border, as in a clamp.
Slope either(Slope left, Slope right) {
  return left.isZero() || left == right ? right : right.isZero() ? left : irregular;
}

/// The instruction that computes a counter's next value, looking through casts.
const Instruction *nextOf(const PHINode &phi, const Loop &loop) {
  const BasicBlock *latch = loop.getLoopLatch();
  const Value *next = latch ? phi.getIncomingValueForBlock(latch) : nullptr;
  if (isa_and_present<TruncInst>(next))
    next = cast<Instruction>(next)->getOperand(0);
  return dyn_cast_or_null<Instruction>(next);
}

} // namespace

const Value *incrementOf(const PHINode &phi, const Loop &loop) {
  const Instruction *next = nextOf(phi, loop);
  const auto counter = m_ZExtOrSExtOrSelf(m_Specific(&phi));
  Value *increment = nullptr;
  if (!next || match(next, m_c_Add(counter, m_Value(increment))) ||
      match(next, m_Sub(counter, m_Value(increment))))
    return increment;
  return isa<GetElementPtrInst>(next) && next->getNumOperands() == 2 && next->getOperand(0) == &phi
             ? next->getOperand(1)
             : nullptr;
}

Slopes::Slopes(const Function &function, const DominatorTree &dominators, const LoopInfo &loops,
               function_ref<bool(const Instruction &)> isId) {
  const auto slopeOf = [&](const Instruction &instruction) {
    if (isId(instruction))
      return Slope{Slope::Known, 1};
    const Slope slope = fromOperands(instruction);
    const BasicBlock *block = instruction.getParent();
    // Work-items also differ in what their own variables hold, and in the path that they came by.
    const bool differs =
        isa<LoadInst>(instruction)
            ? getLoadStoreAddressSpace(&instruction) == PrivateSpace
            : isa<PHINode>(instruction) && !loops.isLoopHeader(block) &&
                  !of(*dominators.getNode(block)->getIDom()->getBlock()->getTerminator()).isZero();
    return differs && slope.isZero() ? irregular : slope;
  };
  const ReversePostOrderTraversal order(&function);
  bool changed = true;
  for (unsigned round = 0; changed && round < (loops.empty() ? 1 : mostRounds); ++round) {
    changed = false;
    for (const BasicBlock *block : order)
      for (const Instruction &instruction : *block)
        if (const Slope slope = slopeOf(instruction); slope != of(instruction)) {
          slopes[&instruction] = slope;
          changed = true;
        }
  }
}

Slopes::Slopes(Loop &loop, const LoopInfo &loops) {
  for (const PHINode &phi : loop.getHeader()->phis()) {
    const Value *increment = incrementOf(phi, loop);
    Slope slope = increment ? Slope{Slope::Symbolic} : irregular;
    if (const auto *constant = dyn_cast_or_null<ConstantInt>(increment);
        constant && constant->getBitWidth() <= 64) {
      const Instruction &next = *nextOf(phi, loop);
      slope = {Slope::Known, constant->getSExtValue()};
      if (next.getOpcode() == Instruction::Sub)
        slope = scaled(slope, -1);
      else if (isa<GetElementPtrInst>(next))
        slope = scaled(slope, gep_type_begin(next).getSequentialElementStride(phi.getDataLayout()));
    }
    slopes[&phi] = slope;
  }
  LoopBlocksRPO order(&loop);
  order.perform(&loops);
  for (const BasicBlock *block : order)
    for (const Instruction &instruction : *block)
      if (!slopes.contains(&instruction))
        if (const Slope slope = fromOperands(instruction); !slope.isZero())
          slopes[&instruction] = slope;
}

Slope Slopes::ofProduct(const Value &left, const Value &right) const {
  if (!of(right).isZero())
    return of(left).isZero() ? ofProduct(right, left) : irregular;
  const auto *constant = dyn_cast<ConstantInt>(&right);
  return constant && constant->getBitWidth() <= 64 ? scaled(of(left), constant->getSExtValue())
                                                   : sum(of(left), {Slope::Symbolic});
}

Slope Slopes::fromOperands(const Instruction &instruction) const {
  if (all_of(instruction.operand_values(), [&](const Value *each) { return of(*each).isZero(); }))
    return {};
  if (!instruction.getType()->isIntOrPtrTy())
    return irregular;
  const auto operand = [&](unsigned index) { return of(*instruction.getOperand(index)); };
  if (isa<MinMaxIntrinsic>(instruction))
    return either(operand(0), operand(1));
  switch (instruction.getOpcode()) {
  case Instruction::Trunc:
  case Instruction::ZExt:
  case Instruction::SExt:
  case Instruction::Freeze:
  case Instruction::AddrSpaceCast:
    return operand(0);
  case Instruction::Add:
  case Instruction::Or:
  case Instruction::Xor:
    return sum(operand(0), operand(1));
  case Instruction::Sub:
    return sum(operand(0), scaled(operand(1), -1));
  case Instruction::Mul:
    return ofProduct(*instruction.getOperand(0), *instruction.getOperand(1));
  case Instruction::Shl:
    if (const auto *amount = dyn_cast<ConstantInt>(instruction.getOperand(1)))
      return scaled(operand(0), int64_t(1) << amount->getLimitedValue(62));
    return operand(1).isZero() ? sum(operand(0), {Slope::Symbolic}) : irregular;
  case Instruction::And:
    return either(operand(0), operand(1));
  // These split an index into a column and a row, and neighbours are mostly in one row.
  case Instruction::URem:
  case Instruction::SRem:
    return operand(0).is(1) && operand(1).isZero() ? operand(0) : irregular;
  case Instruction::UDiv:
  case Instruction::SDiv:
  case Instruction::LShr:
  case Instruction::AShr:
    return operand(0).is(1) && operand(1).isZero() ? Slope{} : irregular;
  case Instruction::Select: {
    const Slope slope = either(operand(1), operand(2));
    return slope.isZero() ? irregular : slope;
  }
  case Instruction::PHI: {
    Slope slope;
    for (const Value *incoming : instruction.operand_values())
      slope = either(slope, of(*incoming));
    return slope;
  }
  case Instruction::GetElementPtr: {
    Slope slope = operand(0);
    for (auto step = gep_type_begin(instruction); step != gep_type_end(instruction); ++step)
      if (!step.isStruct())
        slope = sum(slope, scaled(of(*step.getOperand()),
                                  step.getSequentialElementStride(instruction.getDataLayout())));
    return slope;
  }
  default:
    return irregular;
  }
}

} // namespace lanewise::cpu
