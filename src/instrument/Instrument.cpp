#include "instrument/Instrument.h"

#include "instrument/AccessProbes.h"
#include "instrument/Counting.h"
#include "instrument/SimpleAccesses.h"
#include "instrument/SyncProbes.h"
#include "instrument/UnsetVariables.h"
#include "ir/Builtins.h"
#include "ir/KernelIR.h"
#include "transform/AddressSpaces.h"
#include "transform/Inline.h"
#include "transform/Passes.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Pointers that the source keeps in variables become SSA values, whose origins can be traced.
void promoteVariables(Function &kernel) {
  cantFail(runPasses(kernel, "unreachableblockelim,sroa<preserve-cfg>"));
  // SROA leaves these behind for a variable that was filled, and a pointer would seem to escape.
  for (Instruction &instruction : make_early_inc_range(instructions(kernel)))
    if (isa<PtrToIntInst>(instruction) && instruction.use_empty())
      instruction.eraseFromParent();
  inferAddressSpaces(kernel);
}

/// Probes make a loop many times larger, and unrolling it would cost more than it saves.
void dropLoopHints(Function &kernel) {
  for (BasicBlock &block : kernel)
    if (MDNode *hints = block.getTerminator()->getMetadata(LLVMContext::MD_loop))
      block.getTerminator()->setMetadata(
          LLVMContext::MD_loop,
          makePostTransformationMetadata(kernel.getContext(), hints, {"llvm.loop.unroll."}, {}));
}

Error addSanitizerProbes(ProbeWriter &probes) {
  for (Function &function : *probes.result.kernel->getParent())
    markUnsetVariables(function);
  if (Error error = inlineCalls(*probes.result.kernel, Promises::Inline))
    return error;
  Function &kernel = probes.addChannel();
  narrowComponentLoads(kernel);
  markCopies(kernel);
  hideConstantOverruns(kernel);
  promoteVariables(kernel);
  simplifyAccesses(kernel);
  probeSynchronization(probes, probeAccesses(probes));
  return Error::success();
}

Error addProfilerProbes(ProbeWriter &probes) {
  for (Function &function : *probes.result.kernel->getParent())
    tallyBlocks(probes, function);
  if (Error error = inlineCalls(*probes.result.kernel, Promises::Inline))
    return error;
  Function &kernel = probes.addChannel();
  // SROA would cut the copy of a `float4` into its fields, where a GPU makes one request.
  simplifyAccesses(kernel);
  promoteVariables(kernel);
  countTransfers(probes);
  return Error::success();
}

} // namespace

Expected<InstrumentedKernel> instrument(Function &kernel, probe::Request request) {
  InstrumentedKernel result;
  result.kernel = &kernel;
  result.plan.tool = request.tool;
  result.plan.isCuda = isCudaKernel(kernel);
  result.plan.subgroupSize = requiredSubgroupSize(kernel).value_or(
      usesSubgroups(*kernel.getParent()) ? request.subgroupSize : request.width);
  setRequiredSubgroupSize(kernel, result.plan.subgroupSize);
  ProbeWriter probes(result);
  if (Error error = request.tool == probe::Tool::Sanitizer ? addSanitizerProbes(probes)
                                                           : addProfilerProbes(probes))
    return error;
  dropLoopHints(*result.kernel);
  return result;
}

} // namespace lanewise
