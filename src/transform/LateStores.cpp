#include "transform/LateStores.h"

#include "analysis/Uniformity.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise {
namespace {

using Blocks = SetVector<const BasicBlock *>;

/// Whether it writes memory that another thread can read.
bool isSharedStore(const Instruction &instruction) {
  if (const auto *store = dyn_cast<StoreInst>(&instruction))
    return !isa<AllocaInst>(getUnderlyingObject(store->getPointerOperand()));
  return isa<AtomicRMWInst, AtomicCmpXchgInst, MemIntrinsic>(instruction);
}

class ExitSearch {
public:
  ExitSearch(Function &kernel, BuiltinId barrier)
      : kernel(kernel), barrier(barrier), dominators(kernel), postDominators(kernel) {
    cycles.compute(kernel);
    for (const Instruction &instruction : instructions(kernel))
      if (isBuiltinCall(instruction, barrier))
        beforeBarriers.insert(instruction.getParent());
    for (size_t next = 0; next < beforeBarriers.size(); ++next)
      beforeBarriers.insert_range(predecessors(beforeBarriers[next]));
  }

  bool run() const {
    std::optional<Uniformity> uniformity;
    const auto leadsToBarrier = [&](const BasicBlock *to) { return beforeBarriers.contains(to); };
    return any_of(beforeBarriers, [&](const BasicBlock *branch) {
      if (!dominators.isReachableFromEntry(branch) || none_of(successors(branch), leadsToBarrier) ||
          all_of(successors(branch), leadsToBarrier) ||
          (!storesOnWayOut(*branch) && !followsMovableStore(*branch)))
        return false;
      if (!uniformity)
        uniformity.emplace(kernel, UniformityOptions());
      return uniformity->branchScope(*branch) < Scope::Subgroup;
    });
  }

private:
  /// What follows the join runs after both sides, so those threads have not exited.
  bool storesOnWayOut(const BasicBlock &branch) const {
    const BasicBlock *join = postDominators.getNode(&branch)->getIDom()->getBlock();
    Blocks way(from_range, successors(&branch));
    for (size_t next = 0; next < way.size(); ++next) {
      if (way[next] == join || beforeBarriers.contains(way[next]))
        continue;
      if (any_of(*way[next], isSharedStore))
        return true;
      way.insert_range(successors(way[next]));
    }
    return false;
  }

  /// A store since the last barrier can be moved only if it is conditional or in a loop.
  bool followsMovableStore(const BasicBlock &branch) const {
    Blocks earlier;
    earlier.insert(&branch);
    for (size_t next = 0; next < earlier.size(); ++next) {
      const BasicBlock &block = *earlier[next];
      const auto last = find_if(reverse(block), [&](const Instruction &each) {
        return isBuiltinCall(each, barrier) || isBuiltinCall(each, BuiltinId::Barrier);
      });
      if ((cycles.getCycle(&block) || !dominators.dominates(&block, &branch)) &&
          std::any_of(block.rbegin(), last, isSharedStore))
        return true;
      if (last == block.rend())
        earlier.insert_range(predecessors(&block));
    }
    return false;
  }

  Function &kernel;
  BuiltinId barrier;
  const DominatorTree dominators;
  const PostDominatorTree postDominators;
  CycleInfo cycles;
  Blocks beforeBarriers;
};

} // namespace

bool exitMayDelayStore(Function &kernel, BuiltinId barrier) {
  return ExitSearch(kernel, barrier).run();
}

} // namespace lanewise
