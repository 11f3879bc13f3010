#include "import/PtxSyntax.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/bit.h>

using namespace llvm;

namespace lanewise::ptx {
namespace {

constexpr unsigned deepestNesting = 64;

bool startsName(char letter) { return isAlpha(letter) || StringRef("_$%").contains(letter); }
bool continuesName(char letter) { return isAlnum(letter) || letter == '_' || letter == '$'; }

/// A recursive descent. The first error discards the rest of the text, which ends every loop.
class Parser {
public:
  explicit Parser(StringRef text) : rest(text) {}

  Expected<Statement> parseAll() {
    Statement all = block(0);
    if (peek() != '\0')
      fail();
    if (!error.empty())
      return createStringError(error);
    return all;
  }

private:
  void fail() {
    if (error.empty())
      error = rest.empty() ? "the inline PTX ends too early"
                           : ("the inline PTX has a syntax error at '" +
                              rest.take_front(rest.find_first_of(";\n")).rtrim() + "'")
                                 .str();
    rest = {};
  }

  char peek() {
    for (rest = rest.ltrim(); rest.starts_with("//") || rest.starts_with("/*"); rest = rest.ltrim())
      rest = rest.drop_front(2).split(rest[1] == '/' ? "\n" : "*/").second;
    return rest.empty() ? '\0' : rest.front();
  }

  bool accept(StringRef token) { return peek() != '\0' && rest.consume_front(token); }

  void expect(StringRef token) {
    if (!accept(token))
      fail();
  }

  StringRef take(size_t size) {
    const StringRef front = rest.take_front(size);
    rest = rest.substr(size);
    return front;
  }

  /// A name with all that is attached by dots, such as `ld.global.L2::128B.b32`.
  StringRef word() {
    if (!startsName(peek())) {
      fail();
      return {};
    }
    size_t size = 1;
    while (size < rest.size() &&
           (continuesName(rest[size]) || rest[size] == '.' || rest.substr(size).starts_with("::")))
      size += rest[size] == ':' ? 2 : 1;
    return take(size);
  }

  uint64_t factor() {
    const bool isNegative = accept("-");
    uint64_t number = 0;
    if (peek() == '\0' || rest.consumeInteger(0, number))
      fail();
    rest.consume_front("U");
    return isNegative ? -number : number;
  }

  uint64_t term() {
    uint64_t product = factor();
    while (accept("*"))
      product *= factor();
    return product;
  }

  /// The terms that are added to what came before, as in `+ 4*8 - 1`.
  uint64_t addends() {
    uint64_t sum = 0;
    while (accept("+") || peek() == '-')
      sum += term();
    return sum;
  }

  Operand number() {
    const bool isSingle = rest.consume_front_insensitive("0f");
    if (isSingle || rest.consume_front_insensitive("0d")) {
      Operand real{isSingle ? Operand::Single : Operand::Double};
      if (take(isSingle ? 8 : 16).getAsInteger(16, real.bits))
        fail();
      return real;
    }
    const StringRef digits = rest.take_front(rest.find_first_not_of("0123456789.eE+-"));
    if (double real = 0; digits.find_first_of(".eE") != StringRef::npos && to_float(digits, real)) {
      take(digits.size());
      return {.kind = Operand::Double, .bits = bit_cast<uint64_t>(real)};
    }
    const uint64_t first = term();
    return {.kind = Operand::Integer, .bits = first + addends()};
  }

  Operand scalar() {
    if (isDigit(peek()) || peek() == '-' || peek() == '.')
      return number();
    const bool isNegated = accept("!");
    const auto [name, selector] = word().split('.');
    if (name == "WARP_SZ")
      return {.kind = Operand::Integer, .bits = 32};
    return {.name = name, .selector = selector, .isNegated = isNegated};
  }

  Operand operand() {
    if (accept("[")) {
      Operand address{.kind = Operand::Address, .parts = {scalar()}};
      address.bits = addends();
      expect("]");
      return address;
    }
    if (accept("{")) {
      Operand vector{Operand::Vector};
      do
        vector.parts.push_back(scalar());
      while (accept(","));
      expect("}");
      return vector;
    }
    const Operand first = scalar();
    return accept("|") ? Operand{.kind = Operand::Pair, .parts = {first, scalar()}} : first;
  }

  Statement declaration() {
    expect(".");
    Statement registers{Statement::Declaration, word()};
    do {
      registers.operands.push_back({.name = word()});
      if (accept("<")) {
        registers.operands.back().bits = factor();
        expect(">");
      }
    } while (accept(","));
    expect(";");
    return registers;
  }

  Statement instructionOrLabel() {
    Statement statement;
    if (accept("@"))
      statement.guard = scalar();
    statement.text = word();
    if (!statement.guard && accept(":"))
      return {Statement::Label, statement.text};
    if (accept(";"))
      return statement;
    do
      statement.operands.push_back(operand());
    while (accept(","));
    expect(";");
    return statement;
  }

  Statement block(unsigned depth) {
    Statement result{Statement::Block};
    if (depth > deepestNesting)
      fail();
    while (peek() != '\0' && peek() != '}')
      if (accept("{")) {
        result.body.push_back(block(depth + 1));
        expect("}");
      } else if (accept(".reg")) {
        result.body.push_back(declaration());
      } else if (accept(".pragma")) {
        rest = rest.split(';').second;
      } else if (!accept(";")) {
        result.body.push_back(instructionOrLabel());
      }
    return result;
  }

  StringRef rest;
  std::string error;
};

} // namespace

Expected<Statement> parse(StringRef text) { return Parser(text).parseAll(); }

} // namespace lanewise::ptx
