#include "source-model/Sources.h"

#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>

using namespace llvm;

namespace lanewise::source_model {
namespace {

/// Returns a normalized absolute path, so that two names of one file compare equal.
std::string absolutePath(StringRef folder, StringRef name) {
  SmallString<128> path(sys::path::is_absolute(name) ? "" : folder);
  sys::path::append(path, name);
  // Without a working directory, the path stays as it is.
  std::ignore = sys::fs::make_absolute(path);
  sys::path::remove_dots(path);
  return std::string(path);
}

std::string pathOf(const DIFile *file, MemoryBufferRef input) {
  if (!file || file->getFilename() == input.getBufferIdentifier())
    return absolutePath("", input.getBufferIdentifier());
  return absolutePath(file->getDirectory(), file->getFilename());
}

/// Returns the name in the debug information if it leads to the file from the working directory,
/// and else the absolute `path`.
std::string shownPath(const DIFile &file, const std::string &path) {
  SmallString<128> name(file.getFilename());
  sys::path::remove_dots(name, /*remove_dot_dot=*/true);
  return !sys::fs::exists(path) || sys::fs::equivalent(name, path) ? std::string(name) : path;
}

std::vector<std::string> linesOf(const std::string &path, vfs::FileSystem &disk) {
  // A device or a pipe might never end.
  if (const auto status = disk.status(path); status && status->isRegularFile())
    if (const auto text = disk.getBufferForFile(path))
      return printableLines((*text)->getBuffer());
  return {};
}

UTF32 takeCharacter(StringRef &text) {
  const UTF8 *next = text.bytes_begin();
  UTF32 character = 0;
  if (convertUTF8Sequence(&next, text.bytes_end(), &character, strictConversion) != conversionOK) {
    character = *text.bytes_begin();
    next = text.bytes_begin() + 1;
  }
  text = text.drop_front(next - text.bytes_begin());
  return character;
}

} // namespace

std::string printable(StringRef text) {
  std::string result;
  while (!text.empty()) {
    const UTF32 character = takeCharacter(text);
    // XML, and so DOT, does not allow U+FFFE and U+FFFF.
    const bool isControl = (character < 0x20 && character != '\t') ||
                           (character >= 0x7F && character < 0xA0) || (character | 1) == 0xFFFF;
    char bytes[UNI_MAX_UTF8_BYTES_PER_CODE_POINT];
    char *end = bytes;
    ConvertCodePointToUTF8(isControl ? UNI_REPLACEMENT_CHAR : character, end);
    result.append(bytes, end);
  }
  return result;
}

std::vector<std::string> printableLines(StringRef text) {
  std::vector<std::string> lines;
  text.consume_front("\xEF\xBB\xBF");
  while (!text.empty()) {
    const StringRef line = text.take_front(text.find_first_of("\r\n"));
    lines.push_back(printable(line));
    text = text.drop_front(line.size());
    text.consume_front("\r");
    text.consume_front("\n");
  }
  return lines;
}

const DILocation *lineOf(const Instruction &instruction) {
  const DILocation *location = instruction.getDebugLoc();
  return location && location->getLine() != 0 ? location : nullptr;
}

SourceLine Sources::sourceLineOf(const DIFile *file, unsigned line) {
  if (const auto known = byNode.find(file); known != byNode.end())
    return {known->second, line};
  const std::string path = pathOf(file, input);
  const bool isOwn = path == pathOf(nullptr, input);
  File read{printable(isOwn ? input.getBufferIdentifier().str() : shownPath(*file, path)), {}};
  if (file && file->getSource()) {
    // Programs that are built from strings may share a name, so only the text tells them apart.
    read.lines = printableLines(*file->getSource());
    const unsigned index = find(files, read) - files.begin();
    if (index == files.size())
      files.push_back(std::move(read));
    byPath.try_emplace(path, index);
    return {byNode[file] = index, line};
  }
  const auto [entry, isNew] = byPath.try_emplace(path, files.size());
  if (isNew) {
    if (isOwn)
      read.lines = printableLines(input.getBuffer());
    else
      read.lines = linesOf(path, disk ? *disk : *vfs::getRealFileSystem());
    files.push_back(std::move(read));
  }
  return {byNode[file] = entry->second, line};
}

SourceLine Sources::sourceLineOf(const DILocation &location) {
  return sourceLineOf(location.getFile(), location.getLine());
}

SourceLine Sources::sourceLineOf(const Function &function) {
  const DISubprogram *subprogram = function.getSubprogram();
  return subprogram ? sourceLineOf(subprogram->getFile(), subprogram->getLine())
                    : sourceLineOf(nullptr, 0);
}

bool Sources::isNamed(unsigned file, StringRef name) const {
  return StringRef("/" + files[file].path)
      .ends_with("/" + printable(sys::path::remove_leading_dotslash(name)));
}

unsigned Sources::endOfExcerpt(SourceLine first, unsigned lastLine) const {
  const std::vector<std::string> &lines = files[first.file].lines;
  if (lastLine >= lines.size())
    return std::max<unsigned>(first.line, lines.size());
  return lastLine + (StringRef(lines[lastLine]).rtrim() == "}");
}

bool hasSource(const Function &function, MemoryBufferRef input) {
  if (!function.getSubprogram())
    return false;
  const std::string path = pathOf(function.getSubprogram()->getFile(), input);
  return function.getSubprogram()->getSource() || path == pathOf(nullptr, input) ||
         sys::fs::is_regular_file(path);
}

} // namespace lanewise::source_model
