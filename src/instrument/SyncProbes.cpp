#include "instrument/SyncProbes.h"

#include "analysis/WarpMasks.h"
#include "instrument/SimpleAccesses.h"
#include "ir/Builtins.h"
#include "ir/MemoryOrder.h"
#include "ir/Traps.h"
#include "ir/WorkGroup.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {
namespace {

using probe::Kind;

bool isFence(const Instruction &instruction) {
  const auto *fence = dyn_cast<FenceInst>(&instruction);
  return fence ? fence->getSyncScopeID() != SyncScope::SingleThread
               : isBuiltinCall(instruction, BuiltinId::MemFence);
}

class SyncProber {
public:
  SyncProber(ProbeWriter &probes, ArrayRef<ProbedAccess> accesses)
      : probes(probes), plan(probes.result.plan), kernel(*probes.result.kernel), accesses(accesses),
        builder(kernel.getContext()) {}

  void run() {
    const SmallVector<Instruction *> original(make_pointer_range(instructions(kernel)));
    const bool hasFence = any_of(make_pointee_range(original), isFence);
    hasHandOffs = any_of(accesses, [&](const ProbedAccess &access) {
      const probe::Site &site = plan.sites[access.site];
      return site.isAtomic && site.writes && (hasFence || site.releases);
    });
    plan.handsOff = hasHandOffs;
    for (const Instruction *instruction : original)
      if (isBuiltinCall(*instruction, BuiltinId::WarpMask))
        maskOf[maskedOperation(*instruction)] = const_cast<Instruction *>(instruction);
    for (Instruction *instruction : original)
      visit(*instruction);
    if (hasHandOffs)
      for_each(accesses, [&](const ProbedAccess &access) { probeHandOff(access); });
  }

private:
  uint32_t before(Instruction &place, const probe::Site &site, ArrayRef<Value *> operands = {}) {
    builder.SetInsertPoint(&place);
    const uint32_t number = probes.addSite(site, place);
    probes.emit(builder, number, builder.getTrue(), operands);
    return number;
  }

  void after(Instruction &place, const probe::Site &site, ArrayRef<Value *> operands = {}) {
    builder.SetInsertPoint(place.getNextNode());
    probes.emit(builder, probes.addSite(site, place), builder.getTrue(), operands);
  }

  void visit(Instruction &instruction) {
    if (isTrap(instruction)) {
      const uint32_t site = before(instruction, {Kind::Trap});
      if (const std::optional<Assertion> assertion = assertionOf(instruction))
        probes.result.sites[site].assertion = assertion->condition;
    } else if (isFence(instruction)) {
      if (hasHandOffs)
        before(instruction, {.kind = Kind::Fence, .hasGroupScope = hasGroupScope(instruction)},
               isa<FenceInst>(instruction) ? builder.getInt32(allMemoryFence)
                                           : instruction.getOperand(0));
    } else if (const Builtin *callee = builtinOf(instruction)) {
      visitBuiltin(callee->id, instruction);
    }
  }

  void visitBuiltin(BuiltinId id, Instruction &call) {
    switch (id) {
    case BuiltinId::Barrier:
      return probeBarrier(call, flagsOf(call), /*isUnaligned=*/false);
    case BuiltinId::NamedBarrier:
      return probeNamedBarrier(call);
    case BuiltinId::GridBarrier:
      plan.handsOff = true;
      before(call, {Kind::GridArrival});
      return after(call, {Kind::GridDeparture});
    case BuiltinId::SubGroupBarrier:
      return probeSubgroupBarrier(call);
    case BuiltinId::SubGroupBallot:
      // A shuffle has its probe already, and so has the ballot that comes with that.
      if (Instruction *mask = maskOf.lookup(&call); mask && !isWarpProbe(mask->getPrevNode()))
        before(*mask, {Kind::WarpOperation}, mask->getOperand(0));
      return;
    case BuiltinId::Allocate:
      return after(call, {Kind::Allocation}, {&call, call.getOperand(0)});
    case BuiltinId::Release:
      before(call, {Kind::Release}, call.getOperand(0));
      return call.setOperand(0, builder.getInt64(0));
    default:
      return;
    }
  }

  bool isWarpProbe(const Instruction *call) const {
    return call && isBuiltinCall(*call, BuiltinId::Probe) &&
           plan.sites[cast<ConstantInt>(call->getOperand(1))->getZExtValue()].kind ==
               Kind::WarpOperation;
  }

  /// The fences right before a barrier count as part of it. That is how GLSL orders buffers:
  /// `memoryBarrierBuffer(); barrier();`.
  Value *flagsOf(Instruction &barrier) {
    Value *flags = barrier.getOperand(0);
    builder.SetInsertPoint(&barrier);
    for (Instruction *each = barrier.getPrevNode(); each; each = each->getPrevNode())
      if (isBuiltinCall(*each, BuiltinId::MemFence))
        flags = builder.CreateOr(flags, each->getOperand(0));
      else if (each->mayReadOrWriteMemory() && !isBuiltinCall(*each, BuiltinId::Probe))
        break;
    return flags;
  }

  void probeBarrier(Instruction &call, Value *flags, bool isUnaligned) {
    probe::Site arrival{.kind = Kind::Arrival, .isUnaligned = isUnaligned};
    arrival.first = plan.bypasses.size();
    if (plan.isCuda && !isUnaligned)
      addBypasses(call);
    arrival.end = plan.bypasses.size();
    before(call, arrival, flags);
    after(call, {Kind::Departure});
  }

  /// A thread that runs one of these stores without the barrier went round it, and did not exit.
  void addBypasses(Instruction &barrier) {
    df_iterator_default_set<const BasicBlock *> later, earlier;
    const BasicBlock *block = barrier.getParent();
    for_each(depth_first_ext(block, later), [](const BasicBlock *) {});
    for_each(inverse_depth_first_ext(block, earlier), [](const BasicBlock *) {});
    for (const auto &[access, site] : accesses)
      if (plan.sites[site].writes && later.contains(access->getParent()) &&
          !earlier.contains(access->getParent()))
        plan.bypasses.push_back(site);
  }

  void probeNamedBarrier(Instruction &call) {
    if (match(call.getOperand(1), m_Zero()) && match(call.getOperand(2), m_One()))
      return probeBarrier(call, builder.getInt32(allMemoryFence), /*isUnaligned=*/true);
    plan.handsOff = true;
    before(call, {Kind::NamedArrival}, call.getOperand(0));
    if (!match(call.getOperand(2), m_Zero()))
      after(call, {Kind::NamedDeparture}, call.getOperand(0));
  }

  void probeSubgroupBarrier(Instruction &call) {
    Instruction *maskCall = maskOf.lookup(&call);
    // Without a mask, a subgroup barrier is for the active lanes, which zero stands for.
    Value *mask = maskCall ? maskCall->getOperand(0) : builder.getInt32(0);
    plan.splitsSubgroups |= !match(mask, m_AllOnes());
    Value *flags = flagsOf(call);
    if (maskCall)
      before(*maskCall, {Kind::WarpOperation}, mask);
    before(maskCall ? *maskCall : call, {Kind::SubgroupArrival});
    after(call, {Kind::SubgroupDeparture}, {mask, flags});
  }

  void probeHandOff(const ProbedAccess &access) {
    probe::Site site = plan.sites[access.site];
    if (!site.isAtomic)
      return;
    site.kind = Kind::HandOff;
    site.first = access.site;
    Instruction &atomic = *access.instruction;
    builder.SetInsertPoint(atomic.getNextNode());
    probes.emit(builder, probes.addSite(site, atomic), builder.getTrue(),
                {builder.CreatePtrToInt(accessedAddress(atomic), builder.getInt64Ty()),
                 isa<AtomicCmpXchgInst>(atomic) ? builder.CreateExtractValue(&atomic, 1)
                                                : builder.getInt1(site.writes)});
  }

  ProbeWriter &probes;
  probe::Plan &plan;
  Function &kernel;
  ArrayRef<ProbedAccess> accesses;
  IRBuilder<> builder;
  bool hasHandOffs = false;
  /// For each of CUDA's `_sync` operations, its call of `warp_mask`.
  DenseMap<const Instruction *, Instruction *> maskOf;
};

} // namespace

void probeSynchronization(ProbeWriter &probes, ArrayRef<ProbedAccess> accesses) {
  SyncProber(probes, accesses).run();
}

} // namespace lanewise
