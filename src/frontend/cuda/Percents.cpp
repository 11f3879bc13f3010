#include "frontend/cuda/Percents.h"

#include <clang/Basic/LangOptions.h>
#include <clang/Lex/Lexer.h>
#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace lanewise {
namespace {

/// `%p1` may also be operand 1 with a modifier, as it is in the host's assembly. It is taken for a
/// register only if the statement declares some.
void hideIn(MutableArrayRef<char> code) {
  const bool declares = StringRef(code.data(), code.size()).contains(".reg");
  for (size_t at = 0; at + 2 < code.size(); ++at)
    if (code[at] == '%' && code[at + 1] == '%')
      ++at;
    else if (code[at] == '%' && (isAlpha(code[at + 1]) || code[at + 1] == '_') &&
             (declares || !(isDigit(code[at + 2]) || code[at + 2] == '[')))
      code[at] = '`';
}

} // namespace

bool mayHavePtx(StringRef text) { return text.contains("asm") && text.contains('%'); }

void hidePercents(std::string &text) {
  using namespace clang::tok;
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = true;
  language.LineComment = language.RawStringLiterals = true;
  const std::string original = text;
  const char *start = original.c_str();
  clang::Lexer lexer({}, language, start, start, start + original.size());

  // The end of the latest `asm`, until its first colon.
  std::optional<size_t> keyword;
  clang::Token token{};
  do {
    lexer.LexFromRawLexer(token);
    const size_t end = lexer.getBufferLocation() - start;
    if (token.is(raw_identifier) &&
        is_contained({"asm", "__asm", "__asm__"}, token.getRawIdentifier()))
      keyword = end;
    if (keyword && token.isOneOf(colon, coloncolon))
      hideIn({text.data() + *keyword, text.data() + end});
    if (token.isOneOf(colon, coloncolon, semi, r_paren))
      keyword.reset();
  } while (token.isNot(eof));
}

} // namespace lanewise
