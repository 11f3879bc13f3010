#include "analysis/Polynomial.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <numeric>

using namespace llvm;

namespace lanewise::uniformity {
namespace {

using Wide = __int128;

constexpr size_t termLimit = 12;
/// Sums and products of two such coefficients, and their negations, are easy to keep in range.
constexpr int64_t coefficientLimit = int64_t(1) << 48;

Interval times(const Interval &a, const Interval &b) {
  const auto [low, high] = std::minmax(
      {Wide(a.low) * b.low, Wide(a.low) * b.high, Wide(a.high) * b.low, Wide(a.high) * b.high});
  return Interval::clamped(low, high);
}

} // namespace

Monomial commonFactor(const Monomial &a, const Monomial &b) {
  return {std::gcd(a.coefficient, b.coefficient), (a.coefficient == 0 ? b.symbols : a.symbols) &
                                                      (b.coefficient == 0 ? a.symbols : b.symbols)};
}

Interval Interval::clamped(Wide low, Wide high) {
  return {int64_t(std::clamp<Wide>(low, -infinite, infinite)),
          int64_t(std::clamp<Wide>(high, -infinite, infinite))};
}

Polynomial Polynomial::invalid() {
  Polynomial result;
  result.valid = false;
  return result;
}

bool Polynomial::isConstant() const {
  return all_of(sum, [](const Monomial &term) { return term.symbols == 0; });
}

void Polynomial::add(const Monomial &term) {
  auto *like = find_if(sum, [&](const Monomial &each) { return each.symbols == term.symbols; });
  const Wide total = Wide(term.coefficient) + (like == sum.end() ? 0 : like->coefficient);
  if (like != sum.end())
    sum.erase(like);
  if (total < -coefficientLimit || total > coefficientLimit || sum.size() == termLimit)
    valid = false;
  else if (total != 0)
    sum.push_back({int64_t(total), term.symbols});
}

Polynomial Polynomial::operator+(const Polynomial &other) const {
  Polynomial result = *this;
  result.valid &= other.valid;
  for (const Monomial &term : other.sum)
    result.add(term);
  return result;
}

Polynomial Polynomial::operator-(const Polynomial &other) const {
  return *this + other * Polynomial({-1});
}

Polynomial Polynomial::operator*(const Polynomial &other) const {
  Polynomial result;
  result.valid = valid && other.valid;
  for (const Monomial &a : sum) {
    for (const Monomial &b : other.sum) {
      int64_t product = 0;
      if ((a.symbols & b.symbols) != 0 || MulOverflow(a.coefficient, b.coefficient, product))
        return invalid();
      result.add({product, a.symbols | b.symbols});
    }
  }
  return result;
}

std::optional<int64_t> Polynomial::leastValue(ArrayRef<Interval> intervals) const {
  Wide least = 0;
  for (const Monomial &term : sum) {
    Interval values{term.coefficient, term.coefficient};
    for (SymbolSet left = term.symbols; left != 0; left &= left - 1)
      values = times(values, intervals[countr_zero(left)]);
    if (values.low == -Interval::infinite)
      return std::nullopt;
    least += values.low;
  }
  if (!valid || least <= -Interval::infinite)
    return std::nullopt;
  return std::min<Wide>(least, Interval::infinite);
}

} // namespace lanewise::uniformity
