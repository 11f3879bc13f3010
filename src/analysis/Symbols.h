// The unknowns of a polynomial: each one's interval and scope, and how ids and sizes relate.
#pragma once

#include "analysis/Model.h"
#include "analysis/Polynomial.h"

namespace lanewise::uniformity {

class Symbols {
public:
  /// Starts with the local ids and the local sizes.
  explicit Symbols(const LaunchGeometry &geometry);

  /// These two are constants where the geometry settles them.
  Polynomial localId(unsigned dimension) const;
  Polynomial localSize(unsigned dimension) const;
  /// Records what a fact, which may come from a guard, says about a local id.
  void narrowLocalId(unsigned dimension, const Interval &values, Scope scope);

  /// Returns the symbol with that identity, which is added if it is new. A null identity always is.
  Polynomial named(const void *identity, bool isSigned, const Interval &values, Scope scope);

  Scope scopeOf(const Monomial &term) const;
  Scope scopeOf(const Polynomial &sum) const;
  /// Is false if that cannot be proved. It knows that a local id is less than the local size.
  bool isNonNegative(const Polynomial &sum) const;
  std::optional<int64_t> leastValueOf(const Polynomial &sum) const {
    return sum.leastValue(intervals);
  }

  /// Returns the greatest product of a constant and local sizes that divides `factor` and each term
  /// of `sum`. It is positive, and the same throughout a work-group, or else 0.
  static Monomial commonStep(const Polynomial &sum, Monomial factor = {});

private:
  struct Symbol {
    const void *identity = nullptr;
    bool isSigned = false;
    Scope scope = Scope::None;
  };

  Polynomial valueOf(unsigned number) const;

  llvm::SmallVector<Symbol, 16> symbols;
  llvm::SmallVector<Interval, 16> intervals;
};

} // namespace lanewise::uniformity
