#include "compiler/Amdgpu.h"

#include "abi/Launch.h"
#include "ir/Spellings.h"
#include "structurize/Wave.h"
#include "target/amdgpu/ControlFlow.h"
#include "target/amdgpu/Conventions.h"
#include "target/amdgpu/Descriptors.h"
#include "target/amdgpu/Facts.h"
#include "target/amdgpu/Lower.h"
#include "target/amdgpu/Prepare.h"
#include "target/amdgpu/Reconvergence.h"
#include "transform/Inline.h"
#include "transform/Iterations.h"
#include "transform/Lockstep.h"
#include "transform/NoAlias.h"
#include "transform/PartialGroups.h"
#include "transform/PrintfFormats.h"
#include "transform/Undefined.h"
#include "transform/Warps.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Verifier.h>

using namespace llvm;

namespace lanewise {
namespace {

using namespace amdgpu;

Error verify(const Module &module) {
  std::string problems;
  if (raw_string_ostream out(problems); verifyModule(module, &out))
    return errorAt({module.getModuleIdentifier()},
                   "the IR is invalid for AMDGPU: " + StringRef(problems).split('\n').first);
  return Error::success();
}

bool callsBuiltins(const Module &module) {
  return any_of(module, [](const Function &function) {
    return function.isDeclaration() && !function.use_empty() && !function.isIntrinsic() &&
           (builtinSpelledBy(function) || demangleOpenCL(function.getName()));
  });
}

} // namespace

Pipeline amdgpuPipeline(const AmdgpuOptions &options, const Processor &processor,
                        TargetMachine &machine, bool isKernelIR) {
  const auto lanesOf = [&](const Function &function) {
    return requiredSubgroupSize(function).value_or(
        options.subgroupSize.value_or(processor.waveSize));
  };
  const auto lowerOtherBuiltins = [&, lanesOf](Function &function) {
    return lowerBuiltins(function, processor, lanesOf(function));
  };
  const auto lowerWarpsInWaves = [&, lanesOf](Function &kernel) -> Error {
    const unsigned lanes = lanesOf(kernel);
    if (Error error = lowerWarps(kernel, {}))
      return error;
    return checkWaitsInSharedWave(kernel, lanes, processor.waveSize);
  };
  const bool isGiven = !isKernelIR, writesIR = options.output == AmdgpuOptions::Output::LLVM;
  return {
      {"amdgcn-constrain-kernels",
       [&](Module &module) { return constrainKernels(module, options.localSize); }},

      // IR for AMDGPU is only checked. Nothing throws on a GPU, so an `invoke` is a call.
      {"amdgcn-check-wave-size", [&](Module &module) { return checkWaveSize(module, processor); },
       isGiven},
      {"amdgcn-lower-invokes", llvmPasses("function(lower-invoke,unreachableblockelim)"), isGiven},
      {"amdgcn-admit-control-flow", admitControlFlow, isGiven},

      {"assume-whole-groups", assumeWholeGroups, isKernelIR},
      {"amdgcn-export-roots", exportRoots, isKernelIR},
      // Inlining would lose the promises.
      {"amdgcn-pass-on-promises", passOnPromises, isKernelIR && options.passesOnUniformity},
      // These three close the gaps between what a kernel may do and what LLVM's passes assume.
      {"drop-noalias", dropNoAliasIfSynchronizing, isKernelIR},
      {"define-unspecified", defineUnspecifiedValues, isKernelIR},
      {"pin-iterations", pinIterations, isKernelIR},
      // Markers replace the pins, as they last through the back end. What stays of pinning is that
      // the functions with such loops are in SSA form when they are marked.
      {"unpin-iterations", unpinIterations, isKernelIR},
      {"amdgcn-mark-reconvergence", markReconvergence},

      // Each function is made small before it is copied into its callers.
      {"amdgcn-simplify", llvmPasses("function(sroa,early-cse,simplifycfg)"), isKernelIR},
      {"inline-calls", inlineIntoExported, isKernelIR},
      // The next three need SSA values and constant operands.
      {"amdgcn-promote", llvmPasses("globaldce,function(sroa,instsimplify)"), isKernelIR},
      {"lower-warps", lowerWarpsInWaves, isKernelIR},
      {"respell-printf", useOpenCLFormats, isKernelIR},
      {"amdgcn-lower-images", [&](Function &function) { lowerImages(function, processor); },
       isKernelIR},
      // The math library is kernel IR, so it is linked before the address spaces change.
      {"amdgcn-lower-math", lowerMath, isKernelIR},
      {"amdgcn-adopt-conventions",
       [&](Module &module) {
         retarget(module, machine);
         return adoptConventions(module);
       },
       isKernelIR},
      {"amdgcn-resolve-descriptors", resolveDescriptors, isKernelIR},
      {"amdgcn-lower-builtins", lowerOtherBuiltins, isKernelIR},
      {"amdgcn-lower-printf", [&](Module &module) { lowerPrintf(module, machine); }, isKernelIR},
      {"strip-lines", [](Module &module) { StripDebugInfo(module); }, isKernelIR},
      // For kernel IR, this reaches the functions that lowering has added.
      {"amdgcn-retarget", [&](Module &module) { retarget(module, machine); }},
      // The source may have had the target's intrinsics, which are checked only for this target.
      {"amdgcn-verify", verify, isKernelIR},
      {"amdgcn-infer-spaces", llvmPasses("function(infer-address-spaces)", &machine), isKernelIR},

      {"amdgcn-optimize", llvmPasses("default<O2>", &machine)},
      {"unmark-unset-arrays", unmarkUnsetArrays},
      // The hints must hold for the headers that irreducible cycles end up with, and no optimizer
      // may follow them.
      {"dispatch-cycles", dispatchIrreducibleCycles},
      {"amdgcn-pass-on-uniformity",
       [&](Module &module) { passOnUniformity(module, machine, processor.waveSize); },
       options.passesOnUniformity},
      {"amdgcn-verify", verify},

      // Our back end runs these two itself. Whoever gives the IR to llc gets LLVM's structurizer,
      // which is left nothing to do.
      {"structurize-for-waves", structurizeForWaves, writesIR},
      {"amdgcn-remove-markers", removeMarkers, writesIR},
      {"amdgcn-prepare-for-loader", prepareForLoader,
       options.output == AmdgpuOptions::Output::CodeObject},
  };
}

Expected<SourceModule> loadForAmdgpu(const Compiler &compiler, SourceOptions source) {
  source.forAmdgpu = true;
  Expected<TranslationUnit> unit = compiler.translate(source);
  if (!unit)
    return unit.takeError();
  SourceModule &given = unit->program;
  if (given.language != Language::LLVM || !isAmdgpuIR(*given.module) ||
      callsBuiltins(*given.module))
    return compiler.import(*unit, Form::KernelIR);
  if (Error error = keepEntry(*given.module, source.kernel))
    return error;
  return std::move(given);
}

Expected<AmdgpuCode> compileForAmdgpu(Module &module, const AmdgpuOptions &options) {
  Expected<Processor> processor =
      Processor::named(options.processor, widestSubgroup(module, options.subgroupSize));
  if (!processor)
    return processor.takeError();
  BackEndListener listener(module);
  const std::unique_ptr<TargetMachine> machine = processor->createMachine(tripleFor(module));
  Error failure = runPipeline(
      module, amdgpuPipeline(options, *processor, *machine, !isAmdgpuIR(module)), options.passes);
  // One of LLVM's passes reports an error and goes on, so its error is the earlier one.
  if (Error reported = listener.check()) {
    consumeError(std::move(failure));
    return reported;
  }
  if (failure)
    return failure;

  using enum AmdgpuOptions::Output;
  const PassTimer timer(options.passes, "(back end)");
  std::string bytes;
  if (options.output == LLVM)
    raw_string_ostream(bytes) << module;
  else
    bytes = emit(module, *machine,
                 options.output == Assembly ? CodeGenFileType::AssemblyFile
                                            : CodeGenFileType::ObjectFile);
  if (Error error = listener.check())
    return error;
  if (options.output == CodeObject)
    if (Error error = link(bytes, module.getModuleIdentifier()).moveInto(bytes))
      return error;
  return AmdgpuCode{std::move(bytes), std::move(listener.resources)};
}

} // namespace lanewise
