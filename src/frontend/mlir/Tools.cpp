#include "frontend/mlir/Tools.h"

#include "frontend/mlir/Generic.h"
#include "support/Files.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>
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
  const ErrorOr<std::string> program = sys::findProgramByName(tool);
  if (!program)
    return errorAt({file.str()},
                   "MLIR input needs " + tool + " on the PATH; Debian has it in mlir-22-tools");
  SmallString<128> folder;
  if (const std::error_code code = sys::fs::createUniqueDirectory("lanewise-mlir", folder))
    return errorAt({file.str()}, "cannot make a temporary folder: " + code.message());
  const scope_exit cleanUp([&] { std::ignore = sys::fs::remove_directories(folder); });
  const std::string in = (folder + "/in").str(), out = (folder + "/out").str(),
                    messages = (folder + "/messages").str();
  if (Error error = writeFile(in, text))
    return error;

  SmallVector<StringRef> words{*program, input == Input::Original ? "-" : StringRef(in)};
  append_range(words, flags);
  const int status = sys::ExecuteAndWait(*program, words, std::nullopt, {in, out, messages});
  if (status < 0)
    return errorAt({file.str()}, tool + " crashed, or could not be started");
  Expected<std::unique_ptr<MemoryBuffer>> printed = readFile(status == 0 ? out : messages);
  if (!printed)
    return printed.takeError();
  if (status != 0)
    return firstError((*printed)->getBuffer(), tool, in, file);
  return (*printed)->getBuffer().str();
}

} // namespace lanewise::mlir
