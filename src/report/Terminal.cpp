#include "report/Terminal.h"

#include <llvm/Support/Unicode.h>

using namespace llvm;

namespace lanewise::report {

void paint(raw_ostream &out, raw_ostream::Colors color, const Twine &text) {
  out.changeColor(color, /*Bold=*/color == raw_ostream::SAVEDCOLOR) << text;
  out.resetColor();
}

unsigned widthOf(StringRef text) {
  const int width = sys::unicode::columnWidthUTF8(text);
  return width < 0 ? text.size() : width;
}

std::string withoutTabs(StringRef text) {
  constexpr unsigned tabWidth = 4;
  std::string result;
  unsigned column = 0;
  SmallVector<StringRef> parts;
  text.rtrim().split(parts, '\t');
  for (const auto [index, part] : enumerate(parts)) {
    const unsigned gap = index == 0 ? 0 : tabWidth - column % tabWidth;
    result.append(gap, ' ').append(part);
    column += gap + widthOf(part);
  }
  return result;
}

} // namespace lanewise::report
