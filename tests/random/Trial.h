// Launching generated kernels, and comparing what they write. All have the parameters
// `(global uint *out, global const uint *in, global uint *shared, uint a, uint b)`.
#pragma once

#include "analysis/Uniformity.h"
#include "interp/Interpreter.h"
#include "random/Random.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <string>
#include <vector>

namespace lanewise::test {

/// `out` has this many words for each work-item.
constexpr unsigned outputRows = 16;
/// `in[i]` is `(i + 1) * inputFactor`, which is never zero.
constexpr unsigned inputWords = (1 << 16) + 8, inputFactor = 2654435761U;
constexpr unsigned sharedWords = 32;
constexpr unsigned largestGroup = 64, mostGroups = 4;

struct Trial {
  NDRange range;
  uint32_t a = 0, b = 0;

  std::string describe() const;
};

/// One to three dimensions, with even and odd sizes, and offsets at which narrow ids wrap.
Trial randomTrial(Random &random);

/// The words of `out`, then those of `shared`. Both start as zeros.
using Output = std::vector<uint32_t>;

llvm::Expected<Output> runTrial(llvm::Expected<std::unique_ptr<Executable>> executable,
                                const Trial &trial);
/// With a limit on the blocks that it runs.
llvm::Expected<Output> interpretTrial(const llvm::Function &kernel, const Trial &trial,
                                      InterpreterOptions options);

// The checks return an empty string if they pass. Otherwise the text before the first colon names
// the kind of failure, and is `invalid` if the kernel itself is at fault.

std::string checkOutput(const Output &expected, llvm::Expected<Output> actual);

/// Tests every claim of the analysis. The subgroup size is that of `interpreter`.
std::string checkClaims(const llvm::Function &kernel, const Trial &trial,
                        const UniformityOptions &analysis, InterpreterOptions interpreter);

using Loader = llvm::function_ref<llvm::Expected<std::unique_ptr<Executable>>()>;

/// Compares a device with the interpreter, in a child process so that a crash or a hang is a
/// result.
std::string checkOnDevice(const llvm::Function &kernel, const Trial &trial, unsigned subgroupSize,
                          Loader load);

std::string checkOnCpu(const llvm::Function &kernel, const Trial &trial, unsigned width);

constexpr unsigned cpuWidths[] = {1, 4, 8, 16};

/// Calls `check` with `count` seeds, or those that LANEWISE_SEEDS gives as FIRST:END, and fails the
/// test with each text that it returns.
void forEachSeed(uint64_t count, llvm::function_ref<std::string(uint64_t)> check);

} // namespace lanewise::test
