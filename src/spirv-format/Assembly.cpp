#include "spirv-format/Assembly.h"

#include "spirv-format/Tools.h"
#include "support/Diagnostic.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace lanewise::spirv {
namespace {

/// Finds where each instruction starts: at its `%result =`, or else at its opcode. Outside strings
/// and comments, only an opcode starts with `Op` and a capital.
std::vector<TextPlace> placesOfStatements(StringRef text, const char *origin) {
  std::vector<TextPlace> places;
  TextPlace word;
  std::optional<TextPlace> result;
  for (uint32_t line = 1; !text.empty();) {
    size_t length = 1;
    if (text[0] == ';') {
      length = text.find('\n');
    } else if (text[0] == '"') {
      while (length < text.size() && text[length] != '"')
        length += text[length] == '\\' ? 2 : 1;
      ++length;
    } else if (!isSpace(text[0])) {
      length = text.find_first_of(" \t\r\n;\"");
      const TextPlace previous = std::exchange(word, {line, size_t(text.data() - origin)});
      if (text[0] == '=')
        result = previous;
      else if (text.size() > 2 && text.starts_with("Op") && isUpper(text[2]))
        places.push_back(std::exchange(result, std::nullopt).value_or(word));
    }
    line += text.take_front(length).count('\n');
    text = text.substr(length);
  }
  return places;
}

} // namespace

Expected<Assembly> assemble(MemoryBufferRef input) {
  StringRef text = input.getBuffer();
  text.consume_front("\xef\xbb\xbf");
  const std::string name = input.getBufferIdentifier().str();
  Assembly assembly;
  std::vector<uint32_t> words;
  if (!isBinary(text) && !text.contains('\0') && text.contains("Op")) {
    if (Error error = assembleText(text, name).moveInto(words))
      return error;
    assembly.places = placesOfStatements(text, input.getBufferStart());
    input = {{reinterpret_cast<const char *>(words.data()), 4 * words.size()}, name};
  }
  if (Error error = parseBinary(input).moveInto(assembly.binary))
    return error;
  if (!words.empty() && assembly.places.size() != assembly.binary.statements.size())
    return errorAt({name}, "each instruction must be written with the name of its opcode");
  return assembly;
}

} // namespace lanewise::spirv
