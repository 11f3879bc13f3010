// From our locations to the protocol's, whose lines count from 0 and whose columns count units of
// UTF-16, and between paths and URIs.
#pragma once

#include <llvm/Support/LSP/Protocol.h>

namespace lanewise::lsp {

namespace protocol = llvm::lsp;

/// The lines of a text, which must outlive it. Lines and columns that are given count from 1, and
/// columns count bytes after any byte-order mark.
class Text {
public:
  explicit Text(llvm::StringRef whole);

  /// Empty if the text has no such line.
  llvm::StringRef line(unsigned number) const {
    return number - 1 < lines.size() ? lines[number - 1] : "";
  }
  unsigned lineCount() const { return lines.size(); }
  /// The one that the first line ends with.
  llvm::StringRef lineBreak() const { return usesReturns ? "\r\n" : "\n"; }

  /// A place past the end of a line, or of the text, becomes that end.
  protocol::Position positionOf(unsigned number, unsigned column) const;
  protocol::Position endOf(unsigned number) const {
    return positionOf(number, line(number).size() + 1);
  }
  /// The word at the column, or the line's code if the column is 0 or that of its first word.
  protocol::Range rangeAt(unsigned number, unsigned column) const;
  /// The identifier that the position is in, or nothing.
  llvm::StringRef wordAt(protocol::Position position) const;

private:
  std::vector<llvm::StringRef> lines;
  bool hasMark = false, usesReturns = false;
};

std::string uriOf(llvm::StringRef path);
/// Empty if the URI is not that of a file.
std::string pathOf(llvm::StringRef uri);

} // namespace lanewise::lsp
