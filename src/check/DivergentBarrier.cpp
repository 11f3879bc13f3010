// All of a work-group must reach a barrier if one does, in the same iteration of each loop: OpenCL
// C's `barrier`, SPIR-V's OpControlBarrier, CUDA's `__syncthreads`.
#include "check/RuleContext.h"
#include "ir/Builtins.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise::check {
namespace {

std::optional<Absence> absenceAt(const Instruction &barrier, Returns returns,
                                 RuleContext &context) {
  if (context.stage != Stage::TessellationControl)
    return context.absenceAt(barrier, barrier, Scope::WorkGroup, returns);
  // In a tessellation control shader, a barrier is for the patch, which is that stage's primitive.
  const std::optional<DivergentBranch> divergence =
      context.divergenceBefore(barrier, Scope::Subgroup, Peers::Primitive);
  return divergence ? std::optional(Absence{*divergence}) : std::nullopt;
}

void visit(const Instruction &instruction, RuleContext &context) {
  const Builtin *builtin = builtinOf(instruction);
  if (!builtin || builtin->convergence != Scope::WorkGroup)
    return;
  Violation violation{&ruleDivergentBarrier, &instruction};
  std::optional<Absence> absence = absenceAt(instruction, Returns::Excuse, context);
  violation.text = formatv("some {0}s of the {1} may not reach this barrier", context.itemWord,
                           context.groupWord);
  // NVIDIA's GPUs do not wait for a thread that has exited, but AMD's and other APIs do. What the
  // thread would have stored for the others is missing on all of them.
  if (!absence && isCudaKernel(context.function)) {
    absence = absenceAt(instruction, Returns::Count, context);
    violation.text = "some threads of the block may exit without reaching this barrier";
    violation.isMild = true;
    // A block of one warp, say, may well exit as a whole.
    if (absence && absence->isDoubtful && !context.knowsLocalSize())
      return;
  }
  if (!absence)
    return;
  violation.hint =
      formatv(absence->divergence.leavesLoop
                  ? "give the whole {0} the same number of iterations, and guard the work inside"
                  : "let the whole {0} reach the barrier, and guard only the work around it",
              context.groupWord);
  if (context.stage == Stage::TessellationControl)
    violation.peers = Peers::Primitive;
  absence->explain(violation);
  context.violations.push_back(std::move(violation));
}

} // namespace

const Rule ruleDivergentBarrier{"divergent-barrier", RuleLevel::Error,
                                "A barrier that part of a work-group may miss", visit};

} // namespace lanewise::check
