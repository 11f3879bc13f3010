#include "target/cpu/Unroll.h"

#include "ir/Builtins.h"
#include "ir/KernelIR.h"
#include "target/cpu/LoopAnalyses.h"
#include "target/cpu/Slopes.h"
#include "target/cpu/Traits.h"
#include "transform/Passes.h"

#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

/// The most instructions that a loop over a private array may have once it is unrolled.
constexpr uint64_t largestUnrolled = 1500;
constexpr uint64_t largestBlockedLoop = 120;

uint64_t sizeOf(const Loop &loop) {
  uint64_t size = 0;
  for (const BasicBlock *block : loop.blocks())
    for (const Instruction &instruction : *block)
      size += costOf(instruction);
  return size;
}

bool hasAccess(const Loop &loop, function_ref<bool(const Instruction &, const Value &)> suits) {
  return any_of(loop.blocks(), [&](const BasicBlock *block) {
    return any_of(*block, [&](const Instruction &instruction) {
      const Value *address = getLoadStorePointerOperand(&instruction);
      return address && suits(instruction, *address);
    });
  });
}

/// Allows the loop and its inner loops to be unrolled. Returns its size if all of them are.
uint64_t allow(Loop &loop, LoopAnalyses &analyses) {
  uint64_t size = sizeOf(loop);
  for (Loop *inner : loop)
    size += allow(*inner, analyses) - sizeOf(*inner);
  const unsigned count = analyses.evolution.getSmallConstantTripCount(&loop);
  if (count != 0)
    size = std::min(size * count, uint64_t(UINT32_MAX));
  const bool isBanned = getBooleanLoopAttribute(&loop, "llvm.loop.unroll.disable");
  if (!isBanned && hasUnrollTransformation(&loop) != TM_Unspecified)
    return size;
  loop.setLoopID(nullptr);
  const Slopes slopes(loop, analyses.loops);
  if (count != 0 && size <= largestUnrolled &&
      hasAccess(loop, [&](const Instruction &access, const Value &address) {
        return getLoadStoreAddressSpace(&access) == PrivateSpace && !slopes.of(address).isZero();
      }))
    addStringMetadataToLoop(&loop, "llvm.loop.unroll.full");
  return size;
}

} // namespace

void allowUnrolling(Function &function) {
  LoopAnalyses analyses(function);
  for (Loop *loop : analyses.loops)
    allow(*loop, analyses);
}

void unrollForBlocks(Function &function, unsigned block) {
  if (block == 0)
    return;
  cantFail(runPasses(function, "loop-simplify,lcssa"));
  LoopAnalyses analyses(function);
  const Slopes alongLanes(function, analyses.dominators, analyses.loops,
                          [](const Instruction &instruction) {
                            return isBuiltinCall(instruction, BuiltinId::SubGroupLocalId);
                          });
  SmallVector<Loop *> chosen;
  for (Loop *loop : analyses.loops.getLoopsInPreorder()) {
    // Lanes would run a convergent operation in the remainder without those that have none.
    const bool converges = any_of(loop->blocks(), [](const BasicBlock *each) {
      return any_of(*each, [](const Instruction &instruction) {
        const Builtin *entry = builtinOf(instruction);
        return entry && !entry->speculatable && !entry->isPure();
      });
    });
    if (!loop->isInnermost() || converges || sizeOf(*loop) > largestBlockedLoop)
      continue;
    const Slopes inLoop(*loop, analyses.loops);
    if (hasAccess(*loop, [&](const Instruction &access, const Value &address) {
          return !alongLanes.of(address).isZero() &&
                 inLoop.of(address).is(
                     function.getDataLayout().getTypeStoreSize(getLoadStoreType(&access)));
        }))
      chosen.push_back(loop);
  }
  const TargetTransformInfo costs(function.getDataLayout());
  OptimizationRemarkEmitter remarks(&function);
  UnrollLoopOptions options{};
  options.Count = block;
  options.Runtime = options.AllowExpensiveTripCount = true;
  options.SCEVExpansionBudget = largestBlockedLoop;
  for (Loop *loop : chosen)
    UnrollLoop(loop, options, &analyses.loops, &analyses.evolution, &analyses.dominators,
               &analyses.assumptions, &costs, &remarks, /*PreserveLCSSA=*/true);
}

} // namespace lanewise::cpu
