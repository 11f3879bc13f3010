// All of a work-group must reach a barrier if one does, in the same iteration of each loop: OpenCL
// C's `barrier`, SPIR-V's OpControlBarrier, CUDA's `__syncthreads`.
#include "check/EntryPoint.h"
#include "ir/Builtins.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise::check {
namespace {

void visit(const Instruction &instruction, EntryPoint &entry) {
  const Builtin *row = builtinOf(instruction);
  if (!row || row->convergence != Scope::WorkGroup)
    return;
  // A patch is the primitive of a tessellation control shader.
  const bool isInPatch = entry.stage == Stage::TessellationControl;
  const Lanes lanes = isInPatch ? Lanes::OfPrimitive : Lanes::OfSubgroup;
  const std::optional<Parting> parting =
      entry.partingBefore(instruction, isInPatch ? Scope::Subgroup : Scope::WorkGroup, lanes);
  if (!parting)
    return;
  entry.claims.push_back(
      {&ruleDivergentBarrier, &instruction,
       formatv("some {0}s of the {1} may not reach this barrier", entry.itemWord(),
               entry.groupWord()),
       formatv(parting->leavesLoop
                   ? "give the whole {0} the same number of iterations, and guard the work inside"
                   : "let the whole {0} reach the barrier, and guard only the work around it",
               entry.groupWord()),
       *parting, lanes});
}

} // namespace

const Rule ruleDivergentBarrier{"divergent-barrier", Level::Error,
                                "A barrier that part of a work-group may miss", visit};

} // namespace lanewise::check
