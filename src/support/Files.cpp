#include "support/Files.h"

#include "support/Diagnostic.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>

using namespace llvm;

namespace lanewise {
namespace {

/// A device or a pipe must be written to, not replaced.
bool isStream(StringRef path) {
  sys::fs::file_status status;
  return path == "-" || (!sys::fs::status(path, status) && sys::fs::is_other(status));
}

std::error_code writeTo(raw_fd_ostream &out, StringRef contents) {
  out << contents;
  out.flush();
  const std::error_code code = out.error();
  out.clear_error();
  return code;
}

Error cannotWrite(StringRef path, std::error_code code) {
  return errorAt({path.str()}, "cannot write the file: " + code.message());
}

} // namespace

Expected<std::unique_ptr<MemoryBuffer>> readFile(StringRef path) {
  auto buffer = MemoryBuffer::getFileOrSTDIN(path);
  if (!buffer)
    return errorAt({path.str()}, "cannot read the file: " + buffer.getError().message());
  return std::move(*buffer);
}

std::unique_ptr<MemoryBuffer> withLineFeeds(const MemoryBuffer &text) {
  std::string copy = text.getBuffer().str();
  for (size_t at = 0; at < copy.size(); ++at)
    if (copy[at] == '\r' && copy[at + 1] != '\n')
      copy[at] = '\n';
  return MemoryBuffer::getMemBufferCopy(copy, text.getBufferIdentifier());
}

Error writeFile(StringRef path, function_ref<Error(raw_ostream &)> write) {
  std::string contents;
  raw_string_ostream out(contents);
  if (Error error = write(out))
    return error;
  return writeFile(path, contents);
}

Error writeFile(StringRef path, StringRef contents) { return writeFiles({{path, contents}}); }

Error checkInputsAreSpared(StringRef output, ArrayRef<std::string> inputs) {
  for (const std::string &input : inputs)
    if (sys::fs::is_regular_file(input) && sys::fs::equivalent(input, output))
      return errorAt({output.str()}, "the output would replace the input");
  return Error::success();
}

Error writeFiles(ArrayRef<OutputFile> files) {
  std::vector<std::pair<sys::fs::TempFile, StringRef>> written;
  const scope_exit discard([&] {
    for (auto &[temporary, path] : written)
      consumeError(temporary.discard());
  });
  SmallVector<OutputFile> streams;
  for (const OutputFile &file : files) {
    if (isStream(file.path)) {
      streams.push_back(file);
      continue;
    }
    if (sys::fs::is_directory(file.path))
      return cannotWrite(file.path, std::make_error_code(std::errc::is_a_directory));
    auto temporary = sys::fs::TempFile::create(file.path + ".%%%%%%.tmp");
    if (!temporary)
      return cannotWrite(file.path, errorToErrorCode(temporary.takeError()));
    raw_fd_ostream out(temporary->FD, /*shouldClose=*/false);
    written.emplace_back(std::move(*temporary), file.path);
    if (const std::error_code code = writeTo(out, file.contents))
      return cannotWrite(file.path, code);
  }
  for (const OutputFile &file : streams) {
    outs().flush();
    std::error_code code;
    raw_fd_ostream out(file.path, code);
    code = code ? code : writeTo(out, file.contents);
    if (code)
      return cannotWrite(file.path, code);
  }
  for (auto &[temporary, path] : written)
    if (Error error = temporary.keep(path))
      return cannotWrite(path, errorToErrorCode(std::move(error)));
  return Error::success();
}

} // namespace lanewise
