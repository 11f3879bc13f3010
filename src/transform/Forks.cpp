#include "transform/Forks.h"

#include "ir/Builtins.h"
#include "transform/Iterations.h"

using namespace llvm;

namespace lanewise::lockstep {

bool isBarrier(const Instruction &instruction) {
  return isBuiltinCall(instruction, BuiltinId::Barrier);
}

void walk(ArrayRef<BasicBlock *> starts, const BasicBlock *end,
          function_ref<bool(Instruction &)> visit) {
  Blocks blocks(from_range, starts);
  for (size_t next = 0; next < blocks.size(); ++next)
    if (blocks[next] != end && all_of(*blocks[next], visit))
      blocks.insert_range(drop_end(successors(blocks[next]), hasUntakenBackEdge(*blocks[next])));
}

Blocks sideOf(BasicBlock *start, const Fork &fork) {
  Blocks side;
  walk(start, fork.join, [&](Instruction &each) {
    side.insert(each.getParent());
    return !isBarrier(each);
  });
  return side;
}

} // namespace lanewise::lockstep
