#include "report/Syntax.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

using namespace llvm;

namespace lanewise::report {
namespace {

StringSet<> setOf(StringRef words) { return StringSet<>(from_range, split(words, ' ')); }

bool isKeyword(StringRef word) {
  static const StringSet<> keywords = setOf(
      "alignas asm auto break case class const constant constexpr continue default device do else "
      "enum extern false for forceinline global goto host if inline kernel layout local namespace "
      "nullptr operator private restrict return shared sizeof static struct switch template this "
      "true typedef typename uniform union using volatile while");
  return keywords.contains(word.starts_with("__") ? word.trim('_') : word);
}

/// A vector type is a scalar type and a length, as in `float4`.
bool isType(StringRef word) {
  static const StringSet<> scalars =
      setOf("bool char double float half int long short signed uchar uint ulong unsigned ushort "
            "void");
  static const StringSet<> shapes = setOf("bvec dim dvec ivec mat uvec vec");
  const StringRef stem = word.rtrim("0123456789");
  return scalars.contains(stem) || (stem != word && shapes.contains(stem)) || word.ends_with("_t");
}

/// A byte of a multi-byte character counts as a letter, so that no token ends inside of one.
bool isLetter(char byte) { return isAlnum(byte) || byte == '_' || !isASCII(byte); }

/// A literal that is not closed ends with its line.
size_t lengthOfQuoted(StringRef text) {
  size_t end = 1;
  while (end < text.size() && text[end] != text.front())
    end += text[end] == '\\' ? 2 : 1;
  return end + 1;
}

struct Token {
  StringRef text;
  /// The CSS class, or nothing for plain text.
  StringRef style = "";
};

class Lexer {
public:
  /// Returns the token at the start of `rest`, which is not empty.
  Token next(StringRef rest, bool beginsLine) {
    if (isInComment || rest.starts_with("/*")) {
      const size_t end = rest.find("*/", isInComment ? 0 : 2);
      isInComment = end == StringRef::npos;
      return {isInComment ? rest : rest.take_front(end + 2), "comment"};
    }
    if (rest.starts_with("//"))
      return {rest, "comment"};
    if (rest.front() == '"' || rest.front() == '\'')
      return {rest.take_front(lengthOfQuoted(rest)), "literal"};
    if (rest.front() == '#' && beginsLine)
      return {rest.take_front(1 + rest.drop_front().take_while(isLetter).size()), "keyword"};
    if (isDigit(rest.front()))
      return {
          rest.take_while([](char byte) { return isLetter(byte) || byte == '.' || byte == '\''; }),
          "literal"};
    const StringRef word = rest.take_while(isLetter);
    if (word.empty())
      return {rest.take_front()};
    return {word, isKeyword(word) ? "keyword" : isType(word) ? "type" : ""};
  }

private:
  bool isInComment = false;
};

} // namespace

std::vector<std::string> highlightedLines(const source_model::File &file) {
  std::vector<std::string> result;
  Lexer lexer;
  for (const StringRef line : file.lines) {
    raw_string_ostream out(result.emplace_back());
    const size_t afterIndent = line.ltrim().size();
    for (StringRef rest = line; !rest.empty();) {
      const Token token = lexer.next(rest, rest.size() == afterIndent);
      if (!token.style.empty())
        out << "<span class=\"" << token.style << "\">";
      printHTMLEscaped(token.text, out);
      if (!token.style.empty())
        out << "</span>";
      rest = rest.drop_front(token.text.size());
    }
  }
  return result;
}

} // namespace lanewise::report
