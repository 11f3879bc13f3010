#include "tools/nvcc/Session.h"

#include "frontend/cuda/Arguments.h"
#include "support/Diagnostic.h"
#include "support/Files.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Program.h>
#include <llvm/Support/Signals.h>

using namespace llvm;

namespace lanewise::nvcc {

Session::Session(Options options, std::string toolkit)
    : options(std::move(options)), toolkit(std::move(toolkit)) {}

Session::~Session() {
  for (const std::string &path : temporaryFiles)
    std::remove(path.c_str());
}

Expected<std::string> Session::temporaryFile(StringRef extension) {
  SmallString<128> path;
  if (const std::error_code code = sys::fs::createTemporaryFile("lanewise", extension, path))
    return usageError("cannot create a temporary file: " + code.message());
  sys::RemoveFileOnSignal(path);
  return temporaryFiles.emplace_back(path);
}

std::string Session::hostCompiler() const {
  const std::string &named = options.hostCompiler;
  return named.empty() ? "g++" : sys::fs::is_directory(named) ? named + "/g++" : named;
}

Words Session::preprocessorFlags() const {
  Words flags = nvccMacros();
  flags.push_back("-isystem" + toolkit + "/include");
  append_range(flags, options.preprocessorFlags);
  append_range(flags, includeFlags(options));
  return flags;
}

Expected<Words> Session::hostCompilerFolders() {
  Words flags;
  if (options.hostCompiler.empty())
    return flags;
  Expected<std::string> log = temporaryFile("txt");
  if (!log)
    return log.takeError();
  if (Error error = run({hostCompiler(), "-fsyntax-only", "-v", "-xc++", "/dev/null"}, *log))
    return joinErrors(std::move(error),
                      usageError("'" + hostCompiler() + "' does not compile C++"));
  auto printed = readFile(*log);
  if (!printed)
    return printed.takeError();
  // The search list is the only text that is indented by one space and names a folder.
  for (StringRef line : split((*printed)->getBuffer(), '\n'))
    if (line.consume_front(" ") && sys::fs::is_directory(line))
      flags.push_back(("-idirafter" + line).str());
  return flags;
}

Words Session::libraryFlags() const {
  Words flags = {"-L" + toolkit + "/lib64"};
  for (const std::string &folder : options.libraryFolders)
    flags.push_back("-L" + folder);
  return flags;
}

bool Session::announce(ArrayRef<std::string> command) const {
  if (options.isVerbose)
    errs() << "#$ " << commandLine(command) << '\n';
  return !options.isDryRun;
}

Error Session::run(ArrayRef<std::string> command, StringRef log) const {
  if (!announce(command))
    return Error::success();
  const ErrorOr<std::string> program = sys::findProgramByName(command.front());
  if (!program)
    return usageError("'" + command.front() + "' is not on the PATH");
  const std::optional<StringRef> redirects[] = {std::nullopt, std::nullopt,
                                                log.empty() ? std::nullopt : std::optional(log)};
  std::string problem;
  const int status = sys::ExecuteAndWait(*program, SmallVector<StringRef>(command), std::nullopt,
                                         redirects, 0, 0, &problem);
  if (status < 0)
    return usageError("'" + command.front() + "' failed: " + problem);
  return status == 0 ? Error::success() : make_error<ReportedFailure>();
}

std::string commandLine(ArrayRef<std::string> words) {
  std::string line;
  raw_string_ostream out(line);
  interleave(words, out, [&](StringRef word) { sys::printArg(out, word, /*Quote=*/false); }, " ");
  return line;
}

} // namespace lanewise::nvcc
