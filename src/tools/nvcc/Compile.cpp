#include "tools/nvcc/Compile.h"

#include "compiler/Cache.h"
#include "compiler/CudaBuild.h"
#include "frontend/cuda/Arguments.h"
#include "support/Files.h"
#include "tools/nvcc/HostPass.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace lanewise::nvcc {
namespace {

/// The code that NVIDIA's runtime would take for our device: the newest that is not newer. If all
/// are newer, the oldest runs all the same.
unsigned architectureFor(const std::set<unsigned> &wanted) {
  if (wanted.empty())
    return defaultCudaArchitecture;
  const auto newer = wanted.upper_bound(defaultCudaArchitecture);
  return newer == wanted.begin() ? *newer : *std::prev(newer);
}

Words outputFlags(const Options &options, const std::string &source, const std::string &output) {
  Words flags = options.dependencyFlags;
  flags.emplace_back(options.goal == Goal::Preprocess ? "-E" : "-c");
  if (options.isShared)
    flags.emplace_back("-fPIC");
  if (!output.empty())
    append_values(flags, "-o", output);
  flags.push_back(source);
  return flags;
}

Error compileHostFile(const Session &session, StringRef language, const std::string &source,
                      const std::string &output) {
  const Options &options = session.options;
  Words command = {session.hostCompiler(), ("-x" + language).str()};
  if (language == "c++" && !options.standard.empty())
    command.push_back("-std=c++" + options.standard);
  append_range(command, session.preprocessorFlags());
  append_range(command, options.hostFlags);
  append_range(command, outputFlags(options, source, output));
  return session.run(command);
}

/// The flags that both passes over a CUDA file must agree on.
Expected<Words> commonFlags(Session &session, const std::string &source,
                            const std::string &output) {
  const Options &options = session.options;
  Expected<Words> flags = session.hostCompilerFolders();
  if (!flags)
    return flags;
  append_range(*flags, session.preprocessorFlags());
  if (!options.standard.empty())
    flags->push_back(standardFlag(options));
  for (const StringRef flag : flagsForClang(options.hostFlags))
    if (flag.starts_with("-m") || flag.ends_with("signed-char") || flag.starts_with("-std=") ||
        is_contained({"-pthread", "-fshort-enums", "-fms-extensions"}, flag))
      flags->push_back(flag.str());
  if (options.isRelocatable) {
    // Static kernels and variables get this in their names, so that those of two files differ.
    SmallString<128> folder;
    std::ignore = sys::fs::current_path(folder);
    append_values(*flags, "-fgpu-rdc", "-D__CUDACC_RDC__",
                  "-cuid=" + toHex(digestOf({folder, source, output})));
  }
  return flags;
}

/// Returns the path of a file that holds the `CudaBinary`.
Expected<std::string> compileDeviceCode(Session &session, const std::string &source, Words flags) {
  const Options &options = session.options;
  // The device's pass ignores OpenMP's pragmas, which <omp.h> relies on for any later version.
  if (is_contained(options.hostFlags, "-fopenmp"))
    flags.emplace_back("-D_OPENMP=201511");
  if (!options.fusesProducts)
    flags.emplace_back("-ffp-contract=off");
  if (options.flushesDenormals)
    flags.emplace_back("-fgpu-flush-denormals-to-zero");
  Expected<std::string> path = session.temporaryFile("bin");
  if (!path || options.isDryRun)
    return path;
  Expected<std::string> binary =
      compileCudaFile({source, std::move(flags), architectureFor(options.architectures),
                       options.isRelocatable, options.usesFastMath});
  if (!binary)
    return binary.takeError();
  if (Error error = writeFile(*path, *binary))
    return error;
  return path;
}

Error compileCudaSource(Session &session, const std::string &source, const std::string &output) {
  const Options &options = session.options;
  Expected<Words> common = commonFlags(session, source, output);
  if (!common)
    return common.takeError();
  const unsigned architecture = architectureFor(options.architectures);
  // The version selects the launch through `__cudaPushCallConfiguration`.
  Words arguments = {"--cuda-host-only", "--no-offload-new-driver", "-Xclang",
                     "-target-sdk-version=12.0"};
  append_range(arguments, commonCudaFlags(architecture));
  // Host code was written for gcc, under which it gets away with signed overflow, a missing
  // `return` and an unset argument more often than under clang.
  append_values(arguments, "-fwrapv", "-fno-strict-return", "-Xclang",
                "-no-enable-noundef-analysis");
  append_range(arguments, flagsForClang(options.hostFlags));
  append_range(arguments, *common);
  if (options.goal != Goal::Preprocess) {
    Expected<std::string> binary = compileDeviceCode(session, source, *common);
    if (!binary)
      return binary.takeError();
    append_values(arguments, "-Xclang", "-fcuda-include-gpubinary", "-Xclang", *binary);
    // CMake reads the default architecture from these words.
    session.announce({"lanewise", "-arch", "compute_" + utostr(architecture), source});
  }
  append_range(arguments, outputFlags(options, source, output));
  return runClang(session, std::move(arguments));
}

} // namespace

StringRef languageOf(const Options &options, StringRef path) {
  const StringRef extension = sys::path::extension(path);
  if (is_contained({".o", ".obj", ".a", ".so"}, extension) || path.contains(".so."))
    return "";
  if (!options.language.empty())
    return options.language;
  return StringSwitch<StringRef>(extension)
      .Case(".cu", "cu")
      .Case(".c", "c")
      .Cases({".cc", ".cpp", ".cxx", ".C"}, "c++")
      .Default("");
}

Error compile(Session &session, const std::string &source, const std::string &output) {
  const StringRef language = languageOf(session.options, source);
  return language == "cu" ? compileCudaSource(session, source, output)
                          : compileHostFile(session, language, source, output);
}

} // namespace lanewise::nvcc
