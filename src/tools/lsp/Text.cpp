#include "tools/lsp/Text.h"

#include "project/Paths.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace lanewise::lsp {
namespace {

/// The first byte of a character of UTF-8 counts for all of it. One of four bytes takes two units.
int unitsOf(unsigned char byte) { return (byte & 0xC0) == 0x80 ? 0 : byte >= 0xF0 ? 2 : 1; }

bool isInWord(char letter) { return isAlnum(letter) || letter == '_' || !isASCII(letter); }

} // namespace

Text::Text(StringRef whole) {
  hasMark = whole.consume_front("\xef\xbb\xbf");
  usesReturns = whole.substr(whole.find_first_of("\r\n")).starts_with("\r\n");
  for (bool goesOn = true; goesOn;) {
    lines.push_back(whole.take_front(whole.find_first_of("\r\n")));
    whole = whole.drop_front(lines.back().size());
    goesOn = whole.consume_front("\r\n") || whole.consume_front("\r") || whole.consume_front("\n");
  }
}

protocol::Position Text::positionOf(unsigned number, unsigned column) const {
  if (number > lines.size())
    return endOf(lines.size());
  number = std::max(number, 1U);
  int character = hasMark && number == 1;
  for (const char byte : line(number).take_front(std::max(column, 1U) - 1))
    character += unitsOf(byte);
  return {int(number - 1), character};
}

protocol::Range Text::rangeAt(unsigned number, unsigned column) const {
  number = std::clamp(number, 1U, lineCount());
  const StringRef text = line(number);
  const unsigned first = text.size() - text.ltrim().size() + 1;
  if (column <= first)
    return {positionOf(number, first),
            positionOf(number, std::max<unsigned>(first, text.rtrim().size() + 1))};
  const unsigned length = text.substr(column - 1).take_while(isInWord).size();
  return {positionOf(number, column), positionOf(number, column + std::max(length, 1U))};
}

StringRef Text::wordAt(protocol::Position position) const {
  const StringRef text = line(position.line + 1);
  size_t at = 0;
  for (int units = hasMark && position.line == 0; at < text.size(); ++at) {
    units += unitsOf(text[at]);
    if (units > position.character)
      break;
  }
  while (at != 0 && at < text.size() && isInWord(text[at]) && isInWord(text[at - 1]))
    --at;
  return text.substr(at).take_while(isInWord);
}

std::string uriOf(StringRef path) {
  return cantFail(protocol::URIForFile::fromFile(project::absolutePath(path))).uri().str();
}

std::string pathOf(StringRef uri) {
  const auto parsed = expectedToOptional(protocol::URIForFile::fromURI(uri));
  return parsed ? parsed->file().str() : "";
}

} // namespace lanewise::lsp
