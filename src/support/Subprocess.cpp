#include "support/Subprocess.h"

#include "support/Carried.h"
#include "support/Diagnostic.h"
#include "support/Files.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

#include <cstdlib>

using namespace llvm;

namespace lanewise {

Expected<Subprocess::Result> Subprocess::run(StringRef input, StringRef file) const {
  const std::optional<std::string> carried = carriedPrograms();
  const ErrorOr<std::string> path =
      carried ? *carried + '/' + program.str() : sys::findProgramByName(program);
  if (!path)
    return errorAt({file.str()},
                   purpose + " needs " + program + " on the PATH; Debian has it in " + package);
  // LLVM's createUniqueDirectory would take each `%` of $TMPDIR for a random digit.
  SmallString<128> folder;
  sys::path::system_temp_directory(/*erasedOnReboot=*/true, folder);
  sys::path::append(folder, "lanewise-XXXXXX");
  if (!mkdtemp(const_cast<char *>(folder.c_str())))
    return errorAt({file.str()}, "cannot make a temporary folder: " + errnoAsErrorCode().message());
  const scope_exit cleanUp([&] { std::ignore = sys::fs::remove_directories(folder); });
  const std::string in = (folder + "/in").str(), out = (folder + "/out").str(),
                    messages = (folder + "/messages").str();
  if (Error error = writeFile(in, input))
    return error;

  SmallVector<StringRef> words{*path, readsStandardInput ? "-" : StringRef(in)};
  append_range(words, flags);
  const int status = sys::ExecuteAndWait(*path, words, std::nullopt, {in, out, messages});
  if (status < 0)
    return errorAt({file.str()}, program + " crashed, or could not be started");
  Expected<std::unique_ptr<MemoryBuffer>> printed = readFile(status == 0 ? out : messages);
  if (!printed)
    return printed.takeError();
  return Result{status == 0, (*printed)->getBuffer().str(), in};
}

} // namespace lanewise
