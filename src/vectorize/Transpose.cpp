#include "vectorize/Transpose.h"

#include "support/Assert.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace lanewise {
namespace {

using Square = SmallVector<Value *, 4>;

/// The elements in 128 bits, but at most four.
unsigned sideFor(const LaneVectors &vectors) {
  return vectors.type->getScalarSizeInBits() > 32 ? 2 : 4;
}

/// Transposes each square of two by two, or four by four, elements.
Square transpose(IRBuilder<> &builder, const Square &in) {
  const int side = static_cast<int>(in.size());
  const int width = static_cast<int>(cast<FixedVectorType>(in[0]->getType())->getNumElements());
  // In a pattern, the numbers from `side` on are the elements of the right operand.
  const auto mix = [&](Value *left, Value *right, ArrayRef<int> pattern) {
    SmallVector<int> mask;
    for (int start = 0; start < width; start += side)
      for (const int from : pattern)
        mask.push_back(start + (from < side ? from : from - side + width));
    return builder.CreateShuffleVector(left, right, mask);
  };
  if (side == 2)
    return {mix(in[0], in[1], {0, 2}), mix(in[0], in[1], {1, 3})};
  Value *low01 = mix(in[0], in[1], {0, 4, 1, 5});
  Value *high01 = mix(in[0], in[1], {2, 6, 3, 7});
  Value *low23 = mix(in[2], in[3], {0, 4, 1, 5});
  Value *high23 = mix(in[2], in[3], {2, 6, 3, 7});
  return {mix(low01, low23, {0, 1, 4, 5}), mix(low01, low23, {2, 3, 6, 7}),
          mix(high01, high23, {0, 1, 4, 5}), mix(high01, high23, {2, 3, 6, 7})};
}

/// Up to a square's side of components of each lane's vector, starting at component `first`.
struct ComponentSlice {
  ComponentSlice(const LaneVectors &vectors, unsigned first)
      : vectors(vectors), first(first),
        count(std::min(sideFor(vectors), vectors.type->getNumElements() - first)),
        bytes(vectors.type->getScalarSizeInBits() / 8),
        alignment(commonAlignment(vectors.alignment, first * bytes)) {}

  Value *address(IRBuilder<> &builder, unsigned lane) const {
    Value *start = vectors.addresses[lane];
    return first == 0 ? start
                      : builder.CreateConstGEP1_64(vectors.type->getElementType(), start, first);
  }

  const LaneVectors &vectors;
  unsigned first;
  unsigned count;
  uint64_t bytes;
  Align alignment;
};

} // namespace

SmallVector<Value *> loadTransposed(IRBuilder<> &builder, const LaneVectors &vectors) {
  const unsigned side = sideFor(vectors);
  LANEWISE_ASSERT(vectors.addresses.size() % side == 0, "the lanes fill whole squares");
  SmallVector<Value *> components;
  for (unsigned first = 0; first < vectors.type->getNumElements(); first += side) {
    const ComponentSlice slice(vectors, first);
    Type *type = FixedVectorType::get(vectors.type->getElementType(), slice.count);
    Square square(side);
    for (const unsigned position : seq(side)) {
      SmallVector<Value *> pieces;
      for (unsigned lane = position; lane < vectors.addresses.size(); lane += side) {
        Value *piece =
            builder.CreateAlignedLoad(type, slice.address(builder, lane), slice.alignment);
        pieces.push_back(slice.count == side ? piece
                                             : builder.CreateShuffleVector(
                                                   piece, createSequentialMask(
                                                              0, slice.count, side - slice.count)));
      }
      square[position] = pieces.size() == 1 ? pieces.front() : concatenateVectors(builder, pieces);
    }
    square = transpose(builder, square);
    append_range(components, ArrayRef(square).take_front(slice.count));
  }
  return components;
}

void storeTransposed(IRBuilder<> &builder, const LaneVectors &vectors,
                     ArrayRef<Value *> components) {
  const unsigned side = sideFor(vectors);
  for (unsigned first = 0; first < components.size(); first += side) {
    const ComponentSlice slice(vectors, first);
    Square square(side, PoisonValue::get(components.front()->getType()));
    copy(components.slice(first, slice.count), square.begin());
    square = transpose(builder, square);
    for (const unsigned lane : seq<unsigned>(vectors.addresses.size()))
      builder.CreateAlignedStore(
          builder.CreateShuffleVector(square[lane % side],
                                      createSequentialMask(lane / side * side, slice.count, 0)),
          slice.address(builder, lane), slice.alignment);
  }
}

} // namespace lanewise
