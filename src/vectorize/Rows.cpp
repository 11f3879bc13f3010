#include "vectorize/Rows.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr unsigned side = 4;
using Square = std::array<Value *, side>;

/// Transposes each square of four by four elements.
Square transpose(IRBuilder<> &builder, const Square &in) {
  const int width = static_cast<int>(cast<FixedVectorType>(in[0]->getType())->getNumElements());
  // In a pattern, 4 to 7 are the elements of the right operand.
  const auto mix = [&](Value *left, Value *right, std::array<int, side> pattern) {
    SmallVector<int> mask;
    for (int start = 0; start < width; start += side)
      for (const int from : pattern)
        mask.push_back(start + (from < int(side) ? from : from - int(side) + width));
    return builder.CreateShuffleVector(left, right, mask);
  };
  Value *low01 = mix(in[0], in[1], {0, 4, 1, 5});
  Value *high01 = mix(in[0], in[1], {2, 6, 3, 7});
  Value *low23 = mix(in[2], in[3], {0, 4, 1, 5});
  Value *high23 = mix(in[2], in[3], {2, 6, 3, 7});
  return {mix(low01, low23, {0, 1, 4, 5}), mix(low01, low23, {2, 3, 6, 7}),
          mix(high01, high23, {0, 1, 4, 5}), mix(high01, high23, {2, 3, 6, 7})};
}

/// Up to four components of each row, from `first` on.
struct Slice {
  Slice(const Rows &rows, unsigned first)
      : rows(rows), first(first), count(std::min(side, rows.type->getNumElements() - first)),
        bytes(rows.type->getScalarSizeInBits() / 8),
        alignment(commonAlignment(rows.alignment, first * bytes)) {}

  Value *address(IRBuilder<> &builder, unsigned lane) const {
    Value *row = rows.addresses[lane];
    return first == 0 ? row : builder.CreateConstGEP1_64(rows.type->getElementType(), row, first);
  }

  const Rows &rows;
  unsigned first;
  unsigned count;
  uint64_t bytes;
  Align alignment;
};

} // namespace

SmallVector<Value *> loadRows(IRBuilder<> &builder, const Rows &rows) {
  SmallVector<Value *> components;
  for (unsigned first = 0; first < rows.type->getNumElements(); first += side) {
    const Slice slice(rows, first);
    Type *type = FixedVectorType::get(rows.type->getElementType(), slice.count);
    Square square{};
    for (const unsigned position : seq(side)) {
      SmallVector<Value *> pieces;
      for (unsigned lane = position; lane < rows.addresses.size(); lane += side) {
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

void storeRows(IRBuilder<> &builder, const Rows &rows, ArrayRef<Value *> components) {
  for (unsigned first = 0; first < components.size(); first += side) {
    const Slice slice(rows, first);
    Square square{};
    square.fill(PoisonValue::get(components.front()->getType()));
    copy(components.slice(first, slice.count), square.begin());
    square = transpose(builder, square);
    for (const unsigned lane : seq<unsigned>(rows.addresses.size()))
      builder.CreateAlignedStore(
          builder.CreateShuffleVector(square[lane % side],
                                      createSequentialMask(lane / side * side, slice.count, 0)),
          slice.address(builder, lane), slice.alignment);
  }
}

} // namespace lanewise
