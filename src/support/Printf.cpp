#include "support/Printf.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MathExtras.h>

#include <bit>
#include <cstdio>

using namespace llvm;

namespace lanewise {
namespace {

/// The largest width or precision, which bounds the text of one conversion.
constexpr unsigned fieldLimit = 1 << 16;

/// OpenCL C has only `l`. The others are for CUDA.
constexpr StringLiteral wideLengths[] = {"ll", "l", "z", "j", "t"};

/// `%[flags][width][.precision][vN][length]letter`
struct Conversion {
  /// From the `%` to the precision, which mean what they mean in C.
  std::string prefix;
  unsigned components = 1;
  unsigned integerBits = 32;
  char letter = 0;
};

bool skipField(StringRef &text) {
  unsigned number = 0;
  return text.empty() || !isDigit(text.front()) ||
         (!text.consumeInteger(10, number) && number <= fieldLimit);
}

/// Consumes what follows a `%`.
std::optional<Conversion> parseConversion(StringRef &text) {
  Conversion conversion;
  const StringRef start = text;
  text = text.ltrim("-+ #0");
  if (!skipField(text) || (text.consume_front(".") && !skipField(text)))
    return std::nullopt;
  conversion.prefix = ("%" + start.drop_back(text.size())).str();

  if (text.consume_front("v") && (text.consumeInteger(10, conversion.components) ||
                                  !is_contained({2U, 3U, 4U, 8U, 16U}, conversion.components)))
    return std::nullopt;
  if (text.consume_front("hh"))
    conversion.integerBits = 8;
  else if (conversion.components > 1 && text.consume_front("hl"))
    conversion.integerBits = 32;
  else if (text.consume_front("h"))
    conversion.integerBits = 16;
  else if (any_of(wideLengths, [&](StringRef length) { return text.consume_front(length); }))
    conversion.integerBits = 64;

  if (text.empty())
    return std::nullopt;
  conversion.letter = text.front();
  text = text.drop_front();
  return conversion;
}

bool fits(const Conversion &conversion, const PrintfOperand &operand) {
  const bool scalar = conversion.components == 1;
  const StringRef letters = operand.kind == PrintfOperand::Float     ? "aAeEfFgG"
                            : operand.kind == PrintfOperand::Pointer ? (scalar ? "ps" : "")
                            : scalar                                 ? "diouxXc"
                                                                     : "diouxX";
  return operand.components.size() == conversion.components && letters.contains(conversion.letter);
}

template <typename T> std::string formatInC(const std::string &format, T value) {
  std::string text(std::max(0, std::snprintf(nullptr, 0, format.c_str(), value)), '\0');
  std::snprintf(text.data(), text.size() + 1, format.c_str(), value);
  return text;
}

std::string formatComponent(const Conversion &conversion, uint64_t bits,
                            function_ref<std::string(uint64_t)> stringAt) {
  const std::string &prefix = conversion.prefix;
  switch (conversion.letter) {
  case 'd':
  case 'i':
    return formatInC<long long>(prefix + "lld", SignExtend64(bits, conversion.integerBits));
  case 'o':
  case 'u':
  case 'x':
  case 'X':
    return formatInC<unsigned long long>(prefix + "ll" + conversion.letter,
                                         bits & maxUIntN(conversion.integerBits));
  case 'c':
    return formatInC<int>(prefix + 'c', static_cast<unsigned char>(bits));
  case 's':
    return formatInC(prefix + 's', stringAt(bits).c_str());
  case 'p':
    return formatInC(prefix + 's', ("0x" + utohexstr(bits, /*LowerCase=*/true)).c_str());
  default:
    return formatInC(prefix + conversion.letter, std::bit_cast<double>(bits));
  }
}

} // namespace

std::optional<std::string> formatPrintf(StringRef format, ArrayRef<PrintfOperand> operands,
                                        function_ref<std::string(uint64_t)> stringAt) {
  std::string text;
  while (true) {
    const StringRef plain = format.take_until([](char letter) { return letter == '%'; });
    text += plain;
    format = format.drop_front(plain.size());
    if (!format.consume_front("%"))
      return text;
    if (format.consume_front("%")) {
      text += '%';
      continue;
    }
    const std::optional<Conversion> conversion = parseConversion(format);
    if (!conversion || operands.empty() || !fits(*conversion, operands.front()))
      return std::nullopt;
    ListSeparator comma(",");
    for (const uint64_t bits : operands.consume_front().components)
      text.append(StringRef(comma)).append(formatComponent(*conversion, bits, stringAt));
  }
}

} // namespace lanewise
