#include "compiler/CpuPipeline.h"

#include "abi/Arguments.h"
#include "builtins/Library.h"
#include "support/Limits.h"
#include "target/cpu/Barriers.h"
#include "target/cpu/Freezes.h"
#include "target/cpu/FullVectors.h"
#include "target/cpu/Gathers.h"
#include "target/cpu/GroupFunction.h"
#include "target/cpu/Header.h"
#include "target/cpu/Images.h"
#include "target/cpu/LocalPointers.h"
#include "target/cpu/Machine.h"
#include "target/cpu/Prepare.h"
#include "target/cpu/WorkItems.h"
#include "transform/Extract.h"
#include "transform/Inline.h"
#include "transform/Iterations.h"
#include "transform/NoAlias.h"
#include "transform/Passes.h"
#include "transform/Undefined.h"
#include "transform/Warps.h"
#include "vectorize/Vectorize.h"

#include <llvm/IR/DebugInfo.h>

using namespace llvm;

namespace lanewise {
namespace {

#define INSTCOMBINE "instcombine<no-verify-fixpoint>"

// Only passes that leave indices recognizable to the uniformity analysis, and that respect the pins
// of transform/Iterations.h: no unswitching, no jump threading, no widening of induction variables.
constexpr StringLiteral scalarPasses =
    "sroa,early-cse,simplifycfg," INSTCOMBINE ",loop-mssa(loop-rotate,licm),"
    "loop(loop-unroll-full),sroa,scalarizer,early-cse<memssa>," INSTCOMBINE
    ",simplifycfg,loop-mssa(licm),adce";
constexpr StringLiteral vectorPasses =
    "instsimplify,simplifycfg,early-cse," INSTCOMBINE ",simplifycfg";
constexpr StringLiteral groupPasses =
    "always-inline,globaldce,function(sroa,simplifycfg,early-cse<memssa>," INSTCOMBINE
    ",loop-mssa(licm),loop(indvars),loop-unroll<O2;no-runtime;no-partial>," INSTCOMBINE
    ",simplifycfg,adce)";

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

Pipeline cpuPreparation(TargetMachine &machine, bool keepsLines) {
  return {
      // These three close the gaps between what a kernel may do and what LLVM's passes assume.
      {"drop-noalias", dropNoAliasIfSynchronizing},
      {"define-unspecified", defineUnspecifiedValues},
      {"pin-iterations", pinIterations},
      {"inline-calls", inlineIntoExported},
      {"cpu-drop-volatile", onKernel(cpu::dropVolatileFromPrivateIntegers)},
      // What follows needs SSA values, and must not count variables that live in registers.
      {"cpu-promote", llvmPasses("globaldce,function(sroa,dce)")},
      {"lower-warps", [](Function &kernel) { return lowerWarps(kernel, {}); }},
      {"cpu-check-memory", onKernel(cpu::checkMemoryLimits)},
      {"cpu-check-images", onKernel(checkImagesCanRun)},
      {"cpu-lower-math", [](Module &module) { return lowerBuiltins(module); }},
      // A refusal names a source line, and no pass after this refuses a kernel.
      {"strip-lines", [](Module &module) { StripDebugInfo(module); }, !keepsLines},
      {"cpu-retarget", [&](Module &module) { retargetKeepingKernels(module, machine); }},
  };
}

Pipeline cpuLowering(const cpu::Specialization &assumed, const CpuOptions &options,
                     TargetMachine &machine, cpu::GroupLayout &layout, SimdRemarks *remarks) {
  const auto chooseWidth = [&, remarks](Function &kernel) {
    const cpu::LaneChoice choice =
        cpu::chooseLaneLayout(kernel, assumed, options.width, cpu::nativeWidth(machine),
                              requiredSubgroupSize(kernel).value_or(options.subgroupSize));
    layout.lanes = choice.layout;
    if (remarks) {
      remarks->width = layout.lanes.width;
      remarks->reason = choice.reason;
    }
  };
  const auto optimize = [&](StringRef passes) {
    return onKernel([&, passes](Function &kernel) { return runPasses(kernel, passes, &machine); });
  };
  Pipeline passes = {
      // The estimate of cost is made for image operations, not for the code that they become.
      {"cpu-choose-width", onKernel(chooseWidth)},
      {"cpu-lower-images",
       onKernel([&](Function &kernel) { cpu::lowerImages(kernel, assumed.images); })},
      // Ids become arithmetic on the lane's index, which the scalar passes then fold.
      {"cpu-assign-lanes",
       onKernel([&](Function &kernel) { cpu::assignLanes(kernel, layout.lanes, assumed); })},
      {"cpu-optimize-scalar", optimize(scalarPasses)},
      {"cpu-expose-local-atomics", onKernel(cpu::exposeLocalAtomics)},
      // Once the code is vector code, no pass can change which lanes run together, so the pins go.
      // The vectorizer would expand the fills of unset arrays to stores, so they go for a while.
      {"unpin-iterations", unpinIterations},
      {"unmark-unset-arrays", unmarkUnsetArrays},
      {"vectorize", onKernel([&, remarks](Function &kernel) {
         vectorize(kernel, layout.lanes.width, remarks ? &remarks->remarks : nullptr);
       })},
  };
  const Pipeline afterVectorizing = {
      {"mark-unset-arrays", onKernel(markUnsetArrays)},
      {"cpu-hoist-freezes", onKernel(cpu::hoistFreezes)},
      // Each value that this removes is one less to save across a barrier.
      {"cpu-optimize-vector", optimize(vectorPasses)},
      {"split-barriers",
       onKernel([&](Function &kernel) { layout.bytesPerVector = cpu::loopOverVectors(kernel); })},
      {"cpu-promote-crossings", optimize("mem2reg")},
      {"cpu-make-group-function", onKernel([&](Function &kernel) {
         cpu::makeGroupFunction(kernel, groupFunctionName(kernel.getName()), assumed, layout);
       })},
      // The group function is new, and the optimizer takes its costs from a function's processor.
      {"cpu-retarget", [&](Module &module) { retargetKeepingKernels(module, machine); }},
      {"cpu-choose-inlining", chooseMathToInline},
      {"cpu-optimize-group", llvmPasses(groupPasses, &machine)},
      {"unmark-unset-arrays", unmarkUnsetArrays},
      // No optimization follows this, so that none merges the two paths again.
      {"cpu-add-full-vector-paths",
       [&](Function &function) {
         if (!function.hasLocalLinkage())
           cpu::addFullVectorPaths(function, cpu::nativeWidth(machine) == 16);
       }},
      {"cpu-unmask-gathers", [&](Function &function) { cpu::unmaskGathers(function, machine); }},
  };
  if (!remarks)
    append_range(passes, afterVectorizing);
  return passes;
}

std::string groupFunctionName(StringRef kernel) { return "lanewise_" + cpu::asIdentifier(kernel); }

Expected<std::unique_ptr<Module>> prepareForCpu(const Function &kernel, TargetMachine &machine,
                                                const PassOptions &options, bool keepsLines) {
  if (const auto size = requiredSubgroupSize(kernel);
      size && (!isPowerOf2_32(*size) || *size > limits::subgroupSize))
    return errorAt(locationOf(kernel), "the subgroup size " + Twine(*size) +
                                           " is not a power of two up to " +
                                           Twine(limits::subgroupSize));
  std::unique_ptr<Module> module = extractKernel(kernel);
  module->getFunction(kernel.getName())->setLinkage(GlobalValue::ExternalLinkage);
  if (Error error = runPipeline(*module, cpuPreparation(machine, keepsLines), options))
    return error;
  return module;
}

Expected<cpu::GroupLayout> lowerForCpu(Module &module, const cpu::Specialization &assumed,
                                       const CpuOptions &options, TargetMachine &machine,
                                       SimdRemarks *remarks) {
  cpu::GroupLayout layout;
  if (Error error = runPipeline(module, cpuLowering(assumed, options, machine, layout, remarks),
                                options.passes))
    return error;
  return layout;
}

} // namespace lanewise
