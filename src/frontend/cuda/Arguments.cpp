#include "frontend/cuda/Arguments.h"

#include <clang/Basic/Diagnostic.h>
#include <clang/Driver/CreateInvocationFromArgs.h>
#include <clang/Frontend/CompilerInvocation.h>
#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace lanewise {

StringRef cudaHeaderBundle();

namespace {

constexpr const char *driverArguments[] = {
    LANEWISE_CLANG, "--no-default-config", "-xcuda", "--cuda-device-only", "--cuda-gpu-arch=sm_80",
    "--cuda-feature=+ptx80", "--cuda-path=none", "-nocudainc", "-nocudalib", "-std=gnu++17",
    "-ffp-contract=on", "-fno-discard-value-names", "-fno-threadsafe-statics",
    "-includecuda_runtime.h",
    // CUDA's casts from floats saturate.
    "-fno-strict-float-cast-overflow",
    // NVIDIA's compiler takes these with a warning at most.
    "-Wno-register", "-Wno-c++11-narrowing", "-Wno-reserved-user-defined-literal",
    "-Wno-unknown-attributes", "-"};

/// Headers that are provided empty. What we support of them is in `cuda_runtime.h`, which is always
/// included. The last ones are host libraries, and a host function that uses them is skipped.
constexpr StringLiteral emptyHeaders =
    "builtin_types.h crt/host_defines.h cuda.h cuda_device_runtime_api.h cuda_profiler_api.h "
    "cuda_runtime_api.h device_atomic_functions.h device_functions.h device_launch_parameters.h "
    "device_types.h driver_functions.h driver_types.h host_defines.h math_functions.h "
    "sm_20_atomic_functions.h sm_30_intrinsics.h sm_32_intrinsics.h sm_60_atomic_functions.h "
    "cooperative_groups/reduce.h cooperative_groups/scan.h "
    "cublas.h cublas_v2.h cublasLt.h cuda_gl_interop.h cudnn.h cufft.h curand.h cusparse.h nccl.h "
    "nvToolsExt.h nvtx3/nvToolsExt.h";

} // namespace

Expected<std::vector<std::string>> cudaArguments(ArrayRef<std::string> flags) {
  std::vector<std::string> arguments;
  clang::DiagnosticOptions options;
  clang::CreateInvocationOptions request{
      .Diags = makeIntrusiveRefCnt<clang::DiagnosticsEngine>(
          clang::DiagnosticIDs::create(), options, new clang::IgnoringDiagConsumer),
      .CC1Args = &arguments};
  if (!clang::createInvocation(driverArguments, std::move(request)))
    return usageError("clang cannot be set up for CUDA on this machine");
  append_range(arguments, commonClangArguments());
  for (const StringRef flag : flags) {
    if (is_contained({"-D", "-U", "-I"}, flag))
      return usageError("'" + flag + "' needs a value");
    if (flag == "-g")
      arguments.emplace_back("-debug-info-kind=limited");
    else if (!flag.starts_with("-cl-"))
      arguments.push_back(flag.str());
  }
  return arguments;
}

std::vector<EmbeddedHeader> cudaHeaders() {
  std::vector<EmbeddedHeader> headers;
  for (const StringRef file : split(cudaHeaderBundle().drop_front(), '\f')) {
    const auto [name, text] = file.split('\n');
    headers.push_back({name.str(), text});
  }
  for (const StringRef name : split(emptyHeaders, ' '))
    headers.push_back({name.str(), ""});
  return headers;
}

} // namespace lanewise
