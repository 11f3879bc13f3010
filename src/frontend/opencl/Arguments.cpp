#include "frontend/opencl/Arguments.h"

#include "frontend/clang/Compilation.h"
#include "frontend/opencl/OpenCL.h"
#include "support/Diagnostic.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr StringLiteral extensions[] = {
    "cl_khr_3d_image_writes",
    "cl_khr_byte_addressable_store",
    "cl_khr_depth_images",
    "cl_khr_fp16",
    "cl_khr_fp64",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
    "cl_khr_subgroups",
    "cl_khr_subgroup_ballot",
    "cl_khr_subgroup_clustered_reduce",
    "cl_khr_subgroup_extended_types",
    "cl_khr_subgroup_non_uniform_arithmetic",
    "cl_khr_subgroup_non_uniform_vote",
    "cl_khr_subgroup_rotate",
    "cl_khr_subgroup_shuffle",
    "cl_khr_subgroup_shuffle_relative",
    "cl_intel_required_subgroup_size",
    "__opencl_c_3d_image_writes",
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_all_devices",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_fp64",
    "__opencl_c_generic_address_space",
    "__opencl_c_images",
    "__opencl_c_int64",
    "__opencl_c_program_scope_global_variables",
    "__opencl_c_read_write_images",
    "__opencl_c_subgroups",
    "__opencl_c_work_group_collective_functions",
};

constexpr StringLiteral fixedArguments[] = {
    "-xcl",
    "-cl-std=CL1.2",
    "-finclude-default-header",
    "-fdeclare-opencl-builtins",
    "-nostdsysteminc",
    "-nobuiltininc",
    "-cl-kernel-arg-info",
    "-D__OPENCL_VERSION__=300",
};

/// These options only permit an optimization, so they can be ignored.
bool isIgnored(StringRef flag) {
  return is_contained(
      {"-cl-denorms-are-zero", "-cl-opt-disable", "-cl-no-subgroup-ifp", "-cl-strict-aliasing"},
      flag);
}

Error checkFlag(StringRef flag) {
  if (StringRef version = flag; version.consume_front("-cl-std=")) {
    if (is_contained({"CL1.0", "CL1.1", "CL1.2", "CL2.0", "CL3.0"}, version.upper()))
      return Error::success();
    return usageError("unknown version in '" + flag + "'; use CL1.0, CL1.1, CL1.2, CL2.0 or CL3.0");
  }
  if (is_contained({"-D", "-U", "-I"}, flag.take_front(2)))
    return flag.size() > 2 ? Error::success() : usageError("'" + flag + "' needs a value");
  // A build database may name a file to include first.
  if (StringRef file = flag; file.consume_front("-include") && !file.empty())
    return Error::success();
  if (flag.starts_with("-cl-") || flag == "-g" || flag == "-w" || flag == "-Werror")
    return Error::success();
  return usageError("unknown build option '" + flag + "'");
}

} // namespace

ArrayRef<StringLiteral> openCLExtensions() { return extensions; }

Expected<std::vector<std::string>> clangArguments(ArrayRef<std::string> flags) {
  std::vector<std::string> arguments = commonClangArguments();
  arguments.insert(arguments.end(), std::begin(fixedArguments), std::end(fixedArguments));
  arguments.push_back("-cl-ext=-all,+" + join(openCLExtensions(), ",+") + ",+" +
                      join(ArrayRef(compilerOnlyExtensions), ",+"));
  // Clang defines these macros only from OpenCL C 2.0 on, but declares an extension's functions in
  // any version once its macro is defined.
  for (const StringRef extension : extensions)
    if (extension.contains("_subgroup") && extension.starts_with("cl_"))
      arguments.push_back(("-D" + extension + "=1").str());
  // Newer versions of clang made errors of these, and kernels for other drivers are full of them.
  if (!is_contained(flags, "-Werror"))
    for (const StringRef name : {"incompatible-pointer-types", "int-conversion", "implicit-int"})
      arguments.push_back(("-Wno-error=" + name).str());
  for (const std::string &flag : flags) {
    // These are for the CUDA files of the same command.
    if (flag.starts_with("-std=c++") || flag.starts_with("-arch="))
      continue;
    if (Error error = checkFlag(flag))
      return error;
    if (flag == "-g")
      arguments.emplace_back("-debug-info-kind=limited");
    else if (!isIgnored(flag))
      arguments.push_back(flag);
  }
  return arguments;
}

} // namespace lanewise
