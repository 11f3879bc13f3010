#include "transform/Lockstep.h"

#include "ir/Builtins.h"
#include "ir/WorkGroup.h"
#include "transform/AddressSpaces.h"
#include "transform/Forks.h"
#include "transform/Interactions.h"
#include "transform/Iterations.h"
#include "transform/Passes.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/IR/InstIterator.h>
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
                                   bool wantsEvidence, ArrayRef<Search> searches,
                                   unsigned lanes = warpSize) {
  const auto hazardsOf = [&](Function &function) {
    KernelFacts facts(function, localSize, wantsEvidence, lanes);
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

/// Afterwards the ids of subgroups of `lanes` are arithmetic on the local id, so the analysis sees
/// that they differ within a wider wave.
void spellOutSubgroupIds(Function &kernel, unsigned lanes) {
  for (Instruction &query : make_early_inc_range(instructions(kernel))) {
    const bool ofLane = isBuiltinCall(query, BuiltinId::SubGroupLocalId);
    if (!ofLane && !isBuiltinCall(query, BuiltinId::SubGroupId))
      continue;
    IRBuilder<> builder(&query);
    Value *item = builder.CreateTrunc(localLinearId(builder), query.getType());
    query.replaceAllUsesWith(builder.CreateBinOp(ofLane ? Instruction::URem : Instruction::UDiv,
                                                 item, builder.getInt32(lanes)));
    query.eraseFromParent();
  }
  kernel.setMetadata("intel_reqd_sub_group_size", nullptr);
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

Error checkWaitsInSharedWave(Function &kernel, unsigned subgroupSize, unsigned waveSize) {
  if (!isKernel(kernel) || subgroupSize >= waveSize || !InteractionFinder().of(kernel).polls)
    return Error::success();
  ValueToValueMapTy copies;
  Function *copy = CloneFunction(&kernel, copies);
  const scope_exit erase([&] { copy->eraseFromParent(); });
  spellOutSubgroupIds(*copy, subgroupSize);
  // An atomic may see as generic the address that a store sees as global.
  inferAddressSpaces(*copy);
  const std::vector<LockstepHazard> hazards =
      search(*copy, requiredLocalSize(kernel), /*wantsEvidence=*/true, {findWait}, waveSize);
  if (hazards.empty())
    return Error::success();
  return errorAt(locationOf(*hazards.front().waits),
                 "this loop waits for a work-item of its own wave (line " +
                     Twine(locationOf(*hazards.front().awaited).line) +
                     "), which cannot run meanwhile: subgroups of " + Twine(subgroupSize) +
                     " share a wave of " + Twine(waveSize) + " lanes");
}

} // namespace lanewise
