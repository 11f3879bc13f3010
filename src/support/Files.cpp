#include "support/Files.h"

#include "support/Diagnostic.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/raw_ostream.h>

using namespace llvm;

namespace lanewise {

Expected<std::unique_ptr<MemoryBuffer>> readFile(StringRef path) {
  auto buffer = MemoryBuffer::getFileOrSTDIN(path);
  if (!buffer)
    return errorAt({path.str()}, "cannot read the file: " + buffer.getError().message());
  return std::move(*buffer);
}

Error writeFile(StringRef path, function_ref<Error(raw_ostream &)> write) {
  std::string contents;
  raw_string_ostream out(contents);
  if (Error error = write(out))
    return error;
  return writeFile(path, contents);
}

Error writeFile(StringRef path, StringRef contents) {
  const auto writeTo = [&](raw_fd_ostream &out) {
    out << contents;
    out.flush();
    const std::error_code code = out.error();
    out.clear_error();
    return code;
  };
  const auto replace = [&]() -> std::error_code {
    // A device or a pipe must be written to, not replaced.
    sys::fs::file_status status;
    if (path == "-" || (!sys::fs::status(path, status) && sys::fs::is_other(status))) {
      outs().flush();
      std::error_code code;
      raw_fd_ostream out(path, code);
      return code ? code : writeTo(out);
    }
    auto temporary = sys::fs::TempFile::create(path + ".%%%%%%.tmp");
    if (!temporary)
      return errorToErrorCode(temporary.takeError());
    raw_fd_ostream out(temporary->FD, /*shouldClose=*/false);
    const std::error_code code = writeTo(out);
    const std::error_code closed =
        errorToErrorCode(code ? temporary->discard() : temporary->keep(path));
    return code ? code : closed;
  };
  if (const std::error_code code = replace())
    return errorAt({path.str()}, "cannot write the file: " + code.message());
  return Error::success();
}

} // namespace lanewise
