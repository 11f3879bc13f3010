// The uniformity analysis: for each value, how it differs between work-items.
#pragma once

#include "ir/KernelIR.h"
#include "ir/Scope.h"

#include <memory>
#include <optional>

namespace llvm {
class TargetTransformInfo;
} // namespace llvm

namespace lanewise {

/// What holds for a value among the work-items that execute its instruction together. A lane in
/// which the value is poison is exempt.
struct Shape {
  Scope scope = Scope::None;
  /// In a subgroup, lane i holds `base + i * laneStride`, modulo 2 to the value's width; in bytes
  /// for a pointer. Zero exactly if the value is uniform.
  std::optional<int64_t> laneStride;

  bool isUniform() const { return scope != Scope::None; }
};

struct UniformityOptions {
  /// False keeps to LLVM's rules: operands, joins and cycles.
  bool refine = true;
  /// These two override what the function's metadata and attributes say.
  std::optional<Size3> localSize;
  std::optional<unsigned> subgroupSize;
  /// Knows which of a target's intrinsics diverge. Kernel IR needs none.
  const llvm::TargetTransformInfo *target = nullptr;
};

/// The verdicts for one function, valid until it changes.
class Uniformity {
public:
  Uniformity(const llvm::Function &function, const UniformityOptions &options);
  Uniformity(Uniformity &&) noexcept;
  Uniformity &operator=(Uniformity &&) noexcept;
  ~Uniformity();

  /// Where the value is defined.
  Shape shapeOf(const llvm::Value &value) const;
  /// Where it is used. That is worse after a loop that lanes leave at different times, and may be
  /// better under a branch that pins the value.
  Shape shapeAt(const llvm::Use &use) const;
  /// The scope within which all that reach the block's terminator go the same way.
  Scope branchScope(const llvm::BasicBlock &block) const;

private:
  class Engine;
  std::unique_ptr<Engine> engine;
};

} // namespace lanewise
