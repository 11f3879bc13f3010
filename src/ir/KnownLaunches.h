// What the host code of a CUDA file says about the launches of its kernels. Only `check` reads it:
// another file may launch the same kernel differently, so generated code must not rely on it.
#pragma once

#include <llvm/IR/Function.h>

#include <array>
#include <optional>
#include <vector>

namespace lanewise {

/// One `<<<>>>`. Whatever is not a constant there is empty.
struct KnownLaunch {
  using Number = std::optional<uint64_t>;

  std::array<Number, 3> groups = {}, local = {};
  /// The size of `extern __shared__` memory.
  std::array<Number, 1> sharedBytes = {};
  /// For each axis, the position of an argument that is not known but equals the local size, as `n`
  /// does in `k<<<1, n>>>(p, n)`.
  std::array<Number, 3> sizeArguments = {};
  /// The integer arguments, by position. It may be shorter than the kernel's list of parameters.
  std::vector<Number> arguments = {};

  auto operator<=>(const KnownLaunch &) const = default;
};

std::vector<KnownLaunch> knownLaunchesOf(const llvm::Function &kernel);
void setKnownLaunches(llvm::Function &kernel, llvm::ArrayRef<KnownLaunch> launches);

} // namespace lanewise
