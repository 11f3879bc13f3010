#include "target/cpu/FastMath.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/MC/MCSubtargetInfo.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

/// Turns `x / y` into `x * (1 / y)` unless x is constant. The reciprocal can then leave a loop, or
/// be shared by several divisions. A divisor that was just computed for this use alone stays.
void takeReciprocal(Instruction &division) {
  Value *dividend = division.getOperand(0), *divisor = division.getOperand(1);
  const auto *source = dyn_cast<Instruction>(divisor);
  if (isa<Constant>(dividend) ||
      (source && source->hasOneUse() && source->getParent() == division.getParent()))
    return;
  IRBuilder<> builder(&division);
  builder.setFastMathFlags(division.getFastMathFlags());
  division.replaceAllUsesWith(builder.CreateFMul(
      dividend, builder.CreateFDiv(ConstantFP::get(division.getType(), 1), divisor)));
  division.eraseFromParent();
}

void fuse(Instruction &sum) {
  for (const unsigned side : {0U, 1U}) {
    auto *product = dyn_cast<Instruction>(sum.getOperand(side));
    if (!product || product->getOpcode() != Instruction::FMul || !product->hasAllowContract() ||
        !product->hasOneUse() || product->getParent() != sum.getParent())
      continue;
    IRBuilder<> builder(&sum);
    builder.setFastMathFlags(sum.getFastMathFlags());
    Value *factor = product->getOperand(0), *addend = sum.getOperand(1 - side);
    if (sum.getOpcode() == Instruction::FSub) {
      Value *&negated = side == 0 ? addend : factor;
      negated = builder.CreateFNeg(negated);
    }
    sum.replaceAllUsesWith(builder.CreateIntrinsic(Intrinsic::fmuladd, sum.getType(),
                                                   {factor, product->getOperand(1), addend}));
    sum.eraseFromParent();
    product->eraseFromParent();
    return;
  }
}

/// LLVM may round the product of an `fmuladd` whose factors have become constants, and not others.
void decideFusion(IntrinsicInst &call, bool hasFma) {
  IRBuilder<> builder(&call);
  builder.setFastMathFlags(call.getFastMathFlags());
  Value *left = call.getArgOperand(0), *right = call.getArgOperand(1),
        *addend = call.getArgOperand(2);
  call.replaceAllUsesWith(hasFma && call.getType()->getScalarSizeInBits() >= 32
                              ? builder.CreateFMA(left, right, addend)
                              : builder.CreateFAdd(builder.CreateFMul(left, right), addend));
  call.eraseFromParent();
}

void settle(Function &function, bool hasFma) {
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (instruction.getOpcode() == Instruction::FDiv && instruction.hasAllowReciprocal())
      takeReciprocal(instruction);
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (is_contained({Instruction::FAdd, Instruction::FSub}, instruction.getOpcode()) &&
        instruction.hasAllowContract())
      fuse(instruction);
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (auto *call = dyn_cast<IntrinsicInst>(&instruction);
        call && call->getIntrinsicID() == Intrinsic::fmuladd)
      decideFusion(*call, hasFma);
  for (Instruction &instruction : instructions(function))
    if (isa<FPMathOperator>(instruction)) {
      FastMathFlags kept;
      kept.setNoNaNs(instruction.hasNoNaNs());
      kept.setNoInfs(instruction.hasNoInfs());
      instruction.copyFastMathFlags(kept);
    }
  function.removeFnAttr("no-signed-zeros-fp-math");
}

} // namespace

void settleFastMath(Module &module, const TargetMachine &machine) {
  const bool hasFma =
      !machine.getTargetTriple().isX86() || machine.getMCSubtargetInfo()->checkFeatures("+fma");
  for (Function &function : module)
    settle(function, hasFma);
}

} // namespace lanewise::cpu
