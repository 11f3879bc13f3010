// The uniformity analysis: for each value, how it differs between the work-items that execute its
// instruction together. A value is *uniform* if the lanes of a subgroup agree on it, and
// *divergent* otherwise. docs/analysis.md has the rules and the terms.
#pragma once

#include "ir/KernelIR.h"
#include "ir/Scope.h"

#include <llvm/ADT/DenseMap.h>

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

namespace llvm {
class TargetTransformInfo;
} // namespace llvm

namespace lanewise {

/// How a value differs among the work-items that execute its instruction together. Nothing is
/// claimed about a lane in which the value is poison.
struct Shape {
  Scope scope = Scope::None;
  /// In a subgroup, lane i holds `base + i * laneStride`, modulo 2 to the value's width; in bytes
  /// for a pointer. Zero exactly if the value is uniform.
  std::optional<int64_t> laneStride;
  /// For x, y and z, how much the value grows from a work-item to its neighbour along that
  /// dimension in the same subgroup. It assumes that no index wraps when it is extended, so it is
  /// only for reports: generated code must rely on `laneStride` alone.
  std::array<std::optional<int64_t>, 3> idStride;

  bool isUniform() const { return scope != Scope::None; }
};

/// Why a value or a branch is no more uniform than it is: one link of an explanation.
struct Cause {
  enum class Kind : uint8_t {
    /// It differs by its nature: an id, an atomic, a subgroup operation. Ends a chain.
    Source,
    /// A parameter of a function whose callers are unknown. Ends a chain.
    Argument,
    /// It is computed from `from`.
    Operand,
    /// A phi where paths reconverge that diverged at the terminator `from`.
    Join,
    /// It uses `via` after a cycle that work-items leave in different iterations, because of the
    /// terminator `from`.
    TemporalExit,
    /// It lies in an irreducible cycle, in which the terminator `from` may send work-items to
    /// unrelated blocks.
    IrreducibleCycle,
    /// A load of private memory whose contents differ because of the store or terminator `from`.
    /// Without `from` it ends a chain: the work-items do not share the memory, or may race on it.
    Memory,
    /// The result of a call, because of the value `from` in the callee. Without `from`, the callee
    /// is unknown, which ends a chain.
    Call,
  };

  Kind kind = Kind::Source;
  /// An instruction or an argument. A terminator stands for its branch, a store for its effect.
  const llvm::Value *value = nullptr;
  Scope scope = Scope::None;
  /// The `value` of the next link, or null at the end of a chain.
  const llvm::Value *from = nullptr;
  /// For TemporalExit, the value that is carried out of the cycle.
  const llvm::Value *via = nullptr;
  /// For TemporalExit and IrreducibleCycle, the header of the cycle.
  const llvm::BasicBlock *cycle = nullptr;
};

struct UniformityOptions {
  /// If false, only LLVM's rules apply: those for operands, joins and cycles.
  bool refine = true;
  /// These two sizes override the function's metadata and attributes.
  std::optional<Size3> localSize = std::nullopt;
  std::optional<unsigned> subgroupSize = std::nullopt;
  /// Tells which of a target's intrinsics diverge. It may be null for kernel IR.
  const llvm::TargetTransformInfo *target = nullptr;
  /// Analyzes a fragment shader's 2x2 quads in place of its subgroups. A quad lies within one
  /// subgroup, so every rule still holds, and within one primitive, so flat inputs are uniform too.
  bool amongQuads = false;
  /// Tells which loads may race with a write by another subgroup. Even a program without data races
  /// has such loads once LLVM has speculated them out of their guards.
  std::function<bool(const llvm::Instruction &)> mayRace = nullptr;

  // The rest is true of most launches, but not of all. It suits warnings, and never generated code.
  /// Assumes that nothing, even if volatile or locked, is written while a work-group reads it.
  bool assumesNoRaces = false;
  /// Assumes that a work-group of unknown size has a multiple of the subgroup's size along x.
  bool assumesWholeRows = false;
  /// Assumes that the launch's offset is a multiple of the work-group's size, that ids and loop
  /// counters stay below 2^31, and that a CUDA block has at most 1,024 threads.
  bool assumesUsualLaunch = false;
};

namespace uniformity {
class Engine;
class Summaries;
} // namespace uniformity

/// The verdicts for one function, valid until it or a function that it calls changes.
class Uniformity {
public:
  /// To analyze several functions of a module, ModuleUniformity is faster.
  Uniformity(const llvm::Function &function, const UniformityOptions &options);

  const llvm::Function &function() const;

  /// Returns the shape of the value at its definition.
  Shape shapeOf(const llvm::Value &value) const;
  /// Returns the shape of the operand at this use, which is what a transformation must ask for:
  ///
  ///     for (i = 0; i < id; ++i) {}   // i is uniform here
  ///     out[id] = i;                  // and divergent here, as lanes left at different times
  ///     if (id == n) f(id);           // id is uniform in this call
  Shape shapeAt(const llvm::Use &use) const;
  /// Returns the scope within which all work-items that reach the terminator go the same way.
  Scope branchScope(const llvm::BasicBlock &block) const;

  /// False if the analysis has proved that no work-item gets there. Everything is then uniform.
  bool isReached(const llvm::BasicBlock &block) const;

  /// The shortest chain from a value, or a terminator's branch, to a reason why it does not have
  /// the next wider scope. The first link is about `value`; there is none if its scope is
  /// Dispatch. A chain may lead into other functions.
  std::vector<Cause> explain(const llvm::Value &value) const;
  /// Explains the operand as its user sees it. If a cycle's exit is to blame, the first link is
  /// about the user.
  std::vector<Cause> explain(const llvm::Use &use) const;

  /// In the layout of LLVM's `print<uniformity>`, from its line "UniformityInfo for function" on.
  void print(llvm::raw_ostream &out) const;

private:
  friend class ModuleUniformity;
  Uniformity(std::shared_ptr<uniformity::Summaries> summaries, const llvm::Function &function);

  std::shared_ptr<uniformity::Summaries> summaries;
  uniformity::Engine *engine;
};

/// The verdicts for the functions of one module, which share what is known about calls. They are
/// computed on demand, and valid until the module changes.
class ModuleUniformity {
public:
  /// Returns the target's hooks for a function. They must outlive this object.
  using TargetLookup = std::function<const llvm::TargetTransformInfo *(const llvm::Function &)>;

  /// Without `targetOf`, `options.target` is used for every function.
  explicit ModuleUniformity(const UniformityOptions &options, TargetLookup targetOf = nullptr);

  /// The function must have a body. The result lives as long as this object.
  const Uniformity &of(const llvm::Function &function);

private:
  std::shared_ptr<uniformity::Summaries> summaries;
  llvm::DenseMap<const llvm::Function *, std::unique_ptr<Uniformity>> results;
};

} // namespace lanewise
