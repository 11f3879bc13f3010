#include "transform/Lockstep.h"

#include "transform/Forks.h"
#include "transform/Iterations.h"
#include "transform/Passes.h"

#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise {
namespace {

using namespace lockstep;

using Search = std::optional<LockstepHazard> (*)(KernelFacts &, const Fork &);

std::optional<LockstepHazard> searchAt(BasicBlock &split, KernelFacts &facts,
                                       ArrayRef<Search> searches) {
  const Blocks ways(from_range, successors(&split));
  for (const Search find : searches)
    for (BasicBlock *running : ways)
      for (BasicBlock *held : ways)
        if (running != held)
          if (const auto hazard = find(facts, {&split, running, held, facts.joinOf(split)}))
            return hazard;
  return std::nullopt;
}

/// A condition such as `threadIdx.x + i < 256` can be evaluated only once `i` is a constant. So a
/// kernel whose hazards are all meetings gets a second chance, as a copy whose short loops are
/// unrolled.
std::vector<LockstepHazard> search(Function &kernel, std::optional<Size3> localSize,
                                   bool wantsEvidence, ArrayRef<Search> searches) {
  const auto hazardsOf = [&](Function &function) {
    KernelFacts facts(function, localSize, wantsEvidence);
    std::vector<LockstepHazard> hazards;
    for (BasicBlock &block : function)
      if (facts.dominators.isReachableFromEntry(&block))
        if (const std::optional<LockstepHazard> hazard = searchAt(block, facts, searches))
          hazards.push_back(*hazard);
    return hazards;
  };
  std::vector<LockstepHazard> hazards = hazardsOf(kernel);
  if (hazards.empty() || any_of(hazards, [](const LockstepHazard &hazard) {
        return hazard.kind == LockstepHazard::Wait || hazard.kind == LockstepHazard::WaitForWarp;
      }))
    return hazards;
  ValueToValueMapTy copies;
  Function *copy = CloneFunction(&kernel, copies);
  unpinIterations(*copy);
  for (BasicBlock &block : *copy)
    block.getTerminator()->setMetadata(LLVMContext::MD_loop, nullptr);
  cantFail(runPasses(*copy, "simplifycfg,loop(loop-unroll-full),instsimplify,simplifycfg"));
  if (hazardsOf(*copy).empty())
    hazards.clear();
  copy->eraseFromParent();
  return hazards;
}

} // namespace

std::vector<LockstepHazard> findHazards(Function &kernel, std::optional<Size3> localSize) {
  return search(kernel, localSize, /*wantsEvidence=*/false, {findMeeting, findWait});
}

std::optional<LockstepHazard> findEvidentHazard(Function &kernel, bool warpsTakeTurns) {
  const Search all[] = {findMeeting, findWait, findWaitForWarp};
  const std::vector<LockstepHazard> hazards =
      search(kernel, requiredLocalSize(kernel), /*wantsEvidence=*/true,
             ArrayRef(all).drop_back(warpsTakeTurns ? 1 : 0));
  return hazards.empty() ? std::nullopt : std::optional(hazards.front());
}

} // namespace lanewise
