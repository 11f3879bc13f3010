// The files that debug locations point into, as lines that are safe to print.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Support/MemoryBufferRef.h>

namespace llvm::vfs {
class FileSystem;
} // namespace llvm::vfs

namespace lanewise::source_model {

struct File {
  std::string path;
  std::vector<std::string> lines;

  bool operator==(const File &) const = default;

  /// Lines count from 1. One that the file does not have is empty.
  llvm::StringRef textAt(unsigned line) const {
    return line - 1 < lines.size() ? llvm::StringRef(lines[line - 1]) : "";
  }
};

/// A line, counted from 1, of the file at that index of `Sources::files`.
struct SourceLine {
  unsigned file = 0;
  unsigned line = 0;

  auto operator<=>(const SourceLine &) const = default;
};

/// Returns the text as valid UTF-8 with no control characters but tabs. A byte that is not UTF-8 is
/// read as Latin-1.
std::string printable(llvm::StringRef text);

/// Drops a byte-order mark, and takes LF, CRLF and CR as ends of lines, as clang does.
std::vector<std::string> printableLines(llvm::StringRef text);

/// Null for an instruction that belongs to no line.
const llvm::DILocation *lineOf(const llvm::Instruction &instruction);

class Sources {
public:
  /// Other files than `input` are read from `disk`, which is the real one if it is null. One that
  /// cannot be read has no lines.
  explicit Sources(llvm::MemoryBufferRef input, llvm::vfs::FileSystem *disk = nullptr)
      : input(input), disk(disk) {}

  SourceLine sourceLineOf(const llvm::DIFile *file, unsigned line);
  SourceLine sourceLineOf(const llvm::DILocation &location);
  SourceLine sourceLineOf(const llvm::Function &function);

  /// Whether the file's path ends in these components.
  bool isNamed(unsigned file, llvm::StringRef name) const;
  /// Returns the last line to show of a function whose last instruction is on `lastLine`. That is
  /// the next line if it is a lone closing brace, and never one past the end of the file.
  unsigned endOfExcerpt(SourceLine first, unsigned lastLine) const;

  std::vector<File> files;

private:
  llvm::MemoryBufferRef input;
  llvm::vfs::FileSystem *disk;
  llvm::DenseMap<const llvm::DIFile *, unsigned> byNode;
  llvm::StringMap<unsigned> byPath;
};

/// Whether the function has debug information, and the file that it names can be read.
bool hasSource(const llvm::Function &function, llvm::MemoryBufferRef input);

} // namespace lanewise::source_model
