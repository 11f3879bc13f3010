// The lanewise-nvcc command: compiles each source, and then links or archives the objects.
#include "support/Diagnostic.h"
#include "support/Files.h"
#include "support/Stack.h"
#include "tools/nvcc/Compile.h"
#include "tools/nvcc/DeviceLink.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

#include <unistd.h>

using namespace llvm;

namespace lanewise::nvcc {
namespace {

constexpr int failureStatus = 2;

/// CMake recognizes the compiler by the first line, and takes the toolkit's version from the last.
constexpr StringLiteral versionText =
    "lanewise-nvcc " LANEWISE_VERSION ", a stand-in for nvcc: NVIDIA (R) Cuda compiler driver\n"
    "It compiles CUDA for the CPU, and is no product of NVIDIA.\n"
    "Cuda compilation tools, release 12.0, V12.0.0\n";

std::string outputOr(const Options &options, const Twine &name) {
  if (!options.output.empty())
    return options.output;
  SmallString<128> path(options.outputFolder);
  sys::path::append(path, name);
  return path.str().str();
}

/// Build systems learn the toolkit's folders from these lines of `-v`.
void printEnvironment(const Session &session) {
  errs() << "#$ TOP=" << session.toolkit
         << "\n#$ PATH=" << sys::Process::GetEnv("PATH").value_or("")
         << "\n#$ INCLUDES=" << commandLine({"-I" + session.toolkit + "/include"})
         << "\n#$ LIBRARIES=" << commandLine({session.libraryFlags().front()}) << '\n';
}

Error checkInputs(const Options &options) {
  if (options.inputs.empty())
    return usageError("there is no input file; see 'lanewise-nvcc --help'");
  for (const std::string &path : options.inputs)
    if (const std::error_code code = sys::fs::access(path, sys::fs::AccessMode::Exist))
      return errorAt({path}, "cannot read the file: " + code.message());
  if (options.output.empty())
    return Error::success();
  if (options.inputs.size() > 1 && is_contained({Goal::Compile, Goal::Preprocess}, options.goal) &&
      count_if(options.inputs, [&](StringRef path) { return !languageOf(options, path).empty(); }) >
          1)
    return usageError("-o names one file, but there are several sources and no link");
  return checkInputsAreSpared(options.output, options.inputs);
}

Error compileEach(Session &session) {
  const Options &options = session.options;
  bool hasSource = false;
  for (const std::string &path : options.inputs) {
    if (languageOf(options, path).empty())
      continue;
    hasSource = true;
    if (Error error = compile(session, path,
                              options.goal == Goal::Preprocess
                                  ? options.output
                                  : outputOr(options, sys::path::stem(path) + ".o")))
      return error;
  }
  return hasSource ? Error::success()
                   : errorAt({options.inputs.front()},
                             "the extension is not .cu, .c, .cc, .cpp or .cxx; name the language "
                             "with -x");
}

/// The inputs, with each source compiled to a temporary object.
Expected<Words> objectsOf(Session &session) {
  Words objects = session.options.inputs;
  for (std::string &path : objects) {
    if (languageOf(session.options, path).empty())
      continue;
    Expected<std::string> object = session.temporaryFile("o");
    if (!object)
      return object.takeError();
    if (Error error = compile(session, path, *object))
      return error;
    path = *object;
  }
  return objects;
}

Error link(Session &session, Words objects) {
  const Options &options = session.options;
  Expected<std::string> device = session.temporaryFile("o");
  if (!device)
    return device.takeError();
  Expected<bool> isNeeded =
      options.linksDeviceCode ? linkDeviceCode(session, objects, *device, false) : false;
  if (!isNeeded)
    return isNeeded.takeError();
  if (*isNeeded)
    objects.push_back(*device);

  Words command = {session.hostCompiler(), "-o", outputOr(options, "a.out")};
  if (options.isShared)
    command.emplace_back("-shared");
  for (const Words &words :
       {options.hostFlags, options.linkerFlags, objects, session.libraryFlags()})
    append_range(command, words);
  // The runtime comes first, under a name without a folder, so that LD_LIBRARY_PATH can replace it.
  // `cudart_static` then only adds OpenMP's library, and tells CMake which runtime is the default.
  append_values(command, "-Xlinker", "-rpath", "-Xlinker", session.toolkit + "/lib64");
  if (options.linksRuntime)
    command.emplace_back("-Wl,--library=:liblanewise-cuda.so");
  for (const std::string &name : options.libraries)
    command.push_back("-l" + name);
  if (options.linksRuntime)
    append_values(command, "-lcudadevrt", "-lcudart_static");
  append_values(command, "-lstdc++", "-lm");
  return session.run(command);
}

Error archive(const Session &session, const Words &objects) {
  Words command = {"ar", "rcs", outputOr(session.options, "a.a")};
  append_range(command, objects);
  if (!session.options.isDryRun)
    std::remove(command[2].c_str());
  return session.run(command);
}

Error build(Session &session) {
  const Options &options = session.options;
  if (options.isVerbose)
    printEnvironment(session);
  if (Error error = checkInputs(options))
    return error;
  if (options.goal == Goal::Compile || options.goal == Goal::Preprocess)
    return compileEach(session);
  Expected<Words> objects = objectsOf(session);
  if (!objects)
    return objects.takeError();
  if (options.goal == Goal::DeviceLink)
    return linkDeviceCode(session, *objects, outputOr(options, "a_dlink.o"), true).takeError();
  return options.goal == Goal::Archive ? archive(session, *objects) : link(session, *objects);
}

/// Replaces this process by the program that it has linked.
Error runProgram(const Options &options) {
  SmallString<128> path(outputOr(options, "a.out"));
  std::ignore = sys::fs::make_absolute(path);
  SmallVector<const char *> arguments = {path.c_str()};
  for (const std::string &word : options.runArguments)
    arguments.push_back(word.c_str());
  arguments.push_back(nullptr);
  execv(path.c_str(), const_cast<char **>(arguments.data()));
  return errorAt({path.c_str()}, "cannot run the program: " + errnoAsErrorCode().message());
}

Error runCommand(ArrayRef<const char *> arguments) {
  Expected<Options> options = parseOptions(arguments.drop_front());
  if (!options)
    return options.takeError();
  switch (options->goal) {
  case Goal::Help:
    printHelp(outs());
    return Error::success();
  case Goal::Version:
    outs() << versionText;
    return Error::success();
  case Goal::ListArchitectures:
  case Goal::ListCodes:
    for (const unsigned number : {50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90})
      outs() << (options->goal == Goal::ListCodes ? "sm_" : "compute_") << number << '\n';
    return Error::success();
  default:
    break;
  }
  // This program is the toolkit's bin/nvcc, and any other name is a link to it.
  const std::string program = sys::fs::getMainExecutable(arguments.front(), nullptr);
  std::optional<Session> session(std::in_place, *options,
                                 sys::path::parent_path(sys::path::parent_path(program)).str());
  if (Error error = build(*session))
    return error;
  session.reset();
  return options->goal == Goal::Run && !options->isDryRun ? runProgram(*options) : Error::success();
}

} // namespace
} // namespace lanewise::nvcc

int main(int argc, const char **argv) {
  using namespace lanewise;
  int status = 0;
  exitOnStackOverflow(nvcc::failureStatus);
  runOnLargeStack([&] {
    if (Error error = nvcc::runCommand({argv, size_t(argc)})) {
      status = nvcc::failureStatus;
      printErrors(handleErrors(std::move(error), [](const nvcc::ReportedFailure &) {}), errs());
    }
  });
  return status;
}
