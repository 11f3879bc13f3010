#include "frontend/spirv/Assembly.h"

#include "support/Diagnostic.h"

#include <llvm/ADT/StringExtras.h>
#include <spirv-tools/libspirv.hpp>

using namespace llvm;

namespace lanewise::spirv {
namespace {

/// Only an opcode starts with `Op` and a capital.
std::vector<uint32_t> linesOfOpcodes(StringRef text) {
  std::vector<uint32_t> lines;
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
      if (text.size() > 2 && text.starts_with("Op") && isUpper(text[2]))
        lines.push_back(line);
    }
    line += text.take_front(length).count('\n');
    text = text.substr(length);
  }
  return lines;
}

} // namespace

Expected<Assembly> assemble(MemoryBufferRef input) {
  const StringRef text = input.getBuffer();
  const std::string name = input.getBufferIdentifier().str();
  Assembly assembly;
  std::vector<uint32_t> words;
  if (!isBinary(text) && !text.contains('\0') && text.contains("Op")) {
    spvtools::SpirvTools tools(SPV_ENV_UNIVERSAL_1_6);
    SourceLocation location{name};
    std::string report = "the text is not SPIR-V assembly";
    tools.SetMessageConsumer(
        [&](spv_message_level_t, const char *, const spv_position_t &at, const char *message) {
          location = {name, unsigned(at.line + 1), unsigned(at.column + 1)};
          report = StringRef(message).trim();
        });
    if (!tools.Assemble(text.str(), &words, SPV_TEXT_TO_BINARY_OPTION_PRESERVE_NUMERIC_IDS))
      return errorAt(location, report);
    assembly.lines = linesOfOpcodes(text);
    input = {{reinterpret_cast<const char *>(words.data()), 4 * words.size()}, name};
  }
  if (Error error = parseBinary(input).moveInto(assembly.binary))
    return error;
  return assembly;
}

} // namespace lanewise::spirv
