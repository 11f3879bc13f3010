// Runs the rules on a module.
#pragma once

#include "analysis/Uniformity.h"
#include "check/Finding.h"

#include <llvm/Support/MemoryBufferRef.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <stop_token>

namespace lanewise::check {

struct Options {
  RuleLevels levels;
  /// The work-group size to assume for kernels that do not require one.
  std::optional<Size3> localSize;
  /// Once this is requested, the results are incomplete and are to be dropped.
  std::stop_token cancellation = {};
};

struct ModuleOrigin {
  /// The text of the input file, which the module's debug locations point into.
  llvm::MemoryBufferRef input;
  /// Whether the input was SPIR-V. No compiler will then add a decoration that it lacks.
  bool isCompiled = false;
  /// Whether to verify each kernel first. An invalid one is reported as not checked.
  bool needsVerifying = false;
  /// Where its headers came from, if not from the disk.
  llvm::vfs::FileSystem *files = nullptr;
};

/// Checks a module of kernel IR, and changes it by inlining. The caller fills in `Results::files`.
llvm::Expected<Results> checkModule(llvm::Module &module, const ModuleOrigin &origin,
                                    const Options &options);

} // namespace lanewise::check
