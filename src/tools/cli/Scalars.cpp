#include "tools/cli/Scalars.h"

#include <llvm/ADT/APFloat.h>
#include <llvm/ADT/bit.h>
#include <llvm/Support/MathExtras.h>

#include <charconv>
#include <cmath>

using namespace llvm;

namespace lanewise {
namespace {

Expected<uint64_t> parseFloat(StringRef text, ScalarType type) {
  APFloat value(type.bytes == 2   ? APFloat::IEEEhalf()
                : type.bytes == 4 ? APFloat::IEEEsingle()
                                  : APFloat::IEEEdouble());
  const auto status =
      expectedToOptional(value.convertFromString(text, RoundingMode::NearestTiesToEven));
  if (!status)
    return createStringError("'" + text + "' is not a number");
  if (*status & APFloat::opOverflow)
    return createStringError("'" + text + "' is out of range for " + type.name());
  return value.bitcastToAPInt().getZExtValue();
}

Expected<uint64_t> parseInteger(StringRef text, ScalarType type) {
  // A `bool` reaches us as an integer: in SPIR-V, that of a block is a plain `uint`.
  if (text == "true" || text == "false")
    return text == "true";
  StringRef digits = text;
  const bool negative = digits.consume_front("-");
  if (!negative)
    digits.consume_front("+");
  const unsigned radix = digits.consume_front_insensitive("0x") ? 16 : 10;
  APInt value;
  if (digits.getAsInteger(radix, value))
    return createStringError("'" + text + "' is not a whole number");
  value = value.zext(value.getBitWidth() + 65);
  if (negative)
    value.negate();
  const unsigned bits = 8 * type.bytes;
  if (!(type.kind == ScalarType::Signed ? value.isSignedIntN(bits) : value.isIntN(bits)))
    return createStringError("'" + text + "' is out of range for " + type.name());
  return value.trunc(bits).getZExtValue();
}

void printFloat(raw_ostream &out, auto value) {
  const double size = std::abs(value);
  const bool plain = size == 0 || (size >= 1e-4 && size < 1e15);
  char text[32];
  const char *end = std::to_chars(text, std::end(text), value,
                                  plain ? std::chars_format::fixed : std::chars_format::scientific)
                        .ptr;
  out << (std::isnan(value) ? "nan" : StringRef(text, end - text));
}

} // namespace

Expected<uint64_t> parseScalar(StringRef text, ScalarType type) {
  return type.kind == ScalarType::Float ? parseFloat(text, type) : parseInteger(text, type);
}

void printScalar(raw_ostream &out, uint64_t bits, ScalarType type) {
  if (type.kind == ScalarType::Unsigned)
    out << bits;
  else if (type.kind == ScalarType::Signed)
    out << SignExtend64(bits, 8 * type.bytes);
  else if (type.bytes == 8)
    printFloat(out, bit_cast<double>(bits));
  else
    printFloat(out, static_cast<float>(scalarToNumber(bits, type)));
}

uint64_t scalarFromNumber(double number, ScalarType type) {
  if (type.kind != ScalarType::Float)
    return static_cast<int64_t>(number) & maxUIntN(8 * type.bytes);
  if (type.bytes == 8)
    return bit_cast<uint64_t>(number);
  if (type.bytes == 4)
    return bit_cast<uint32_t>(static_cast<float>(number));
  APFloat half(number);
  bool inexact = false;
  half.convert(APFloat::IEEEhalf(), RoundingMode::NearestTiesToEven, &inexact);
  return half.bitcastToAPInt().getZExtValue();
}

double scalarToNumber(uint64_t bits, ScalarType type) {
  if (type.kind == ScalarType::Unsigned)
    return static_cast<double>(bits);
  if (type.kind == ScalarType::Signed)
    return static_cast<double>(SignExtend64(bits, 8 * type.bytes));
  if (type.bytes == 8)
    return bit_cast<double>(bits);
  if (type.bytes == 4)
    return bit_cast<float>(static_cast<uint32_t>(bits));
  return APFloat(APFloat::IEEEhalf(), APInt(16, bits)).convertToDouble();
}

} // namespace lanewise
