// CUDA's `_sync` operations wait for each lane that their mask names and that has not exited (PTX
// ISA, `shfl.sync`, `vote.sync` and `bar.warp.sync`). The full mask names the whole warp.
#include "check/EntryPoint.h"
#include "ir/Builtins.h"

using namespace llvm;

namespace lanewise::check {
namespace {

void visit(const Instruction &instruction, EntryPoint &entry) {
  if (!isBuiltinCall(instruction, BuiltinId::WarpMask))
    return;
  const auto *mask = dyn_cast<ConstantInt>(instruction.getOperand(0));
  if (!mask || !mask->isMinusOne())
    return;
  const std::optional<Parting> parting = entry.partingBefore(instruction, Scope::Subgroup);
  if (!parting)
    return;
  entry.claims.push_back(
      {&ruleDivergentFullMask, &instruction,
       "the full mask names threads of the warp that may not reach this operation",
       parting->leavesLoop
           ? "keep the whole warp in the loop with __any_sync, and guard the work inside"
           : "let the whole warp reach it, or take the mask from __ballot_sync before the branch",
       *parting});
}

} // namespace

const Rule ruleDivergentFullMask{
    "divergent-full-mask", Level::Error,
    "A warp operation whose full mask names threads that may not reach it", visit};

} // namespace lanewise::check
