// The sources of divergence: how each kind of instruction limits or guarantees its result's scope.
#pragma once

#include "analysis/Uniformity.h"
#include "ir/Spellings.h"

namespace lanewise::uniformity {

/// A result has the narrowest scope of its operands, clamped to these bounds. In LLVM's terms,
/// Default has no bounds, AlwaysUniform is at least Subgroup, and NeverUniform is at most None.
struct Bounds {
  Scope atLeast = Scope::None;
  Scope atMost = Scope::Dispatch;
  /// The same operands give the same result, whenever and with whichever lanes it runs.
  bool isPure = false;
  /// The cause that an explanation gives if `atMost` decides the scope.
  Cause::Kind limit = Cause::Kind::Source;

  Scope apply(Scope operands) const { return std::max(atLeast, std::min(atMost, operands)); }
};

/// What is known about the launch.
struct LaunchGeometry {
  std::optional<Size3> localSize;
  std::optional<unsigned> subgroupSize;
  uint64_t largestGroup = uint64_t(1) << 31;
  /// Whether the group's size along x, although unknown, is a multiple of `subgroupSize`.
  bool hasWholeRows = false;
  /// Whether `group id * largestGroup + local id` is known to be a non-negative `int`.
  bool hasSmallGrid = false;
  /// Whether a global id is a non-negative `int`, and a group's first is a multiple of its size.
  bool hasAlignedIds = false;
  /// Whether sums and products of 32 bits or more, and their casts, do not overflow.
  bool hasSmallIndices = false;

  bool operator==(const LaunchGeometry &) const = default;
};

/// Whether work-groups may differ in size. An option that assumes something about their size
/// assumes it of all of them.
bool expectsPartialGroups(const llvm::Function &function, const UniformityOptions &options);

/// Takes each size from the options, else from the function's metadata, else from its target.
LaunchGeometry geometryOf(const llvm::Function &function, const UniformityOptions &options);

/// Whether the function is a kernel that nothing in the module calls.
bool isOnlyLaunched(const llvm::Function &function);

/// Whether the value is the mask of lanes that AMDGPU's structured control flow keeps, from
/// `llvm.amdgcn.if`, `else` or `if.break`. It belongs to the wave and not to a lane, so all lanes
/// see its last value after a loop, whenever they left: it has no temporal divergence.
bool isControlFlowMask(const llvm::Value *value);

class Model {
public:
  Model(const llvm::Module &module, const UniformityOptions &options)
      : module(module), options(options), triple(module.getTargetTriple()) {}

  /// `target` is null, or the hooks of a target whose branches diverge.
  Bounds boundsOf(const llvm::Instruction &instruction, const llvm::TargetTransformInfo *target);
  /// Returns the scope of an argument of a function whose callers are unknown.
  Scope scopeOf(const llvm::Argument &argument, const llvm::TargetTransformInfo *target) const;

  /// The scope within which an address names the same memory. None for private memory, and for a
  /// generic pointer, which may point there.
  Scope sharingOf(const llvm::Type &pointer) const;
  bool isGeneric(const llvm::Type &pointer) const;
  /// Returns the scope of what `reader` loads from a uniform address in memory of that `sharing`.
  Scope scopeOfRead(const llvm::Instruction &reader, const llvm::Value &address, Scope sharing);

  /// The builtin that a call stands for, if any.
  const Builtin *builtinFor(const llvm::CallBase &call);

private:
  bool isSpir() const { return !triple.isAMDGPU() && !triple.isNVPTX(); }
  Bounds boundsOfCall(const llvm::CallBase &call, const llvm::TargetTransformInfo *target);
  bool isReadOnly(const llvm::Type &pointer) const;
  bool synchronizesByAtomics();

  const llvm::Module &module;
  const UniformityOptions &options;
  const llvm::Triple triple;
  llvm::DenseMap<const llvm::Function *, const Builtin *> builtins;
  std::optional<bool> hasLocks;
};

} // namespace lanewise::uniformity
