#include "instrument/Phases.h"

#include "instrument/Origins.h"
#include "instrument/SimpleAccesses.h"
#include "ir/Builtins.h"
#include "ir/KernelIR.h"
#include "ir/WorkGroup.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise {
namespace {

bool endsPhase(const Instruction &instruction) {
  const auto *flags = isBuiltinCall(instruction, BuiltinId::Barrier)
                          ? dyn_cast<ConstantInt>(instruction.getOperand(0))
                          : nullptr;
  return flags && (flags->getZExtValue() & localMemoryFence) != 0;
}

/// The accesses of the phase that begins with `first`.
std::vector<Instruction *> accessesFrom(Instruction &first) {
  std::vector<Instruction *> accesses;
  SmallPtrSet<const BasicBlock *, 16> reached;
  for (SmallVector<Instruction *> pending{&first}; !pending.empty();)
    for (Instruction *each = pending.pop_back_val(); each && !endsPhase(*each);
         each = each->getNextNode()) {
      if (accessedAddress(*each))
        accesses.push_back(each);
      if (each->isTerminator())
        for (BasicBlock *next : successors(each))
          if (reached.insert(next).second)
            pending.push_back(&next->front());
    }
  return accesses;
}

} // namespace

DenseSet<const Instruction *> findRacelessLoads(Function &kernel) {
  DenseSet<const Instruction *> raceless;
  DenseMap<const Instruction *, SmallVector<Value *, 2>> rootsOfAccess;
  SmallVector<Instruction *> starts{&kernel.getEntryBlock().front()};
  for (Instruction &instruction : instructions(kernel)) {
    // At a named barrier, work-items may meet those that are at any other.
    if (isBuiltinCall(instruction, BuiltinId::NamedBarrier))
      return {};
    if (endsPhase(instruction))
      starts.push_back(instruction.getNextNode());
    if (Value *address = accessedAddress(instruction)) {
      const ArrayRef<Value *> roots = rootsOfAccess[&instruction] = rootsOf(*address);
      if (isa<LoadInst>(instruction) && roots.size() == 1 && isVariable(*roots.front()) &&
          roots.front()->getType()->getPointerAddressSpace() == LocalSpace)
        raceless.insert(&instruction);
    }
  }
  for (Instruction *start : starts) {
    if (raceless.empty())
      break;
    const std::vector<Instruction *> accesses = accessesFrom(*start);
    SmallPtrSet<const Value *, 8> written;
    for (const Instruction *access : accesses)
      if (!isa<LoadInst>(access))
        written.insert_range(rootsOfAccess[access]);
    const bool writesAnywhere = any_of(written, [](const Value *root) {
      return !isVariable(*root) && root->getType()->getPointerAddressSpace() != GlobalSpace;
    });
    for (const Instruction *access : accesses)
      if (raceless.contains(access) &&
          (writesAnywhere || written.contains(rootsOfAccess[access].front())))
        raceless.erase(access);
  }
  return raceless;
}

} // namespace lanewise
