#include "target/cpu/Crossings.h"

#include "analysis/Uniformity.h"
#include "ir/Builtins.h"
#include "ir/KernelIR.h"
#include "support/Assert.h"
#include "transform/Liveness.h"
#include "transform/Undefined.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/IteratedDominanceFrontier.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

/// The most instructions that are rematerialized to avoid one store and one load.
constexpr unsigned recomputeBudget = 16;

using BlockSet = SmallPtrSet<BasicBlock *, 16>;
using UniformValues = DenseSet<const Value *>;

void movePrivateMemory(Function &function, VectorArrays &arrays) {
  for (Instruction &instruction : make_early_inc_range(function.getEntryBlock()))
    if (auto *variable = dyn_cast<AllocaInst>(&instruction)) {
      IRBuilder<> builder(variable);
      variable->replaceAllUsesWith(
          arrays.address(builder, arrays.add(*variable->getAllocationSize(function.getDataLayout()),
                                             variable->getAlign())));
      variable->eraseFromParent();
    }
}

/// Lists, operands first, the instructions that recompute `value` from ids and the group-uniform
/// values in `shared`. Fails if there are too many, or if one is costly or may give another result.
bool collectRecipe(Instruction &value, const UniformValues &shared,
                   SetVector<Instruction *> &recipe, unsigned depth = 0) {
  if (shared.contains(&value) || recipe.contains(&value))
    return true;
  const Builtin *entry = builtinOf(value);
  if (depth > recomputeBudget || isa<PHINode, FreezeInst>(value) || value.mayReadOrWriteMemory() ||
      (entry && entry->isPure()) || !isSafeToSpeculativelyExecute(&value))
    return false;
  for (Value *operand : value.operand_values())
    if (auto *source = dyn_cast<Instruction>(operand);
        source && !collectRecipe(*source, shared, recipe, depth + 1))
      return false;
  recipe.insert(&value);
  return recipe.size() <= recomputeBudget;
}

void recomputeAtUses(Instruction &value, ArrayRef<Instruction *> recipe) {
  SmallDenseMap<BasicBlock *, Value *> copyIn;
  for (Use &use : make_early_inc_range(value.uses())) {
    BasicBlock *block = pointOf(use)->getParent();
    if (block == value.getParent())
      continue;
    Value *&result = copyIn[block];
    if (!result) {
      const BasicBlock::iterator start = block->getFirstInsertionPt();
      SmallDenseMap<Value *, Value *> copies;
      for (Instruction *step : recipe) {
        Instruction *copy = step->clone();
        for (Use &operand : copy->operands())
          operand.set(copies.lookup_or(operand.get(), operand.get()));
        copy->insertBefore(start);
        result = copies[step] = copy;
      }
    }
    use.set(result);
  }
}

/// Whether every branch that a barrier is control-dependent on is uniform in the work-group.
bool staysTogether(Function &function, const BlockSet &resumes, const Uniformity &uniformity) {
  PostDominatorTree postDominators(function);
  ReverseIDFCalculator frontier(postDominators);
  frontier.setDefiningBlocks(resumes);
  SmallVector<BasicBlock *> deciding;
  frontier.calculate(deciding);
  return all_of(deciding, [&](BasicBlock *block) {
    return uniformity.branchScope(*block) >= Scope::WorkGroup;
  });
}

/// The address spaces shared between vectors that the pointer may point into, as a bit mask.
unsigned sharedSpacesOf(const Value &pointer) {
  const unsigned space = pointer.getType()->getScalarType()->getPointerAddressSpace();
  constexpr unsigned either = 1U << GlobalSpace | 1U << LocalSpace;
  return space == GenericSpace ? either : (1U << space) & either;
}

unsigned spacesWrittenIn(const BasicBlock &block) {
  unsigned spaces = 0;
  for (const Instruction &instruction : block)
    if (instruction.mayWriteToMemory() && !isa<LoadInst>(instruction))
      for (const Value *operand : instruction.operand_values())
        if (operand->getType()->isPtrOrPtrVectorTy())
          spaces |= sharedSpacesOf(*operand);
  return spaces;
}

/// For each block, the address spaces that any region with that block writes to. There, vectors may
/// load different values from one address, even in a kernel without a race:
///
///     if (id == 0) { x = *p; *p = 0; }    // LLVM may load `*p` before the branch,
///     barrier();                          // and choose `x` after the barrier
DenseMap<const BasicBlock *, unsigned> spacesWrittenAround(Function &function,
                                                           const BlockSet &resumes) {
  DenseMap<const BasicBlock *, unsigned> spaces;
  SmallVector<BasicBlock *> pending;
  const auto add = [&](BasicBlock *block, unsigned more) {
    if (unsigned &known = spaces[block]; (more & ~known) != 0) {
      known |= more;
      pending.push_back(block);
    }
  };
  // Carry each write back to the starts of its regions, and from there to all of their blocks.
  for (BasicBlock &block : function)
    add(&block, spacesWrittenIn(block));
  while (!pending.empty())
    if (BasicBlock *block = pending.pop_back_val(); !resumes.contains(block))
      for (BasicBlock *predecessor : predecessors(block))
        add(predecessor, spaces[block]);
  append_range(pending, make_pointer_range(function));
  while (!pending.empty()) {
    BasicBlock *block = pending.pop_back_val();
    for (BasicBlock *successor : successors(block))
      if (!resumes.contains(successor))
        add(successor, spaces[block]);
  }
  return spaces;
}

/// Whether the value comes from ids and constants alone, by operations that make no poison once
/// they have lost their flags. Those are added to `steps`.
bool comesFromIds(Value &value, SmallVectorImpl<Instruction *> &steps) {
  auto *step = dyn_cast<Instruction>(&value);
  if (!step)
    return isa<Constant>(value) && isGuaranteedNotToBeUndefOrPoison(&value);
  if (const Builtin *entry = builtinOf(value))
    return entry->kind == BuiltinKind::Query;
  if (Value *scalar = value.getType()->isVectorTy() ? getSplatValue(&value) : nullptr)
    return comesFromIds(*scalar, steps);
  steps.push_back(step);
  return steps.size() <= recomputeBudget && isa<BinaryOperator, CastInst, FreezeInst>(step) &&
         !canCreateUndefOrPoison(cast<Operator>(step), /*ConsiderFlagsAndMetadata=*/false) &&
         all_of(step->operand_values(),
                [&](Value *operand) { return comesFromIds(*operand, steps); });
}

/// An id is never poison, but LLVM does not know that. A `freeze` of it would keep everything that
/// is computed from it from being rematerialized.
void unfreezeIds(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (SmallVector<Instruction *> steps;
        isa<FreezeInst>(instruction) && comesFromIds(*instruction.getOperand(0), steps)) {
      for (Instruction *step : steps)
        step->dropPoisonGeneratingFlags();
      instruction.replaceAllUsesWith(instruction.getOperand(0));
      instruction.eraseFromParent();
    }
}

} // namespace

Crossings findCrossings(Function &function, ArrayRef<BasicBlock *> resumes, VectorArrays &arrays,
                        bool yields) {
  movePrivateMemory(function, arrays);
  unfreezeIds(function);
  // Vectors may leave a loop in different iterations. In LCSSA form, a value that is uniform at its
  // definition is also uniform at all its uses.
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  for (Loop *loop : loops)
    formLCSSARecursively(*loop, dominators, &loops, nullptr);
  // A vector that passes poison to a uniform phi would overwrite the group's only copy with it.
  definePhiInputs(function);

  Crossings crossings;
  const BlockSet resumeSet(from_range, resumes);
  UniformValues shared;
  {
    // This analysis treats each vector as one thread, whose id is `sub_group_id`.
    UniformityOptions options;
    options.refine = false;
    const auto written = spacesWrittenAround(function, resumeSet);
    options.mayRace = [&](const Instruction &load) {
      return yields ||
             (written.lookup(load.getParent()) & sharedSpacesOf(*load.getOperand(0))) != 0;
    };
    const Uniformity uniformity(function, options);
    for (const Instruction &instruction : instructions(function))
      if (uniformity.shapeOf(instruction).scope >= Scope::WorkGroup &&
          !(yields && loops.getLoopFor(instruction.getParent())))
        shared.insert(&instruction);
    crossings.groupStaysTogether = !yields && staysTogether(function, resumeSet, uniformity);
  }

  const SmallVector<Instruction *> originals(make_pointer_range(instructions(function)));
  for (Instruction *value : reverse(originals)) {
    SetVector<Instruction *> recipe;
    if (!shared.contains(value) && !blocksNeeding(*value, resumeSet).empty() &&
        collectRecipe(*value, shared, recipe))
      recomputeAtUses(*value, recipe.getArrayRef());
  }

  SmallVector<Instruction *> live;
  for (Instruction *value : originals) {
    const SmallVector<BasicBlock *> needing = blocksNeeding(*value, resumeSet);
    for (const BasicBlock *resume : needing)
      crossings.liveAt[resume].push_back(live.size());
    if (!needing.empty())
      live.push_back(value);
  }
  for (Instruction *value : live) {
    LANEWISE_ASSERT(!isa<AllocaInst>(value), "private variables have moved to the arrays");
    BarrierCrossing &crossing = crossings.values.emplace_back();
    crossing.definedIn = value->getParent();
    crossing.isUniform = shared.contains(value);
    crossing.variable = DemoteRegToStack(*value);
  }
  return crossings;
}

} // namespace lanewise::cpu
