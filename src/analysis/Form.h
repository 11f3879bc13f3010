// A value as a sum of multiples of other values, so that divergent parts can cancel.
#pragma once

#include "analysis/FlowGraph.h"
#include "analysis/Range.h"
#include "ir/Scope.h"

#include <array>

namespace lanewise::uniformity {

/// A multiple of an *atom*: an integer that is not taken apart further. An atom is a work-item id,
/// a loop's iteration number, or the *own part* of a value: what its other terms leave over.
struct Term {
  /// Only its identity matters.
  const void *atom;
  int32_t factor;
  /// The innermost cycle in which the atom changes.
  CycleId home : 24;
  Scope scope : 8;

  bool operator==(const Term &) const = default;
};

/// The value is the constant plus the terms, modulo 2 to its width.
struct Form {
  static constexpr unsigned capacity = 4;

  int64_t constant = 0;
  /// Between the lanes of a subgroup, the value, read as signed or as unsigned, differs by what
  /// the terms do in the integers. So the divergent terms survive an extension.
  Exactness exact = {true, true};
  uint8_t size = 0;
  std::array<Term, capacity> storage = {};

  /// The form that is nothing but a term. A divergent atom is its value read as signed.
  static Form of(const Term &term);

  llvm::ArrayRef<Term> terms() const { return {storage.data(), size}; }
  llvm::MutableArrayRef<Term> terms() { return {storage.data(), size}; }
  Scope scope() const;
  int32_t factorOf(const void *atom) const;

  /// The same divergent terms, with `own` for all the rest, whose scope is that of `own` or less.
  std::optional<Form> rebased(Term own) const;
  bool hasSameDivergentTerms(const Form &other) const;
  bool isSameSum(const Form &other) const;

  bool operator==(const Form &other) const;
};

/// `a + factor * b`, for which `exact` says whether the operation can wrap. Terms that do not fit
/// go into `own`. Empty if too many of them diverge.
std::optional<Form> addMultiple(const Form &a, int64_t factor, const Form &b, unsigned width,
                                Exactness exact, const Term &own);

} // namespace lanewise::uniformity
