#include "compiler/CpuPipeline.h"

#include "abi/Arguments.h"
#include "builtins/Library.h"
#include "support/Limits.h"
#include "target/cpu/Barriers.h"
#include "target/cpu/FastMath.h"
#include "target/cpu/Freezes.h"
#include "target/cpu/FullVectors.h"
#include "target/cpu/Gathers.h"
#include "target/cpu/GlobalIds.h"
#include "target/cpu/GroupFunction.h"
#include "target/cpu/Header.h"
#include "target/cpu/IdleVectors.h"
#include "target/cpu/Images.h"
#include "target/cpu/Interchange.h"
#include "target/cpu/LocalPointers.h"
#include "target/cpu/Machine.h"
#include "target/cpu/Prepare.h"
#include "target/cpu/ProgramData.h"
#include "target/cpu/Rows.h"
#include "target/cpu/Streams.h"
#include "target/cpu/Unroll.h"
#include "target/cpu/Waits.h"
#include "target/cpu/WideMasks.h"
#include "target/cpu/WorkItems.h"
#include "transform/Extract.h"
#include "transform/Inline.h"
#include "transform/Iterations.h"
#include "transform/NoAlias.h"
#include "transform/PartialGroups.h"
#include "transform/Passes.h"
#include "transform/Undefined.h"
#include "vectorize/Permute.h"
#include "vectorize/Vectorize.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise {
namespace {

#define INSTCOMBINE "instcombine<no-verify-fixpoint>"

// Only passes that leave indices recognizable to the uniformity analysis, and that respect the pins
// of transform/Iterations.h: no unswitching, no jump threading, no widening of induction variables.
constexpr StringLiteral simplifyingPasses =
    "sroa,early-cse,simplifycfg," INSTCOMBINE ",loop-mssa(loop-rotate,licm)";
constexpr StringLiteral scalarPasses =
    "loop(loop-unroll-full),sroa,scalarizer,early-cse<memssa>," INSTCOMBINE
    ",simplifycfg,loop-mssa(licm),adce";
// With one lane, a `float4` is best left as it is, and no pass can change which lanes run together.
constexpr StringLiteral oneLanePasses = "loop(loop-unroll-full),sroa,early-cse<memssa>," INSTCOMBINE
                                        ",simplifycfg,loop-mssa(licm),adce";
constexpr StringLiteral copyPasses =
    "simplifycfg,early-cse<memssa>," INSTCOMBINE ",loop-mssa(licm),adce";
constexpr StringLiteral vectorPasses =
    "instsimplify,simplifycfg,early-cse," INSTCOMBINE ",simplifycfg";
constexpr StringLiteral groupPasses =
    "always-inline,globaldce,function(sroa,simplifycfg,early-cse<memssa>," INSTCOMBINE
    ",loop-mssa(licm),loop(indvars),loop-unroll<O2;no-runtime;no-partial>," INSTCOMBINE
    ",simplifycfg,adce)";
constexpr StringLiteral hastyVectorPasses = "dce";
constexpr StringLiteral hastyGroupPasses = "always-inline,globaldce,function(sroa,dce)";

// The parallelism that is left is within a work-item, and LLVM's own vectorizers find it.
constexpr StringLiteral loopPasses =
    "function(jump-threading,correlated-propagation,loop-mssa(loop-rotate,licm),gvn,dse,"
    "loop-mssa(licm),loop-vectorize,loop-load-elim," INSTCOMBINE ",simplifycfg<sink-common-insts>,"
    "slp-vectorizer,vector-combine," INSTCOMBINE ",loop-unroll<O2>," INSTCOMBINE
    ",loop-mssa(licm),simplifycfg,adce)";

#undef INSTCOMBINE

/// Math is inlined until the copies of one function add up to this many instructions.
constexpr uint64_t inlinedMathBudget = 2000;

void chooseMathToInline(Module &module) {
  for (Function &function : module)
    if (function.hasLocalLinkage() && !function.isDeclaration()) {
      function.removeFnAttr(Attribute::NoInline);
      function.removeFnAttr(Attribute::AlwaysInline);
      if (uint64_t(function.getInstructionCount()) * function.getNumUses() <= inlinedMathBudget)
        function.addFnAttr(Attribute::AlwaysInline);
    }
}

/// Keeps the kernel's calling convention, by which later passes find it.
void retargetKeepingKernels(Module &module, const TargetMachine &machine) {
  const std::vector<Function *> kernels = kernelsOf(module);
  cpu::retarget(module, machine);
  for (Function *kernel : kernels)
    kernel->setCallingConv(CallingConv::SPIR_KERNEL);
}

/// The body of a pass on the module's one kernel, which `body` may replace.
template <typename Body> auto onKernel(Body body) {
  return [body](Module &module) -> Error {
    const std::vector<Function *> kernels = kernelsOf(module);
    if (kernels.size() != 1)
      return errorAt({module.getModuleIdentifier()},
                     "this pass needs one kernel, and the module has " + Twine(kernels.size()));
    if constexpr (std::is_same_v<decltype(body(*kernels.front())), Error>) {
      return body(*kernels.front());
    } else {
      body(*kernels.front());
      return Error::success();
    }
  };
}

} // namespace

Pipeline cpuPreparation(TargetMachine &machine, CpuPreparation wanted) {
  return {
      {"cpu-refer-to-program-data", cpu::referToProgramData},
      {"assume-whole-groups", assumeWholeGroups, !wanted.isForPart},
      // These three close the gaps between what a kernel may do and what LLVM's passes assume.
      {"drop-noalias", dropNoAliasIfSynchronizing},
      {"define-unspecified", defineUnspecifiedValues},
      {"pin-iterations", pinIterations},
      {"inline-calls", inlineIntoExported},
      {"cpu-drop-volatile", onKernel(cpu::dropVolatileFromPrivateIntegers)},
      // What follows needs SSA values, and must not count variables that live in registers.
      {"cpu-promote", llvmPasses("globaldce,function(sroa,dce)")},
      {"run-as-part-of-launch", onKernel(runAsPartOfLaunch), wanted.isForPart},
      {"cpu-add-yield-points", onKernel(cpu::addYieldPoints)},
      {"cpu-recognize-global-ids", onKernel([](Function &kernel) {
         if (!cpu::needsScheduling(kernel))
           cpu::recognizeGlobalIds(kernel);
       })},
      {"cpu-check-memory", onKernel(cpu::checkMemoryLimits)},
      {"cpu-check-images", onKernel(checkImagesCanRun)},
      {"cpu-lower-math", [](Module &module) { return lowerBuiltins(module); }},
      {"cpu-settle-fast-math", [&](Module &module) { cpu::settleFastMath(module, machine); }},
      // A refusal names a source line, and no pass after this refuses a kernel.
      {"strip-lines", [](Module &module) { StripDebugInfo(module); }, !wanted.keepsLines},
      {"cpu-retarget", [&](Module &module) { retargetKeepingKernels(module, machine); }},
  };
}

Pipeline cpuLowering(const cpu::Specialization &assumed, const cpu::Plan &plan,
                     TargetMachine &machine, cpu::GroupLayout &layout,
                     std::vector<SimdRemark> *remarks) {
  layout.lanes = plan.lanes;
  const auto optimize = [&](StringRef passes) {
    return onKernel([&, passes](Function &kernel) { return runPasses(kernel, passes, &machine); });
  };
  Pipeline passes = {
      {"cpu-schedule-warps",
       onKernel([&](Function &kernel) { cpu::scheduleWarps(kernel, assumed.localSize); })},
      {"cpu-specialize", onKernel([&](Function &kernel) { cpu::specialize(kernel, assumed); })},
      {"cpu-mark-streams", onKernel(cpu::markStreams), plan.streams},
      {"cpu-lower-images",
       onKernel([&](Function &kernel) { cpu::lowerImages(kernel, assumed.images); })},
      // Ids become arithmetic on the lane's index, which the scalar passes then fold.
      {"cpu-assign-lanes",
       onKernel([&](Function &kernel) { cpu::assignLanes(kernel, layout.lanes, assumed); })},
      {"cpu-simplify", optimize(simplifyingPasses)},
      // Loops have their counts now, and private arrays are not yet spread over lanes.
      {"cpu-allow-unrolling", onKernel(cpu::allowUnrolling), plan.isThorough},
      {"cpu-optimize-scalar", optimize(plan.lanes.width == 1 ? oneLanePasses : scalarPasses)},
      {"cpu-expose-local-atomics", onKernel(cpu::exposeLocalAtomics)},
      {"cpu-forward-stores", optimize("loop-simplify,loop-load-elim"), plan.block != 0},
      // These three need the sums of loops in registers, where no other row's store can alias them.
      {"cpu-unroll-for-blocks",
       onKernel([&](Function &kernel) { cpu::unrollForBlocks(kernel, plan.block); }),
       plan.block != 0},
      {"cpu-jam-rows",
       onKernel([&](Function &kernel) { return cpu::jamRows(kernel, plan.lanes.rows); }),
       plan.lanes.rows > 1},
      {"cpu-optimize-copies", optimize(copyPasses), plan.block != 0 || plan.lanes.rows > 1},
      {"cpu-interchange", onKernel([&](Function &kernel) {
         cpu::interchangeLoops(kernel, plan.lanes.width, plan.chunk);
       }),
       plan.chunk != 0},
      // Once the code is vector code, no pass can change which lanes run together, so the pins go.
      // The vectorizer would expand the fills of unset arrays to stores, so they go for a while.
      {"unpin-iterations", unpinIterations},
      {"unmark-unset-arrays", unmarkUnsetArrays},
      {"vectorize", onKernel([&, remarks](Function &kernel) {
         if (plan.prefetches)
           kernel.addFnAttr(prefetchAttribute);
         if (const unsigned lanes = cpu::permutedLanes(machine))
           kernel.addFnAttr(permuteLanesAttribute, std::to_string(lanes));
         vectorize(kernel, layout.lanes.width, remarks);
       })},
  };
  const Pipeline afterVectorizing = {
      {"mark-unset-arrays", onKernel(markUnsetArrays)},
      {"cpu-hoist-freezes", onKernel(cpu::hoistFreezes)},
      // Each value that this removes is one less to save across a barrier.
      {"cpu-optimize-vector", optimize(plan.isHasty ? hastyVectorPasses : vectorPasses)},
      {"split-barriers",
       onKernel([&](Function &kernel) { layout.bytesPerVector = cpu::loopOverVectors(kernel); })},
      {"cpu-promote-crossings", optimize("mem2reg")},
      {"cpu-make-group-function", onKernel([&](Function &kernel) {
         cpu::makeGroupFunction(kernel, groupFunctionName(kernel.getName()), assumed, layout);
       })},
      // The group function is new, and the optimizer takes its costs from a function's processor.
      {"cpu-retarget", [&](Module &module) { retargetKeepingKernels(module, machine); }},
      {"cpu-choose-inlining", chooseMathToInline},
      {"cpu-optimize-group", llvmPasses(plan.isHasty ? hastyGroupPasses : groupPasses, &machine)},
      {"cpu-skip-idle-vectors", cpu::skipIdleVectors, !plan.lanes.inRuns},
      {"cpu-optimize-loops", llvmPasses(loopPasses, &machine),
       plan.isThorough && plan.lanes.width == 1},
      {"unmark-unset-arrays", unmarkUnsetArrays},
      // No optimization follows this, so that none merges the two paths again.
      {"cpu-add-full-vector-paths",
       [&](Function &function) {
         if (!function.hasLocalLinkage())
           cpu::addFullVectorPaths(function, cpu::nativeWidth(machine) == 16);
       }},
      {"cpu-widen-masks", cpu::widenMasks, cpu::nativeWidth(machine) == 8},
      {"cpu-unmask-gathers", [&](Function &function) { cpu::unmaskGathers(function, machine); }},
  };
  if (!remarks)
    append_range(passes, afterVectorizing);
  return passes;
}

std::string groupFunctionName(StringRef kernel) { return "lanewise_" + cpu::asIdentifier(kernel); }

Expected<std::unique_ptr<Module>> prepareForCpu(const Function &kernel, TargetMachine &machine,
                                                const PassOptions &options, CpuPreparation wanted) {
  if (const auto size = requiredSubgroupSize(kernel);
      size && (!isPowerOf2_32(*size) || *size > limits::subgroupSize))
    return errorAt(locationOf(kernel), "the subgroup size " + Twine(*size) +
                                           " is not a power of two up to " +
                                           Twine(limits::subgroupSize));
  std::unique_ptr<Module> module = extractKernel(kernel);
  module->getFunction(kernel.getName())->setLinkage(GlobalValue::ExternalLinkage);
  if (Error error = runPipeline(*module, cpuPreparation(machine, wanted), options))
    return error;
  return module;
}

Expected<cpu::GroupLayout> lowerForCpu(std::unique_ptr<Module> &module,
                                       const cpu::Specialization &assumed, const cpu::Plan &plan,
                                       TargetMachine &machine, const PassOptions &options,
                                       std::vector<SimdRemark> *remarks) {
  // Whether the rows of a work-group reach its barriers together is known only halfway through.
  std::unique_ptr<Module> spare = plan.lanes.rows > 1 ? CloneModule(*module) : nullptr;
  cpu::GroupLayout layout;
  if (Error error =
          runPipeline(*module, cpuLowering(assumed, plan, machine, layout, remarks), options)) {
    if (!spare || !error.isA<cpu::RowsDiffer>())
      return error;
    consumeError(std::move(error));
    cpu::Plan simpler = plan;
    simpler.lanes.rows = 1;
    return lowerForCpu(module = std::move(spare), assumed, simpler, machine, options, remarks);
  }
  return layout;
}

} // namespace lanewise
