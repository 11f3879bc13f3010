// Every pipeline, for the commands that take a pass by its name.
#pragma once

#include "transform/Pipeline.h"

namespace lanewise {

/// What the passes are to assume when they run alone.
struct PassParameters {
  /// A processor for the CPU's or for AMDGPU's passes. Empty means this machine, and gfx900.
  llvm::StringRef processor = {};
  /// 0 leaves each to the target.
  unsigned width = 0, subgroupSize = 0;
  /// The work-items that a lane does at once, for `cpu-assign-lanes` and `cpu-jam-rows`. 0 means 1.
  unsigned rows = 0;
  /// The depth of control flow that `vulkan-check-nesting` allows.
  unsigned nesting = UINT_MAX;
};

struct NamedPipeline {
  /// `import`, or a value of `compile --target`.
  llvm::StringRef name;
  /// With each pass that some input or option enables.
  Pipeline passes;
};

/// Calls `use` with pipelines that suit the module. Their passes are valid until it returns, and
/// share their state as in a compilation.
llvm::Error withAllPipelines(const llvm::Module &module, const PassParameters &parameters,
                             llvm::function_ref<llvm::Error(llvm::ArrayRef<NamedPipeline>)> use);

/// The names of each pipeline's passes, in the order of their first runs.
llvm::MapVector<llvm::StringRef, llvm::SmallVector<llvm::StringRef>> passNames();

} // namespace lanewise
