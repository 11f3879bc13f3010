// Random kernels in kernel IR, with any control-flow graph, for the launches of Trial.h.
#pragma once

#include <llvm/IR/Module.h>

#include <memory>

namespace lanewise::test {

struct CfgOptions {
  /// Keeps to what every correct implementation computes alike. Otherwise there are also results of
  /// atomics, frozen poison, and subgroup operations within irreducible cycles.
  bool deterministic = true;
  /// Ballots and other subgroup operations, which show where lanes rejoin.
  bool subgroupOperations = true;
  /// Has them within irreducible cycles in any case, for comparing runs with the same headers.
  bool knownHeaders = false;
  /// Calls to internal functions, and a barrier with local memory.
  bool callsAndBarriers = true;
  /// At most 64.
  unsigned mostBlocks = 12;
};

/// The module has the kernel `k`, which always ends, has no race and no undefined behaviour, and
/// writes a hash of its path and its values to `out`. About half the kernels are irreducible.
std::unique_ptr<llvm::Module> randomCfg(uint64_t seed, llvm::LLVMContext &context,
                                        const CfgOptions &options = {});

} // namespace lanewise::test
