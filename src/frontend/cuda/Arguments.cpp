#include "frontend/cuda/Arguments.h"

#include "frontend/cuda/Leniency.h"
#include "support/Carried.h"

#include <clang/Basic/Diagnostic.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInvocation.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

using namespace llvm;

namespace lanewise {

StringRef cudaHeaderBundle();

namespace {

/// Clang is always told of the default architecture, so that it offers the same builtins for all.
constexpr const char *sharedFlags[] = {"-xcuda",
                                       "--cuda-gpu-arch=sm_80",
                                       "--cuda-feature=+ptx80",
                                       "--cuda-path=none",
                                       "-nocudainc",
                                       "-nocudalib",
                                       "-std=gnu++17",
                                       "-includecuda_runtime.h",
                                       "-U__CUDA_ARCH_LIST__"};

constexpr const char *deviceFlags[] = {"--cuda-device-only", "-ffp-contract=on",
                                       "-fno-discard-value-names", "-fno-threadsafe-statics",
                                       // CUDA's casts from floats saturate.
                                       "-fno-strict-float-cast-overflow"};

Expected<std::vector<std::string>> runDriver(ArrayRef<std::string> words) {
  std::vector<std::string> arguments;
  clang::DiagnosticOptions options;
  clang::TextDiagnosticBuffer messages;
  clang::CreateInvocationOptions request{
      .Diags = makeIntrusiveRefCnt<clang::DiagnosticsEngine>(clang::DiagnosticIDs::create(),
                                                             options, &messages, false),
      .CC1Args = &arguments};
  const bool succeeded =
      clang::createInvocation(map_to_vector(words, std::mem_fn(&std::string::c_str)),
                              std::move(request)) != nullptr;
  if (messages.err_begin() != messages.err_end())
    return usageError(messages.err_begin()->second);
  if (!succeeded)
    return usageError("clang cannot be set up for CUDA on this machine");
  // Such as /usr/include/c++/12. Otherwise the error would be a missing file in one of our headers.
  if (none_of(arguments,
              [](StringRef word) { return word.contains("++") && sys::fs::is_directory(word); }))
    return usageError(
        "CUDA needs the headers of the C++ library, and none were found; install g++");
  return arguments;
}

} // namespace

Expected<unsigned> cudaArchitectureNamed(StringRef name) {
  if (is_contained({"native", "all", "all-major"}, name))
    return defaultCudaArchitecture;
  StringRef rest = name;
  unsigned number = 0;
  if ((rest.consume_front("sm_") || rest.consume_front("compute_") || rest.consume_front("lto_")) &&
      !rest.consumeInteger(10, number) && is_contained({"", "a", "f"}, rest) && number >= 20 &&
      number < 1000)
    return number;
  return usageError("'" + name + "' is not an architecture like sm_80 or compute_80");
}

std::string clangPath() { return carriedPrograms().value_or(LANEWISE_LLVM_PROGRAMS) + "/clang++"; }

std::vector<std::string> nvccMacros() {
  return {"-D__NVCC__", "-D__CUDACC_VER_MAJOR__=12", "-D__CUDACC_VER_MINOR__=0",
          "-D__CUDACC_VER_BUILD__=0"};
}

std::vector<std::string> commonCudaFlags(unsigned architecture) {
  std::vector<std::string> flags = nvccMacros();
  append_range(flags, sharedFlags);
  append_range(flags, lenientFlags());
  flags.push_back("-D__CUDA_ARCH_LIST__=" + utostr(10 * architecture));
  return flags;
}

Expected<std::vector<std::string>> cudaArguments(ArrayRef<std::string> flags) {
  unsigned architecture = defaultCudaArchitecture;
  std::vector<std::string> given;
  for (StringRef flag : flags) {
    if (is_contained({"-D", "-U", "-I"}, flag))
      return usageError("'" + flag + "' needs a value");
    if (flag.consume_front("-arch=")) {
      if (Error error = cudaArchitectureNamed(flag).moveInto(architecture))
        return error;
    } else if (flag != "-g" && !flag.starts_with("-cl-")) {
      given.push_back(flag.str());
    }
  }
  std::vector<std::string> words = {clangPath(), "--no-default-config"};
  append_range(words, commonCudaFlags(architecture));
  append_range(words, deviceFlags);
  append_values(words, "-U__CUDA_ARCH__", "-D__CUDA_ARCH__=" + utostr(10 * architecture));
  append_range(words, given);
  words.emplace_back("-");
  Expected<std::vector<std::string>> arguments = runDriver(words);
  if (!arguments)
    return arguments;
  append_range(*arguments, commonClangArguments());
  if (is_contained(flags, "-g"))
    arguments->emplace_back("-debug-info-kind=limited");
  return arguments;
}

std::vector<EmbeddedHeader> cudaHeaders() {
  std::vector<EmbeddedHeader> headers;
  for (const StringRef file : split(cudaHeaderBundle().drop_front(), '\f')) {
    const auto [name, text] = file.split('\n');
    headers.push_back({name.str(), text});
  }
  return headers;
}

} // namespace lanewise
