// Launching generated kernels, and comparing what they write. All have the parameters
// `(global uint *out, global const uint *in, global uint *shared, uint a, uint b)`.
#pragma once

#include "analysis/Uniformity.h"
#include "exec/interp/Interpreter.h"
#include "random/Random.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <string>
#include <vector>

namespace lanewise::test {

/// `out` has this many words for each work-item.
constexpr unsigned outputRows = 32;
/// `in[i]` is `(i + 1) * inputFactor`, which is never zero.
constexpr unsigned inputWords = (1 << 16) + 8, inputFactor = 2654435761U;
constexpr unsigned sharedWords = 64;
constexpr unsigned largestGroup = 64, mostGroups = 4;

struct Trial {
  NDRange range;
  uint32_t a = 0, b = 0;

  std::string describe() const;
};

/// One to three dimensions, with even and odd sizes, and offsets at which narrow ids wrap.
Trial randomTrial(Random &random);

/// The words of `in`.
llvm::ArrayRef<uint32_t> trialInput();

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

/// Tests every claim of the analysis. The subgroup size is that of `interpreter`. If they hold,
/// `output` gets the result.
std::string checkClaims(const llvm::Function &kernel, const Trial &trial,
                        const UniformityOptions &analysis, InterpreterOptions interpreter,
                        Output *output = nullptr);

using Loader = llvm::function_ref<llvm::Expected<std::unique_ptr<Executable>>()>;

/// Runs `check` in a child process, so that a crash or a hang is a result. Call nothing in the
/// parent that starts threads.
std::string inChildProcess(llvm::function_ref<std::string()> check);

/// The processor time after which a child process counts as hung. It includes compiling.
extern std::chrono::milliseconds patience;

/// Compares a device with the interpreter, in a child process.
std::string checkOnDevice(const llvm::Function &kernel, const Trial &trial, unsigned subgroupSize,
                          Loader load);

/// Compiles for one thread, with LLVM's verifier on, and for subgroups as wide as a vector. With
/// `planSeed`, the order of work-items is random too (RandomPlan.h).
llvm::Expected<std::unique_ptr<Executable>>
loadAtWidth(const llvm::Function &kernel, unsigned width,
            std::optional<uint64_t> planSeed = std::nullopt);

std::string checkOnCpu(const llvm::Function &kernel, const Trial &trial, unsigned width);

constexpr unsigned cpuWidths[] = {1, 4, 8, 16};
/// On a host with AVX2 or AVX-512.
constexpr unsigned lavapipeSubgroupSize = 8;

} // namespace lanewise::test
