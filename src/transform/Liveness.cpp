#include "transform/Liveness.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace lanewise {

Instruction *pointOf(const Use &use) {
  auto *user = cast<Instruction>(use.getUser());
  const auto *phi = dyn_cast<PHINode>(user);
  return phi ? phi->getIncomingBlock(use)->getTerminator() : user;
}

SmallVector<BasicBlock *> blocksNeeding(Instruction &value,
                                        const SmallPtrSetImpl<BasicBlock *> &blocks) {
  SmallSetVector<BasicBlock *, 16> live;
  const auto reach = [&](BasicBlock *block) {
    if (block != value.getParent())
      live.insert(block);
  };
  for (const Use &use : value.uses())
    reach(pointOf(use)->getParent());
  for (size_t next = 0; next < live.size(); ++next)
    for_each(predecessors(live[next]), reach);
  return filter_to_vector(live, [&](BasicBlock *block) { return blocks.contains(block); });
}

} // namespace lanewise
