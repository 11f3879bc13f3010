// The pipeline from kernel IR to SIMD code for a CPU.
#pragma once

#include "abi/Launch.h"
#include "target/cpu/Plan.h"
#include "transform/Pipeline.h"
#include "vectorize/SimdRemarks.h"

#include <memory>
#include <string>

namespace lanewise {

struct CpuOptions {
  /// An LLVM processor name, such as `x86-64-v3`. Empty means this machine.
  std::string cpu;
  /// The work-items in a vector: a power of two, or 0 to suit the processor. A kernel that uses
  /// subgroups has one subgroup in a vector instead.
  unsigned width = 0;
  /// Used unless the kernel requires another.
  unsigned subgroupSize = defaultSubgroupSize;
  /// 0 means one for each core.
  unsigned threads = 0;
  /// The search for faster variants treats launches as if they took this many times longer. Tests
  /// raise it, so that even their small launches are shared among variants.
  double eagerness = 1;
  /// Whether to search for faster variants at all.
  bool tunes = true;
  /// For tests: if set, it may change the plan that a class of launches starts with.
  std::function<void(cpu::Plan &, const cpu::KernelTraits &, const cpu::LaunchOutline &)>
      adjustPlan = nullptr;
  PassOptions passes = {};
};

enum class CpuOutput { Object, Assembly, LLVM };

struct CpuCode {
  std::string bytes;
  /// For a C or C++ program that links the code.
  std::string header;
};

/// Compiles every kernel of the module, for one local size or for any.
llvm::Expected<CpuCode> compileForCpu(const llvm::Module &module, const CpuOptions &options,
                                      const std::optional<Size3> &localSize, CpuOutput output,
                                      DiagnosticSink &warnings);

/// What the vectorizer does for a large launch. Fails only if the processor is not known.
llvm::Expected<SimdRemarks> explainOnCpu(const llvm::Function &kernel, const CpuOptions &options,
                                         const std::optional<Size3> &localSize);

} // namespace lanewise
