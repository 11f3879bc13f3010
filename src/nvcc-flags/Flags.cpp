#include "nvcc-flags/Flags.h"

#include "frontend/cuda/Arguments.h"
#include "support/Diagnostic.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

using namespace llvm;

namespace lanewise::nvcc {
namespace {

using Action = Flag::Action;

Action always(auto change) {
  return [=](Options &options, StringRef value) {
    change(options, value);
    return Error::success();
  };
}

template <class T> Action set(T Options::*field, T value) {
  return always([=](Options &options, StringRef) { options.*field = value; });
}

Action keep(std::string Options::*field) {
  return always([=](Options &options, StringRef value) { options.*field = value; });
}

Action add(Words Options::*list, StringRef prefix = "") {
  return always([=](Options &options, StringRef value) {
    (options.*list).push_back((prefix + value).str());
  });
}

Action both(const Action &first, const Action &second) {
  return [=](Options &options, StringRef value) -> Error {
    if (Error error = first(options, value))
      return error;
    return second(options, value);
  };
}

/// Refuses a value that is not among `choices`, which `|` separates.
Action oneOf(StringRef choices, const Action &then) {
  return [=](Options &options, StringRef value) -> Error {
    if (!is_contained(split(choices, '|'), value))
      return usageError("'" + value + "' is not one of " + join(split(choices, '|'), ", "));
    return then(options, value);
  };
}

Action truth(bool Options::*field) {
  return oneOf("true|false", always([=](Options &options, StringRef value) {
                 options.*field = value == "true";
               }));
}

Action goal(Goal wanted) { return set(&Options::goal, wanted); }

Error addArchitecture(Options &options, StringRef name) {
  Expected<unsigned> number = cudaArchitectureNamed(name);
  if (number)
    options.architectures.insert(*number);
  return number.takeError();
}

/// In `arch=compute_80,code=[sm_80,sm_86]`, the first part decides `__CUDA_ARCH__`.
Error addGeneratedCode(Options &options, StringRef value) {
  for (StringRef part : split(value.trim('"'), ','))
    if (part.consume_front("arch="))
      return addArchitecture(options, part);
  return usageError("'" + value + "' lacks 'arch=compute_NN'");
}

void addHostFlags(Options &options, StringRef value) {
  for (const std::string &word : shellWords(value))
    addHostFlag(options, word);
}

void addLinkerFlags(Options &options, StringRef value) {
  for (const std::string &word : shellWords(value))
    append_values(options.linkerFlags, "-Xlinker", word);
}

void setDefaultStream(Options &options, StringRef value) {
  if (value == "per-thread")
    options.preprocessorFlags.emplace_back("-DCUDA_API_PER_THREAD_DEFAULT_STREAM=1");
}

Error refuseGpuCode(Options &options, StringRef) {
  if (options.isRecorded)
    return Error::success();
  return usageError("code for NVIDIA's GPUs cannot be made; 'lanewise compile' has other targets");
}

/// Flags about NVIDIA's tools and processors, about their messages, or about what clang always
/// allows. Each is `LONG/SHORT`, or one name for both.
constexpr StringLiteral ignoredSwitches =
    "objdir-as-tempdir/objtemp allow-unsupported-compiler use-local-env "
    "generate-line-info/lineinfo "
    "dlink-time-opt/dlto lto gen-opt-lto no-exceptions/noeh m64 dont-use-profile/noprof keep "
    "no-host-device-initializer-list/nohdinitlist no-host-device-move-forward/nohdmoveforward "
    "save-temps no-align-double extra-device-vectorization keep-device-functions restrict Wreorder "
    "source-in-ptx/src-in-ptx Wdefault-stream-launch Wmissing-launch-bounds jobserver "
    "Wext-lambda-captures-this Wno-deprecated-declarations Wno-deprecated-gpu-targets "
    "resource-usage/res-usage extensible-whole-program/ewp no-compress display-error-number/err-no "
    "no-display-error-number/no-err-no compile-as-tools-patch/astoolspatch";
constexpr StringLiteral ignoredSettings =
    "gpu-code/code maxrregcount prec-div prec-sqrt ptxas-options/Xptxas nvlink-options/Xnvlink "
    "fatbin-options/Xfatbin Xcudafe Xcicc archive-options/Xarchive cudadevrt threads/t machine/m "
    "libdevice-directory/ldir target-directory/target-dir optimization-info/opt-info dopt Werror "
    "Ofast-compile/Ofc ftemplate-backtrace-limit static-global-template-stub split-compile "
    "device-entity-has-hidden-visibility split-compile-extended keep-dir time entries/e diag-error "
    "diag-suppress diag-warn brief-diagnostics/brief-diag jump-table-density/jtd compress-mode "
    "device-stack-protector frandom-seed fdevice-time-trace archiver-binary/arbin";

std::vector<Flag> makeTable() {
  using enum Flag::Takes;
  using O = Options;
  const Action relocatable = set(&O::isRelocatable, true);
  const Action forwarding = set(&O::forwardsUnknownFlags, true);
  const Action extendedLambdas = add(&O::preprocessorFlags, "-D__CUDACC_EXTENDED_LAMBDA__");
  // clang-format off
  std::vector<Flag> table = {
      {"output-file", "o", Value, keep(&O::output), "The file to write"},
      {"output-directory", "odir", Value, keep(&O::outputFolder), "The folder for object files"},
      {"compile", "c", Nothing, goal(Goal::Compile), "Make an object file of each source"},
      {"device-c", "dc", Nothing, both(goal(Goal::Compile), relocatable), "The same as -c -rdc=true"},
      {"device-w", "dw", Nothing, goal(Goal::Compile)},
      {"device-link", "dlink", Nothing, goal(Goal::DeviceLink), "Link only the device code, into an object file"},
      {"link", "link", Nothing, goal(Goal::Link)},
      {"lib", "lib", Nothing, goal(Goal::Archive), "Make a static library"},
      {"shared", "shared", Nothing, set(&O::isShared, true), "Make a shared library"},
      {"run", "run", Nothing, goal(Goal::Run), "Link the program, and run it"},
      {"run-args", "run-args", List, add(&O::runArguments)},
      {"preprocess", "E", Nothing, goal(Goal::Preprocess), "Only preprocess"},
      {"generate-dependencies", "M", Nothing, both(goal(Goal::Preprocess), add(&O::dependencyFlags, "-M")), "Write a rule for Make; also -MM, -MD, -MMD, -MF, -MT and -MP"},
      {"generate-nonsystem-dependencies", "MM", Nothing, both(goal(Goal::Preprocess), add(&O::dependencyFlags, "-MM"))},
      {"generate-dependencies-with-compile", "MD", Nothing, add(&O::dependencyFlags, "-MD")},
      {"generate-nonsystem-dependencies-with-compile", "MMD", Nothing, add(&O::dependencyFlags, "-MMD")},
      {"generate-dependency-targets", "MP", Nothing, add(&O::dependencyFlags, "-MP")},
      {"dependency-output", "MF", Value, add(&O::dependencyFlags, "-MF")},
      {"dependency-target-name", "MT", Value, add(&O::dependencyFlags, "-MT")},
      {"x", "x", Value, oneOf("c|c++|cu", keep(&O::language)), "The language of all sources: c, c++ or cu"},
      {"std", "std", Value, oneOf("c++03|c++11|c++14|c++17|c++20|c++23", always([](O &options, StringRef name) { options.standard = name.substr(3); })), "The version of C++, up to c++23; the default is c++17"},
      {"define-macro", "D", List, add(&O::preprocessorFlags, "-D"), "Define a macro"},
      {"undefine-macro", "U", List, add(&O::preprocessorFlags, "-U"), "Undefine a macro"},
      {"pre-include", "include", List, add(&O::preprocessorFlags, "-include"), "Include a file first"},
      {"include-path", "I", List, add(&O::includeFolders), "Look for headers in a folder"},
      {"system-include", "isystem", List, add(&O::systemFolders)},
      {"ftemplate-depth", "ftemplate-depth", Value, add(&O::preprocessorFlags, "-ftemplate-depth=")},
      {"library", "l", List, add(&O::libraries), "Link with a library"},
      {"library-path", "L", List, add(&O::libraryFolders), "Look for libraries in a folder"},
      {"cudart", "cudart", Value, oneOf("none|shared|static", always([](O &options, StringRef kind) { options.linksRuntime = kind != "none"; }))},
      {"optimize", "O", Value, add(&O::hostFlags, "-O"), "Optimize host code; kernels always are"},
      {"debug", "g", Nothing, add(&O::hostFlags, "-g"), "Debug information for host code"},
      {"device-debug", "G", Nothing, add(&O::preprocessorFlags, "-D__CUDACC_DEBUG__")},
      {"profile", "pg", Nothing, add(&O::hostFlags, "-pg")},
      {"disable-warnings", "w", Nothing, add(&O::hostFlags, "-w"), "No warnings"},
      {"compiler-bindir", "ccbin", Value, keep(&O::hostCompiler), "What compiles C and C++ files, and links; the default is g++"},
      {"compiler-options", "Xcompiler", List, always(addHostFlags), "Flags for host code"},
      {"linker-options", "Xlinker", List, always(addLinkerFlags), "Flags for the linker"},
      {"forward-unknown-to-host-compiler", "forward-unknown-to-host-compiler", Nothing, forwarding},
      {"forward-unknown-to-host-linker", "forward-unknown-to-host-linker", Nothing, forwarding},
      {"forward-unknown-opts", "forward-unknown-opts", Nothing, forwarding},
      {"gpu-architecture", "arch", Value, addArchitecture, "What __CUDA_ARCH__ says; the default is sm_80"},
      {"generate-code", "gencode", Value, addGeneratedCode, "The same, as arch=compute_NN,code=sm_NN"},
      {"relocatable-device-code", "rdc", Value, truth(&O::isRelocatable), "With true, device code may use that of other files"},
      {"no-device-link", "nodlink", Nothing, set(&O::linksDeviceCode, false)},
      {"use_fast_math", "use_fast_math", Nothing, set(&O::usesFastMath, true), "Turn sinf into __sinf, and so on"},
      {"fmad", "fmad", Value, truth(&O::fusesProducts), "With false, a * b + c is rounded twice"},
      {"ftz", "ftz", Value, truth(&O::flushesDenormals), "With true, denormal floats become zero"},
      {"default-stream", "default-stream", Value, oneOf("legacy|null|per-thread", always(setDefaultStream)), "legacy or per-thread"},
      {"extended-lambda", "extended-lambda", Nothing, extendedLambdas},
      {"expt-extended-lambda", "expt-extended-lambda", Nothing, extendedLambdas},
      {"expt-relaxed-constexpr", "expt-relaxed-constexpr", Nothing, add(&O::preprocessorFlags, "-D__CUDACC_RELAXED_CONSTEXPR__")},
      {"options-file", "optf", List, nullptr, "Read flags from a file"},
      {"verbose", "v", Nothing, set(&O::isVerbose, true), "Print each command"},
      {"dryrun", "dryrun", Nothing, both(set(&O::isVerbose, true), set(&O::isDryRun, true)), "Print each command, and run none"},
      {"list-gpu-arch", "arch-ls", Nothing, goal(Goal::ListArchitectures)},
      {"list-gpu-code", "code-ls", Nothing, goal(Goal::ListCodes)},
      {"version", "V", Nothing, goal(Goal::Version), "Print the version"},
      {"help", "h", Nothing, goal(Goal::Help), "Print this"},
  };
  // clang-format on
  for (const StringRef name : {"ptx", "cubin", "fatbin", "optix-ir", "ltoir", "cuda"})
    table.push_back({name, name, Nothing, refuseGpuCode});
  for (const auto &[list, takes] :
       {std::pair(ignoredSwitches, Nothing), std::pair(ignoredSettings, Value)})
    for (const StringRef names : split(list, ' '))
      table.push_back({names.split('/').first, names.substr(names.find('/') + 1), takes});
  return table;
}

} // namespace

ArrayRef<Flag> allFlags() {
  static const std::vector<Flag> table = makeTable();
  return table;
}

Words shellWords(StringRef text) {
  BumpPtrAllocator memory;
  StringSaver saver(memory);
  SmallVector<const char *> words;
  cl::TokenizeGNUCommandLine(text, saver, words);
  return {words.begin(), words.end()};
}

void addHostFlag(Options &options, StringRef flag) {
  if (flag.size() > 2 && flag.consume_front("-I"))
    options.includeFolders.push_back(flag.str());
  else if (flag.size() > 2 && flag.consume_front("-l"))
    options.libraries.push_back(flag.str());
  else if (flag.size() > 2 && (flag.starts_with("-D") || flag.starts_with("-U")))
    options.preprocessorFlags.push_back(flag.str());
  else if (flag.starts_with("-Wl,"))
    options.linkerFlags.push_back(flag.str());
  else
    options.hostFlags.push_back(flag.str());
}

} // namespace lanewise::nvcc
