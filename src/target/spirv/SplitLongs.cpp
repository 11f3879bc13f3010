#include "target/spirv/Longs.h"

#include "target/spirv/Accesses.h"
#include "target/spirv/NativeTypes.h"
#include "target/spirv/WideIntegers.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/InstSimplifyFolder.h>
#include <llvm/IR/NoFolder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise::spirv {
namespace {

/// An integer of 33 to 63 bits is held like one of 64, with the extra bits zero.
bool isLong(const Type *type) {
  return type->isPointerTy() ||
         (type->isIntegerTy() && type->getIntegerBitWidth() > 32 && !isWide(type));
}

class Splitter {
public:
  explicit Splitter(Function &function)
      : function(function),
        builder(function.getContext(), InstSimplifyFolder(function.getDataLayout())),
        casts(function.getContext()), word(builder.getInt32Ty()) {}

  void run() {
    EliminateUnreachableBlocks(function);
    SmallVector<Instruction *> original;
    for (BasicBlock *block : ReversePostOrderTraversal(&function))
      append_range(original, make_pointer_range(*block));
    for (Instruction *instruction : original) {
      moveTo(instruction->getIterator());
      if (Value *value = rewrite(*instruction))
        replaceInstruction(*instruction, value);
    }
    // Phis come last, because the folder must not look into one that still lacks operands.
    for (PHINode *phi : phis)
      splitPhi(*phi);
  }

private:
  void moveTo(BasicBlock::iterator place) {
    builder.SetInsertPoint(place);
    casts.SetInsertPoint(place);
  }

  /// The casts that this and `join` add are no instructions in SPIR-V.
  Pair split(Value *value) {
    if (isa<UndefValue, ConstantPointerNull>(value))
      return {builder.getInt32(0), builder.getInt32(0)};
    if (const auto *number = dyn_cast<ConstantInt>(value)) {
      const uint64_t bits = number->getZExtValue();
      return {builder.getInt32(Lo_32(bits)), builder.getInt32(Hi_32(bits))};
    }
    if (const auto known = pairs.find(value); known != pairs.end())
      return known->second;
    value = value->getType()->isPointerTy() ? casts.CreatePtrToInt(value, builder.getInt64Ty())
                                            : casts.CreateZExt(value, builder.getInt64Ty());
    return pairAt(casts.CreateBitCast(value, FixedVectorType::get(word, 2)), 0);
  }

  Pair pairAt(Value *words, uint64_t index) {
    return {casts.CreateExtractElement(words, index), casts.CreateExtractElement(words, index + 1)};
  }

  Value *vectorOf(ArrayRef<Value *> words) {
    Value *vector = PoisonValue::get(FixedVectorType::get(word, words.size()));
    for (const auto [index, each] : enumerate(words))
      vector = casts.CreateInsertElement(vector, each, index);
    return vector;
  }

  Value *join(Pair pair, Type *type) {
    if (const unsigned bits = type->getScalarSizeInBits(); !type->isPointerTy() && bits < 64)
      pair.high = builder.CreateAnd(pair.high, maskTrailingOnes<uint32_t>(bits - 32));
    Value *whole = casts.CreateBitCast(vectorOf({pair.low, pair.high}), builder.getInt64Ty());
    whole =
        type->isPointerTy() ? casts.CreateIntToPtr(whole, type) : casts.CreateTrunc(whole, type);
    pairs[whole] = pair;
    return whole;
  }

  /// Null if the instruction stays.
  Value *rewrite(Instruction &instruction) {
    Type *type = instruction.getType();
    if (auto *phi = dyn_cast<PHINode>(&instruction); phi && isLong(type))
      phis.push_back(phi);
    if (auto *conversion = dyn_cast<CastInst>(&instruction))
      return isPairCast(instruction) ? recastWide(*conversion) : convert(*conversion);
    if (!isa<BinaryOperator, GetElementPtrInst, ICmpInst, SelectInst, FreezeInst>(instruction) ||
        !isLong(instruction.operands().end()[-1]->getType()))
      return nullptr;
    const Pair right = split(instruction.operands().end()[-1]);
    if (isa<FreezeInst>(instruction))
      return join({builder.CreateFreeze(right.low), builder.CreateFreeze(right.high)}, type);
    const Pair left = split(instruction.operands().end()[-2]);
    if (const auto *comparison = dyn_cast<ICmpInst>(&instruction))
      return comparePairs(builder, comparison->getPredicate(), left, right);
    if (isa<SelectInst>(instruction))
      return join({builder.CreateSelect(instruction.getOperand(0), left.low, right.low),
                   builder.CreateSelect(instruction.getOperand(0), left.high, right.high)},
                  type);
    return join(operate(instruction, left, right), type);
  }

  Pair operate(Instruction &instruction, Pair left, Pair right) {
    if (isa<GetElementPtrInst>(instruction))
      return operateOnPairs(builder, Instruction::Add, left, right);
    const auto opcode = cast<BinaryOperator>(instruction).getOpcode();
    // Most products are an index times the size of an element.
    if (const auto *factor = dyn_cast<ConstantInt>(instruction.getOperand(1));
        factor && opcode == Instruction::Mul && factor->getValue().isPowerOf2())
      return operateOnPairs(builder, Instruction::Shl, left,
                            split(builder.getInt64(factor->getValue().logBase2())));
    return operateOnPairs(builder, opcode, left, right);
  }

  Value *convert(CastInst &conversion) {
    Value *operand = conversion.getOperand(0);
    Type *from = operand->getType(), *to = conversion.getType();
    if (isLong(from) && isLong(to))
      return join(split(operand), to);
    if (isa<TruncInst>(conversion) && isLong(from))
      return casts.CreateTrunc(split(operand).low, to);
    if (!isa<ZExtInst, SExtInst>(conversion) || !isLong(to))
      return nullptr;
    const bool isSigned = isa<SExtInst>(conversion);
    Value *low = casts.CreateIntCast(operand, word, isSigned);
    return join({low, isSigned ? builder.CreateAShr(low, 31) : builder.getInt32(0)}, to);
  }

  /// An i128 is held as four words, but a <2 x i64> as an array of two longs.
  Value *recastWide(CastInst &conversion) {
    Value *operand = conversion.getOperand(0);
    Type *to = conversion.getType();
    if (operand->getType()->isVectorTy() == to->isVectorTy())
      return nullptr;
    if (!to->isVectorTy()) {
      const Pair low = split(casts.CreateExtractElement(operand, uint64_t(0)));
      const Pair high = split(casts.CreateExtractElement(operand, 1));
      return casts.CreateBitCast(vectorOf({low.low, low.high, high.low, high.high}), to);
    }
    Value *words = casts.CreateBitCast(operand, FixedVectorType::get(word, 4));
    Value *result = PoisonValue::get(to);
    for (const uint64_t index : {0, 1})
      result = casts.CreateInsertElement(
          result, join(pairAt(words, 2 * index), builder.getInt64Ty()), index);
    return result;
  }

  void splitPhi(PHINode &phi) {
    moveTo(phi.getIterator());
    PHINode *low = builder.CreatePHI(word, 2), *high = builder.CreatePHI(word, 2);
    moveTo(phi.getParent()->getFirstInsertionPt());
    phi.replaceAllUsesWith(join({low, high}, phi.getType()));
    // A block that is listed twice must give the same value.
    SmallDenseMap<BasicBlock *, Pair> given;
    for (const auto [value, block] : zip(phi.incoming_values(), phi.blocks())) {
      moveTo(block->getTerminator()->getIterator());
      const Pair pair = given.try_emplace(block, split(value)).first->second;
      low->addIncoming(pair.low, block);
      high->addIncoming(pair.high, block);
    }
    phi.eraseFromParent();
  }

  Function &function;
  IRBuilder<InstSimplifyFolder> builder;
  /// For casts, of which a folder would make constant expressions or skip a step.
  IRBuilder<NoFolder> casts;
  Type *word;
  DenseMap<Value *, Pair> pairs;
  SmallVector<PHINode *> phis;
};

} // namespace

void splitLongs(Function &function) { Splitter(function).run(); }

} // namespace lanewise::spirv
