// What the tests of random kernels and graphs have in common: a seed's program and launch, and a
// reduced program in each failure.
#pragma once

#include "random/RandomCfg.h"
#include "random/Trial.h"
#include "random/kernel/RandomKernel.h"

namespace lanewise::test {

/// Calls `check` with `count` seeds, or those that LANEWISE_SEEDS gives as FIRST:END, and fails the
/// test with each text that it returns. It stops after three, or LANEWISE_FAILURES.
void forEachSeed(uint64_t count, llvm::function_ref<std::string(uint64_t)> check);

/// The same seed gives the same case in every test.
struct KernelCase {
  explicit KernelCase(uint64_t seed);

  /// Compiles `text`, which is the kernel's or a reduction of it, and returns what `check` says.
  std::string withKernel(const std::string &text,
                         llvm::function_ref<std::string(llvm::Function &)> check) const;
  /// Empty if the kernel passes `check`. Otherwise the failure, the launch and the reduced source.
  std::string reducedFailure(llvm::function_ref<std::string(llvm::Function &)> check) const;
  /// The same for a check that compiles the text itself.
  std::string reducedTextFailure(llvm::function_ref<std::string(const std::string &)> check) const;

  /// For a test's own choices.
  Random random;
  RandomKernel kernel;
  Trial trial;
  /// One of the kernel's languages.
  Language language;
  bool forAmdgpu = false;
};

/// Compiles OpenCL C 3.0, and returns what `check` says of its one kernel.
std::string withOpenCLKernel(const std::string &source,
                             llvm::function_ref<std::string(llvm::Function &)> check);

/// The size of subgroup that the kernel requires, or else `preferred`.
unsigned subgroupSizeOf(const llvm::Function &kernel, unsigned preferred);

using KernelCheck = llvm::function_ref<std::string(const llvm::Function &, const Trial &)>;

/// For checks that need no choice of their own.
void forEachKernel(uint64_t count, KernelCheck check);
void forEachGraph(uint64_t count, const CfgOptions &options, KernelCheck check);

/// Empty if the seed's graph passes `check`. Otherwise the launch, the failure and the reduced IR.
std::string reducedGraphFailure(uint64_t seed, const CfgOptions &options, const Trial &trial,
                                llvm::function_ref<std::string(const llvm::Function &)> check);

} // namespace lanewise::test
