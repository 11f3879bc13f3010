// A summary of a kernel, from which a launch chooses its variant without reading any IR.
#pragma once

#include "target/cpu/Guards.h"
#include "target/cpu/Slopes.h"
#include "target/cpu/Specialization.h"

namespace lanewise::cpu {

/// What a loop would be like with the lanes along one dimension.
struct LoopInLanes {
  /// The instructions on vector registers, if a register has one 32-bit value for each lane.
  unsigned wideSize = 0;
  /// The registers that go from one iteration to the next.
  unsigned carried = 0;
  unsigned divergentBranches = 0;
  /// Whether lanes may leave it in different iterations.
  bool diverges = false;
};

/// All counts are of what is in the loop but not in an inner one.
struct LoopTraits {
  /// The enclosing loop, which comes earlier in the list.
  unsigned parent = 0;
  /// The instructions, as scalar code.
  unsigned size = 0;
  unsigned barriers = 0;
  bool isInnermost = true;
  /// An iteration needs a float from the one before, as in a sum, and so cannot overlap with it.
  bool hasChain = false;
  std::array<LoopInLanes, 3> along;
  /// The counter's first value, its bound and its increment, where they have formulas.
  std::optional<FormulaIndex> start, bound, increment;
};

/// A load, a store, or an atomic, which counts as a store. One of private memory counts only if its
/// index differs between work-items.
struct AccessTraits {
  unsigned loop = 0;
  unsigned bytes = 0;
  unsigned components = 1;
  bool isStore = false;
  bool isGlobal = false;
  /// How its address changes along each dimension, and from one iteration of its loop to the next.
  std::array<Slope, 3> along;
  Slope inLoop;
  /// The position of the parameter that it goes through, if that is known.
  std::optional<unsigned> parameter = std::nullopt;
  /// It stores to a buffer that the kernel does not read (`outputOf`).
  bool isOutput = false;
  /// For such a store, its index in elements.
  std::optional<FormulaIndex> index = std::nullopt;
};

/// What does not have the form of a list.
struct KernelProperties {
  unsigned nativeWidth = 1;
  /// The size of a subgroup is part of its meaning.
  bool usesSubgroups = false;
  std::optional<unsigned> requiredSubgroupSize;
  /// It can observe its work-group, as through local memory, barriers or local ids.
  bool seesGroups = false;
  bool hasBarrier = false;
  /// It waits for the whole launch, whose work-groups must therefore all be resident at once.
  bool hasGridBarrier = false;
  /// Its work-items may wait for each other or print, so their order must stay the usual one.
  bool needsOrder = false;
  /// It computes on vector types such as `float4`.
  bool hasVectorTypes = false;
  std::array<bool, 3> usesDimension = {};
  bool usesGlobalSize = false;
  uint64_t privateBytes = 0;
  ParameterSet written = 0;
  ParameterSet usedIntegers = 0;
};

struct KernelTraits : KernelProperties {
  std::vector<FormulaNode> formulas;
  std::vector<Guard> guards;
  /// The first stands for the kernel's body, which runs once.
  std::vector<LoopTraits> loops;
  std::vector<AccessTraits> accesses;
};

/// The number of ordinary machine instructions that the instruction counts as.
unsigned costOf(const llvm::Instruction &instruction);

/// The kernel must be inlined, and be the only one in its module.
KernelTraits traitsOf(llvm::Function &kernel, unsigned nativeWidth);

} // namespace lanewise::cpu
