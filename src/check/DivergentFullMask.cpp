// CUDA's `_sync` operations wait for each lane that their mask names and that has not exited (PTX
// ISA, `shfl.sync`, `vote.sync` and `bar.warp.sync`). The full mask names the whole warp.
// Lanes may meet at different calls of the same operation.
#include "analysis/WarpMasks.h"
#include "check/RuleContext.h"
#include "ir/Builtins.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>

using namespace llvm;

namespace lanewise::check {
namespace {

bool hasFullMask(const Instruction &instruction) {
  const auto *mask = isBuiltinCall(instruction, BuiltinId::WarpMask)
                         ? dyn_cast<ConstantInt>(instruction.getOperand(0))
                         : nullptr;
  return mask && mask->isMinusOne();
}

/// The search for the other calls at which lanes that miss one call may meet it.
class Partners {
public:
  explicit Partners(const Instruction &mask)
      : mask(mask), postDominators(const_cast<Function &>(*mask.getFunction())) {}

  /// Whether every way out of the branch has such a call: in its own arm, or in that of the next
  /// or previous branch, if that has the opposite condition.
  bool areOnAllWays(const Instruction &branch) const {
    return all_of(successors(&branch), [&](const BasicBlock *way) {
      return isInArm(branch, way) || any_of(*mask.getFunction(), [&](const BasicBlock &block) {
               const BasicBlock *same = sameWay(branch, way, *block.getTerminator());
               return same && isInArm(*block.getTerminator(), same);
             });
    });
  }

private:
  const BasicBlock *joinOf(const Instruction &branch) const {
    return postDominators.getNode(branch.getParent())->getIDom()->getBlock();
  }

  bool isInArm(const Instruction &branch, const BasicBlock *way) const {
    SmallSetVector<const BasicBlock *, 16> arm;
    arm.insert(way);
    for (size_t next = 0; next < arm.size(); ++next) {
      if (arm[next] == joinOf(branch))
        continue;
      if (any_of(*arm[next], [&](const Instruction &each) {
            return hasFullMask(each) && areSameOperation(each, mask);
          }))
        return true;
      // A lane that comes round to the branch again has missed this iteration's call.
      if (arm[next] != branch.getParent())
        arm.insert_range(successors(arm[next]));
    }
    return false;
  }

  /// Where the lanes that take `way` go at a neighbouring branch, or null if that is unknown.
  const BasicBlock *sameWay(const Instruction &branch, const BasicBlock *way,
                            const Instruction &other) const {
    if (!isa<BranchInst>(branch) || !isa<BranchInst>(other) || other.getNumSuccessors() != 2 ||
        (joinOf(branch) != other.getParent() && joinOf(other) != branch.getParent()))
      return nullptr;
    const std::optional<bool> agrees =
        agree(conditionOf(*branch.getOperand(0)), conditionOf(*other.getOperand(0)));
    return agrees ? other.getSuccessor((way == branch.getSuccessor(0)) == *agrees ? 0 : 1)
                  : nullptr;
  }

  const Instruction &mask;
  const PostDominatorTree postDominators;
};

/// The nearest divergent branch after which some lanes have no call to meet this one at.
std::optional<Absence> findUnmatchedBranch(const Instruction &mask, RuleContext &context) {
  const auto before = [&](const Instruction &from) {
    return context.absenceAt(mask, from, Scope::Subgroup, Returns::Excuse);
  };
  std::optional<Absence> absence = before(mask);
  if (!absence)
    return absence;
  const Partners partners(mask);
  SmallPtrSet<const Instruction *, 4> seen;
  while (absence && seen.insert(absence->divergence.branch).second &&
         partners.areOnAllWays(*absence->divergence.branch))
    absence = before(*absence->divergence.branch);
  return absence;
}

void visit(const Instruction &instruction, RuleContext &context) {
  const std::optional<Absence> absence =
      hasFullMask(instruction) ? findUnmatchedBranch(instruction, context) : std::nullopt;
  if (!absence)
    return;
  context.violations.push_back(
      {&ruleDivergentFullMask, &instruction,
       "the full mask names threads of the warp that may not reach this operation",
       absence->divergence.leavesLoop
           ? "keep the whole warp in the loop with __any_sync, and guard the work inside"
           : "let the whole warp reach it, or take the mask from __ballot_sync before the branch"});
  absence->explain(context.violations.back());
}

} // namespace

const Rule ruleDivergentFullMask{
    "divergent-full-mask", RuleLevel::Error,
    "A warp operation whose full mask names threads that may not reach it", visit};

} // namespace lanewise::check
