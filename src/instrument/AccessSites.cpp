#include "instrument/AccessSites.h"

#include "analysis/WarpMasks.h"
#include "instrument/Origins.h"
#include "instrument/SimpleAccesses.h"
#include "ir/KernelIR.h"
#include "ir/MemoryOrder.h"
#include "transform/WaitLoops.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Adds the loads of the same address that the expected value may be a copy of.
void findFirstGuesses(const AtomicCmpXchgInst &exchange, SmallPtrSetImpl<const Value *> &guesses) {
  SmallSetVector<const Value *, 8> copies;
  copies.insert(exchange.getCompareOperand());
  for (size_t next = 0; next < copies.size(); ++next)
    if (isa<PHINode, CastInst, FreezeInst>(copies[next]))
      copies.insert_range(cast<User>(copies[next])->operand_values());
    else if (const auto *load = dyn_cast<LoadInst>(copies[next]);
             load && computeSame(*load->getPointerOperand()->stripPointerCasts(),
                                 *exchange.getPointerOperand()->stripPointerCasts()))
      guesses.insert(load);
}

bool drawsTicket(const Instruction &access) {
  using Atomic = AtomicRMWInst;
  const auto *update = dyn_cast<Atomic>(&access);
  return update && !update->use_empty() && changesMemory(access) &&
         is_contained({Atomic::Add, Atomic::Sub, Atomic::UIncWrap, Atomic::UDecWrap},
                      update->getOperation());
}

} // namespace

AccessSites::AccessSites(Function &kernel) : isCuda(isCudaKernel(kernel)) {
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  for (const WaitLoop &wait : findWaitLoops(kernel, loops))
    for (Instruction *poll : wait.polls)
      if (Value *address = accessedAddress(*poll))
        polled.insert_range(rootsOf(*address));
  for (const Instruction &instruction : instructions(kernel))
    if (const auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction))
      findFirstGuesses(*exchange, firstGuesses);
}

probe::Site AccessSites::siteFor(const Instruction &access, ArrayRef<Value *> roots) const {
  const uint64_t bytes = access.getDataLayout().getTypeStoreSize(accessedType(access));
  const bool isFlag =
      access.isVolatile() && any_of(roots, [&](const Value *root) {
        return root->getType()->getPointerAddressSpace() != LocalSpace || polled.contains(root);
      });
  const AtomicOrdering order = access.isAtomic() ? orderOf(access) : AtomicOrdering::NotAtomic;
  const auto *update = dyn_cast<AtomicRMWInst>(&access);
  // The first field of a struct has the struct's alignment. Only a copy of the whole relies on
  // that.
  const uint64_t widest = isPartOfCopy(access) ? probe::largestAccess : bit_ceil(bytes);
  return {.kind = probe::Kind::Access,
          .bytes = uint8_t(bytes),
          .alignment = uint8_t(std::min(accessAlignment(access).value(), widest)),
          .reads = !isa<StoreInst>(access),
          .writes = !isa<LoadInst>(access),
          .isAtomic = access.isAtomic() || isFlag || firstGuesses.contains(&access),
          .hasGroupScope = hasGroupScope(access),
          .acquires = isAcquireOrStronger(order) ||
                      (isCuda && order == AtomicOrdering::Monotonic && drawsTicket(access)),
          .releases = isReleaseOrStronger(order),
          .isCopy = isPartOfCopy(access),
          .accumulates = update && update->getOperation() != AtomicRMWInst::Xchg};
}

} // namespace lanewise
