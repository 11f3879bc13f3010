// Polynomials over the integers, in which no symbol is squared: `local_id + 2 * k * local_size`.
// Unlike an affine form, one never wraps, and has products of unknowns. It is not kept in a Fact,
// but built where a rule needs it (Expansion.h).
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>

#include <cstdint>
#include <optional>

namespace lanewise::uniformity {

/// Bit i stands for symbol number i.
using SymbolSet = uint64_t;

/// A coefficient times a product of symbols. Without symbols, it is a constant.
struct Monomial {
  int64_t coefficient = 0;
  SymbolSet symbols = 0;
};

/// Returns the greatest positive monomial that divides both. Everything divides 0.
Monomial commonFactor(const Monomial &a, const Monomial &b);

/// Inclusive bounds. One that is `infinite` or more in magnitude is no bound.
struct Interval {
  static constexpr int64_t infinite = int64_t(1) << 62;
  int64_t low = -infinite, high = infinite;

  static Interval clamped(__int128 low, __int128 high);
};

class Polynomial {
public:
  Polynomial() = default;
  explicit Polynomial(const Monomial &term) { add(term); }
  /// Stands for a result that cannot be represented. Arithmetic on it gives the same.
  static Polynomial invalid();

  bool isValid() const { return valid; }
  bool isConstant() const;
  /// No two terms have the same symbols, and none is 0.
  llvm::ArrayRef<Monomial> terms() const { return sum; }

  void add(const Monomial &term);
  Polynomial operator+(const Polynomial &other) const;
  Polynomial operator-(const Polynomial &other) const;
  Polynomial operator*(const Polynomial &other) const;

  /// Returns a lower bound, if the symbols' intervals give one.
  std::optional<int64_t> leastValue(llvm::ArrayRef<Interval> intervals) const;

private:
  llvm::SmallVector<Monomial, 4> sum;
  bool valid = true;
};

} // namespace lanewise::uniformity
