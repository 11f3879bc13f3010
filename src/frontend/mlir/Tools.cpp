#include "frontend/mlir/Tools.h"

#include "frontend/mlir/Generic.h"
#include "support/Subprocess.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

using namespace llvm;

namespace lanewise::mlir {
namespace {

/// A place in `derived` means nothing to the user.
Error firstError(StringRef messages, StringRef tool, StringRef derived, StringRef file) {
  SmallVector<StringRef, 6> parts;
  if (!Regex("^((.*):([0-9]+):([0-9]+): )?[^ ]* ?error: (.*)$", Regex::Newline)
           .match(messages, &parts))
    return errorAt({file.str()}, tool + " failed: " + messages.trim().split('\n').first);
  SourceLocation place{file.str()};
  if (!parts[1].empty() && parts[2] != derived) {
    if (parts[2] != inputName)
      place.file = parts[2];
    to_integer(parts[3], place.line, 10);
    to_integer(parts[4], place.column, 10);
  }
  return errorAt(place, parts[5]);
}

} // namespace

Expected<std::string> runTool(StringRef tool, ArrayRef<StringRef> flags, StringRef text,
                              Input input, StringRef file) {
  const Subprocess process{tool, "MLIR input", "mlir-22-tools", flags, input == Input::Original};
  Expected<Subprocess::Result> result = process.run(text, file);
  if (!result)
    return result.takeError();
  if (!result->succeeded)
    return firstError(result->printed, tool, result->inputPath, file);
  return std::move(result->printed);
}

} // namespace lanewise::mlir
