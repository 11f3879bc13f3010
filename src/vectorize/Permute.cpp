#include "vectorize/Permute.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>

using namespace llvm;

namespace lanewise {
namespace {

/// LLVM makes one shuffle of this if the indices are constant, or if the vector fills one register.
/// Otherwise each lane goes through memory.
Value *permuteByElements(IRBuilderBase &builder, Value *values, Value *from, unsigned width) {
  Value *result = PoisonValue::get(values->getType());
  for (const unsigned lane : seq(width))
    result = builder.CreateInsertElement(
        result, builder.CreateExtractElement(values, builder.CreateExtractElement(from, lane)),
        lane);
  return result;
}

/// Each register of the result permutes every register of the source, and selects among them. The
/// instruction ignores the high bits of an index.
Value *permuteByRegisters(IRBuilderBase &builder, Value *words, Value *from, unsigned width,
                          unsigned lanes) {
  const auto part = [&](Value *vector, unsigned first) {
    return builder.CreateShuffleVector(vector, createSequentialMask(first, lanes, 0));
  };
  SmallVector<Value *> results;
  for (unsigned target = 0; target < width; target += lanes) {
    Value *indices = part(from, target), *result = nullptr;
    for (unsigned source = 0; source < width; source += lanes) {
      Value *moved = builder.CreateIntrinsic(lanes == 16 ? Intrinsic::x86_avx512_permvar_si_512
                                                         : Intrinsic::x86_avx2_permd,
                                             {part(words, source), indices});
      Value *isHere = builder.CreateICmpSGE(indices, ConstantInt::get(indices->getType(), source));
      result = result ? builder.CreateSelect(isHere, moved, result) : moved;
    }
    results.push_back(result);
  }
  return concatenateVectors(builder, results);
}

} // namespace

Value *permute(IRBuilderBase &builder, Value *values, Value *from) {
  Type *type = values->getType();
  const unsigned width = cast<FixedVectorType>(type)->getNumElements();
  const unsigned lanes =
      builder.GetInsertBlock()->getParent()->getFnAttributeAsParsedInteger(permuteLanesAttribute);
  if (lanes == 0 || width <= lanes || type->getScalarSizeInBits() != 32)
    return permuteByElements(builder, values, from, width);
  Value *words = builder.CreateBitCast(values, from->getType());
  return builder.CreateBitCast(permuteByRegisters(builder, words, from, width, lanes), type);
}

} // namespace lanewise
