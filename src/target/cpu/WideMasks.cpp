#include "target/cpu/WideMasks.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::cpu {
namespace {

constexpr unsigned lanesInRegister = 8;

unsigned lanesOf(const Value &vector) {
  return cast<FixedVectorType>(vector.getType())->getNumElements();
}

bool isMask(const Value &value) {
  return value.getType()->isVectorTy() && value.getType()->isIntOrIntVectorTy(1) &&
         lanesOf(value) % lanesInRegister == 0;
}

Type *wideType(const Value &mask) { return mask.getType()->getWithNewBitWidth(32); }

/// Whether it makes a mask from masks alone, so that it can work on the wide ones.
bool combinesMasks(const Instruction &instruction) {
  return isMask(instruction) &&
         (instruction.isBitwiseLogicOp() || isa<PHINode, FreezeInst, SelectInst>(instruction) ||
          (isa<ShuffleVectorInst>(instruction) && isMask(*instruction.getOperand(0))));
}

class MaskWidener {
public:
  void run(Function &function) {
    EliminateUnreachableBlocks(function);
    SmallVector<Instruction *> masks;
    for (BasicBlock *block : ReversePostOrderTraversal(&function))
      for (Instruction &instruction : *block)
        if (isMask(instruction))
          masks.push_back(&instruction);
    SmallVector<WeakTrackingVH> added;
    for (Instruction *mask : masks)
      added.emplace_back(wide[mask] = widen(*mask));
    for (Instruction *mask : masks)
      if (auto *phi = dyn_cast<PHINode>(mask))
        for (auto [incoming, block] : zip(phi->incoming_values(), phi->blocks()))
          cast<PHINode>(wide[phi])->addIncoming(wideOf(*incoming), block);
    for (Instruction *mask : masks)
      for (Use &use : make_early_inc_range(mask->uses()))
        replace(use, *mask);

    erase_if(masks, [](const Instruction *mask) { return !combinesMasks(*mask); });
    for (Instruction *mask : masks)
      mask->dropAllReferences();
    for (Instruction *mask : masks)
      mask->eraseFromParent();
    RecursivelyDeleteTriviallyDeadInstructionsPermissive(added);
  }

private:
  Value *wideOf(Value &mask) const {
    return isa<Constant>(mask) ? IRBuilder<>(mask.getContext()).CreateSExt(&mask, wideType(mask))
                               : wide.at(&mask);
  }

  Value *widen(Instruction &mask) const {
    IRBuilder<> builder(&mask);
    const auto operand = [&](unsigned index) { return wideOf(*mask.getOperand(index)); };
    if (!combinesMasks(mask)) {
      builder.SetInsertPoint(mask.getNextNode());
      return builder.CreateSExt(&mask, wideType(mask));
    }
    if (isa<PHINode>(mask))
      return builder.CreatePHI(wideType(mask), mask.getNumOperands());
    if (isa<FreezeInst>(mask))
      return builder.CreateFreeze(operand(0));
    if (const auto *shuffle = dyn_cast<ShuffleVectorInst>(&mask))
      return builder.CreateShuffleVector(operand(0), operand(1), shuffle->getShuffleMask());
    if (isa<SelectInst>(mask))
      return builder.CreateSelect(isMask(*mask.getOperand(0)) ? builder.CreateIsNeg(operand(0))
                                                              : mask.getOperand(0),
                                  operand(1), operand(2));
    return builder.CreateBinOp(cast<BinaryOperator>(mask).getOpcode(), operand(0), operand(1));
  }

  /// Only the sign of a wide lane counts, as it does for the processor's blends and masked moves.
  void replace(Use &use, Instruction &mask) const {
    auto *user = cast<Instruction>(use.getUser());
    if (user == wide.at(&mask) || combinesMasks(*user))
      return;
    if (isa<BitCastInst>(user) && user->getType()->isIntegerTy())
      for (User *test : user->users())
        foldTest(*cast<Instruction>(test), *wide.at(&mask));
    if (combinesMasks(mask) || user->getParent() != mask.getParent() || !isa<BitCastInst>(user))
      use.set(IRBuilder<>(user).CreateIsNeg(wide.at(&mask)));
  }

  /// Tests for any or all lanes by combining the registers first, instead of packing their bits.
  static void foldTest(Instruction &test, Value &lanes) {
    auto *comparison = dyn_cast<ICmpInst>(&test);
    const bool asksAll = comparison && match(comparison->getOperand(1), m_AllOnes());
    if (!comparison || !comparison->isEquality() ||
        (!asksAll && !match(comparison->getOperand(1), m_Zero())))
      return;
    IRBuilder<> builder(&test);
    Value *folded = nullptr;
    for (unsigned first = 0; first < lanesOf(lanes); first += lanesInRegister) {
      Value *part =
          builder.CreateShuffleVector(&lanes, createSequentialMask(first, lanesInRegister, 0));
      folded = !folded   ? part
               : asksAll ? builder.CreateAnd(folded, part)
                         : builder.CreateOr(folded, part);
    }
    Value *bits = builder.CreateBitCast(builder.CreateIsNeg(folded), builder.getInt8Ty());
    test.replaceAllUsesWith(builder.CreateICmp(comparison->getPredicate(), bits,
                                               builder.getInt8(asksAll ? UINT8_MAX : 0)));
  }

  DenseMap<const Value *, Value *> wide;
};

} // namespace

void widenMasks(Function &function) {
  if (none_of(function.args(), isMask))
    MaskWidener().run(function);
}

} // namespace lanewise::cpu
