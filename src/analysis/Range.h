// What one work-item's integer can be: known bits, and bounds.
#pragma once

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/InstrTypes.h>

#include <optional>

namespace lanewise::uniformity {

struct Range {
  /// Holds any sum or product of two bounds.
  using Wide = __int128;

  /// From 1 to 64 bits. Zero stands for a value that is no such number, of which nothing is known.
  uint8_t width = 0;
  uint64_t zeros = 0, ones = 0;
  /// Inclusive, for the value read as signed.
  int64_t low = 0, high = 0;

  static Range any(unsigned width);
  static Range exactly(unsigned width, int64_t value);
  /// Any value, if the bounds do not fit.
  static Range between(unsigned width, Wide low, Wide high);
  /// Any value, if there is none.
  static Range of(const llvm::ConstantRange &values);

  uint64_t mask() const { return llvm::maskTrailingOnes<uint64_t>(width); }
  uint64_t unknownBits() const { return mask() & ~(zeros | ones); }
  unsigned trailingZeros() const { return llvm::countr_one(zeros); }
  bool isNonNegative() const { return low >= 0; }
  std::optional<int64_t> constant() const;
  /// The bounds for the value read as unsigned.
  uint64_t unsignedLow() const;
  uint64_t unsignedHigh() const;

  /// Lets the bits and the bounds sharpen each other.
  Range tightened() const;
  Range unitedWith(const Range &other) const;
  Range intersectedWith(const Range &other) const;
  /// For a range that has grown from `before` around a cycle: one that cannot grow for long.
  Range widenedFrom(const Range &before) const;

  bool operator==(const Range &) const = default;
};

/// Whether an addition, subtraction or multiplication gives what it would in the integers.
struct Exactness {
  bool asSigned = false, asUnsigned = false;

  bool operator==(const Exactness &) const = default;
};
Exactness exactnessOf(unsigned opcode, const Range &a, const Range &b);

/// For a binary operator other than a left shift, which is a multiplication. `noSignedWrap` exempts
/// the results that overflow.
Range rangeOfOperator(unsigned opcode, const Range &a, const Range &b, bool noSignedWrap);
/// For a truncation or an extension.
Range rangeOfResize(const Range &value, unsigned width, bool isSigned);
/// The outcome of an integer comparison, if the ranges decide it.
std::optional<bool> compare(llvm::CmpInst::Predicate predicate, const Range &a, const Range &b);

} // namespace lanewise::uniformity
