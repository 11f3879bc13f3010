#include "tools/cli/Comparison.h"

#include "source-model/Sources.h"
#include "support/Diagnostic.h"
#include "tools/cli/Scalars.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>

#include <cmath>

using namespace llvm;

namespace lanewise {
namespace {

constexpr size_t mostListed = 5;

/// Numbers a type's values in their order, with both zeros of a float as 0.
__int128 rankOf(uint64_t bits, ScalarType type) {
  if (type.kind == ScalarType::Unsigned)
    return bits;
  const int64_t extended = SignExtend64(bits, 8 * type.bytes);
  if (type.kind == ScalarType::Signed || extended >= 0)
    return extended;
  return -__int128(bits & maxIntN(8 * type.bytes));
}

/// How far two scalars are apart.
struct Distance {
  /// Is infinite if only one of the two is NaN, or an infinity.
  double absolute = 0;
  double relative = 0;
  uint64_t steps = 0;
  bool isFloat = false;

  Distance() = default;
  Distance(uint64_t got, uint64_t expected, ScalarType type)
      : isFloat(type.kind == ScalarType::Float) {
    const __int128 gap = rankOf(got, type) - rankOf(expected, type);
    steps = gap < 0 ? -gap : gap;
    absolute = double(steps);
    if (!isFloat || steps == 0)
      return;
    const double a = scalarToNumber(got, type), b = scalarToNumber(expected, type);
    if (std::isnan(a) && std::isnan(b)) {
      *this = {};
    } else if (std::isfinite(a) && std::isfinite(b)) {
      absolute = std::abs(a - b);
      relative = absolute / std::abs(b);
    } else {
      absolute = INFINITY;
    }
  }

  bool isWithin(const Tolerance &tolerance) const {
    if (!isFloat)
      return tolerance.absolute >= 0x1p64 || steps <= uint64_t(tolerance.absolute);
    return std::isfinite(absolute) && (absolute <= tolerance.absolute ||
                                       relative <= tolerance.relative || steps <= tolerance.ulps);
  }

  void print(raw_ostream &out) const {
    if (!isFloat)
      out << ", off by " << steps;
    else if (std::isfinite(absolute))
      out << format(", off by %.3g (relative %.3g, ", absolute, relative) << steps
          << (steps == 1 ? " ULP)" : " ULPs)");
  }
};

bool parseBound(StringRef text, double &bound) {
  return to_float(text, bound) && !text.empty() && std::isfinite(bound) && bound >= 0;
}

} // namespace

Expected<Tolerance> Tolerance::parse(StringRef text) {
  Tolerance tolerance;
  for (const StringRef word : split(text, ',')) {
    const auto [kind, number] =
        word.contains('=') ? word.trim().split('=') : std::pair(StringRef("abs"), word.trim());
    if (!(kind == "abs"   ? parseBound(number, tolerance.absolute)
          : kind == "rel" ? parseBound(number, tolerance.relative)
                          : kind == "ulp" && to_integer(number, tolerance.ulps, 10)))
      return usageError("--tolerance: '" + word +
                        "' is not abs=NUMBER, rel=NUMBER or ulp=COUNT, with a value of 0 or more");
  }
  return tolerance;
}

bool compare(const Selection &selection, const Compared &got, const Compared &expected,
             const Tolerance &tolerance, const Twine &circumstance, raw_ostream &out) {
  uint64_t total = 0, differing = 0;
  std::vector<ScalarPlace> first;
  ScalarPlace worst;
  Distance largest;
  selection.forEachScalar(got.array.bytes().size(), [&](const ScalarPlace &place) {
    ++total;
    const Distance distance(place.read(got.array), place.read(expected.array), place.type);
    if (distance.isWithin(tolerance))
      return;
    if (++differing <= mostListed)
      first.push_back(place);
    if (distance.absolute > largest.absolute) {
      largest = distance;
      worst = place;
    }
  });
  if (differing == 0)
    return true;

  const auto print = [&](const ScalarPlace &place) {
    out << source_model::printable(selection.nameOf(place)) << ": " << got.label << ' ';
    printScalar(out, place.read(got.array), place.type);
    out << ", " << expected.label << ' ';
    printScalar(out, place.read(expected.array), place.type);
  };
  out << source_model::printable(selection.name) << ": " << differing << " of " << total
      << (total == 1 ? " value" : " values") << (differing == 1 ? " differs " : " differ ")
      << circumstance << '\n';
  for (const ScalarPlace &place : differing == 1 ? ArrayRef<ScalarPlace>() : ArrayRef(first)) {
    out << "  ";
    print(place);
    out << '\n';
  }
  if (differing > mostListed)
    out << "  and " << differing - mostListed << " more\n";
  out << (differing == 1 ? "  " : "  the worst is ");
  print(worst);
  largest.print(out);
  out << '\n';
  return false;
}

} // namespace lanewise
