#include "analysis/Symbols.h"

using namespace llvm;

namespace lanewise::uniformity {
namespace {

/// The numbers of the symbols for x. Those for y and z follow each.
constexpr unsigned firstId = 0, firstSize = 3, firstNamed = 6;
constexpr SymbolSet allSizes = SymbolSet(0b111) << firstSize;

SymbolSet only(unsigned number) { return SymbolSet(1) << number; }

} // namespace

Symbols::Symbols(const LaunchGeometry &geometry) : symbols(firstNamed), intervals(firstNamed) {
  for (const unsigned dimension : {0, 1, 2}) {
    const int64_t largest =
        geometry.localSize ? (*geometry.localSize)[dimension] : geometry.largestGroup;
    intervals[firstId + dimension] = {0, largest - 1};
    intervals[firstSize + dimension] = {geometry.localSize ? largest : 1, largest};
    symbols[firstSize + dimension].scope = Scope::WorkGroup;
  }
}

Polynomial Symbols::valueOf(unsigned number) const {
  const auto [low, high] = intervals[number];
  return Polynomial(low == high ? Monomial{low} : Monomial{1, only(number)});
}

Polynomial Symbols::localId(unsigned dimension) const { return valueOf(firstId + dimension); }

Polynomial Symbols::localSize(unsigned dimension) const { return valueOf(firstSize + dimension); }

void Symbols::narrowLocalId(unsigned dimension, const Interval &values, Scope scope) {
  Interval &known = intervals[firstId + dimension];
  if (values.low <= known.high && known.low <= values.high)
    known = {std::max(known.low, values.low), std::min(known.high, values.high)};
  Symbol &symbol = symbols[firstId + dimension];
  symbol.scope = std::max(symbol.scope, scope);
}

Polynomial Symbols::named(const void *identity, bool isSigned, const Interval &values,
                          Scope scope) {
  const size_t number =
      find_if(symbols,
              [&](const Symbol &each) {
                return identity && each.identity == identity && each.isSigned == isSigned;
              }) -
      symbols.begin();
  if (number == std::numeric_limits<SymbolSet>::digits)
    return Polynomial::invalid();
  if (number == symbols.size()) {
    symbols.push_back({identity, isSigned, scope});
    intervals.push_back(values);
  }
  return Polynomial({1, only(number)});
}

Scope Symbols::scopeOf(const Monomial &term) const {
  Scope scope = Scope::Dispatch;
  for (SymbolSet left = term.symbols; left != 0; left &= left - 1)
    scope = std::min(scope, symbols[countr_zero(left)].scope);
  return scope;
}

Scope Symbols::scopeOf(const Polynomial &sum) const {
  Scope scope = sum.isValid() ? Scope::Dispatch : Scope::None;
  for (const Monomial &term : sum.terms())
    scope = std::min(scope, scopeOf(term));
  return scope;
}

bool Symbols::isNonNegative(const Polynomial &sum) const {
  if (leastValueOf(sum) >= 0)
    return true;
  // A term that falls as an id grows is least at the id `size - 1`. Then sizes can cancel, as in
  // `size_x * size_y - 1 - (id_y * size_x + id_x)`.
  Polynomial least = sum;
  for (const unsigned dimension : {0, 1, 2}) {
    const SymbolSet id = only(firstId + dimension);
    for (const Monomial &term : to_vector(least.terms())) {
      const Polynomial slope({-term.coefficient, term.symbols & ~id});
      if ((term.symbols & id) != 0 && leastValueOf(slope) >= 0)
        least = least - Polynomial(term) - slope * (localSize(dimension) - Polynomial({1}));
    }
  }
  return leastValueOf(least) >= 0;
}

Monomial Symbols::commonStep(const Polynomial &sum, Monomial factor) {
  for (const Monomial &term : sum.terms())
    factor = commonFactor(factor, term);
  return {factor.coefficient, factor.symbols & allSizes};
}

} // namespace lanewise::uniformity
