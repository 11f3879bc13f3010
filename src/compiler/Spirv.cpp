#include "compiler/Spirv.h"

#include "builtins/SpirvMath.h"
#include "ir/Builtins.h"
#include "spirv-format/Tools.h"
#include "target/spirv/Accesses.h"
#include "target/spirv/Arguments.h"
#include "target/spirv/DriverFaults.h"
#include "target/spirv/Halves.h"
#include "target/spirv/Images.h"
#include "target/spirv/Legalize.h"
#include "target/spirv/Longs.h"
#include "target/spirv/NativeTypes.h"
#include "target/spirv/Prepare.h"
#include "target/spirv/Printf.h"
#include "target/spirv/Queries.h"
#include "target/spirv/WordArrays.h"
#include "target/spirv/Writer.h"
#include "transform/AddressSpaces.h"
#include "transform/Extract.h"
#include "transform/Inline.h"
#include "transform/Iterations.h"
#include "transform/NoAlias.h"
#include "transform/Normalize.h"
#include "transform/PartialGroups.h"
#include "transform/Passes.h"
#include "transform/PrintfFormats.h"
#include "transform/Undefined.h"
#include "transform/Warps.h"

#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise {
namespace {

#define INSTCOMBINE "instcombine<no-verify-fixpoint>"

// Only passes that keep convergence: no unswitching, no jump threading. LICM and SimplifyCFG move a
// builtin out of its guard only if its entry in the table says that it is speculatable.
constexpr StringLiteral scalarPasses =
    "globaldce,function(sroa,early-cse,simplifycfg," INSTCOMBINE ",loop-mssa(loop-rotate,licm),"
    "loop(loop-unroll-full),sroa,early-cse<memssa>,lower-constant-intrinsics," INSTCOMBINE
    ",simplifycfg,loop-mssa(licm),infer-alignment,adce,simplifycfg)";
// These create no new kind of instruction, so code that is legal for SPIR-V stays legal.
constexpr StringLiteral finalPasses = "function(early-cse,adce),globaldce,constmerge";
constexpr StringLiteral wordPasses = "function(instsimplify,early-cse,adce),globaldce";

#undef INSTCOMBINE

Error lowerWarpsFor(Function &kernel, const spirv::Profile &profile) {
  if (!isCudaKernel(kernel))
    return Error::success();
  cantFail(runPasses(kernel, "sroa,early-cse,simplifycfg"));
  return lowerWarps(kernel, {.warps = profile.allows(spv::Capability::GroupNonUniformBallot) &&
                                      profile.allows(spv::Capability::GroupNonUniformShuffle),
                             .exits = false,
                             .progress = false});
}

Error bindValues(Function &kernel, spirv::ShaderFacts &facts, ImageFormats formats) {
  if (!isKernel(kernel))
    return Error::success();
  Expected<spirv::KernelInterface> interface = spirv::bindValues(kernel);
  if (!interface)
    return interface.takeError();
  for (auto [parameter, format] : zip(interface->signature.parameters, formats))
    if (format)
      parameter.image.spirvFormat = format->spirv();
  facts.kernels.push_back(std::move(*interface));
  return Error::success();
}

/// Null unless the function is a kernel whose values have been bound.
spirv::KernelInterface *interfaceOf(const Function &function, spirv::ShaderFacts &facts) {
  const auto found = find_if(facts.kernels, [&](const spirv::KernelInterface &kernel) {
    return kernel.signature.name == function.getName();
  });
  return found == facts.kernels.end() ? nullptr : &*found;
}

Error lowerShaderQueries(Module &module, spirv::ShaderFacts &facts) {
  facts.rowWorkGroups = usesSubgroups(module);
  for (spirv::KernelInterface &kernel : facts.kernels)
    kernel.needsFullSubgroups = facts.rowWorkGroups;
  for (Function &function : module)
    if (!function.isDeclaration())
      if (Error error = spirv::lowerShaderQueries(function, interfaceOf(function, facts),
                                                  facts.rowWorkGroups))
        return error;
  return Error::success();
}

/// The body of a pass that leaves alone the functions that are no kernels.
auto onKernels(void (*body)(Function &)) {
  return [body](Module &module) { for_each(make_pointee_range(kernelsOf(module)), body); };
}

Expected<SpirvModule> compile(Module &module, const spirv::Profile &profile, ImageFormats formats,
                              const PassOptions &options) {
  spirv::ShaderFacts facts;
  if (Error error = runPipeline(module, spirvPipeline(profile, facts, formats), options))
    return error;
  const PassTimer timer(options, "(writer and validator)");
  const SourceLocation file{module.getModuleIdentifier()};
  std::string problems;
  if (raw_string_ostream out(problems); verifyModule(module, &out))
    return errorAt(file, "internal error: the lowered IR is invalid: " + problems);

  spirv::Builder builder(profile);
  if (Error error = spirv::writeModule(module, profile, facts, builder))
    return error;
  SpirvModule result{builder.finish(), builder.version(), builder.capabilities(),
                     std::move(facts.kernels)};
  problems =
      spirv::findInvalidity(result.words, profile.environment, result.version, result.capabilities);
  if (!problems.empty())
    return errorAt(file, "the SPIR-V module would be invalid: " + problems);
  return result;
}

} // namespace

Pipeline spirvPipeline(const spirv::Profile &profile, spirv::ShaderFacts &facts,
                       ImageFormats formats) {
  const bool vulkan = profile.isVulkan(), opencl = !vulkan;
  const bool splitsLongs = spirv::splitsLongs(profile);
  const InstructionSet math = vulkan ? InstructionSet::Glsl : InstructionSet::OpenCL;
  const auto legalize = [&](Function &function) {
    spirv::expandConstantExpressions(function);
    return spirv::legalize(function, profile);
  };
  return {
      {"spirv-choose-roots", [&](Module &module) { return spirv::chooseRoots(module, profile); }},
      {"assume-whole-groups", assumeWholeGroups, vulkan},
      // These three close the gaps between what a kernel may do and what LLVM's passes assume.
      {"drop-noalias", dropNoAliasIfSynchronizing},
      {"define-unspecified", defineUnspecifiedValues},
      {"pin-iterations", pinIterations},
      // Each function is made small before it is copied into its callers.
      {"spirv-simplify", llvmPasses("function(lower-expect,sroa,early-cse,simplifycfg),globaldce")},
      {"inline-calls", inlineIntoExported},
      {"spirv-drop-inlined", llvmPasses("globaldce")},

      // What these add is left for the optimizer to clean up.
      {"spirv-return-at-traps", spirv::returnAtTraps},
      {"spirv-widen-image-data", spirv::widenImageData},
      {"spirv-lower-warps", [&](Function &kernel) { return lowerWarpsFor(kernel, profile); }},
      {"vulkan-bind-values",
       [&, formats](Function &kernel) { return bindValues(kernel, facts, formats); }, vulkan},
      {"vulkan-print-into-buffer",
       [&](Function &function) {
         return spirv::printIntoBuffer(function, interfaceOf(function, facts));
       },
       vulkan},
      {"opencl-avoid-halves", [&](Module &module) { spirv::avoidHalfArithmetic(module, profile); },
       opencl},
      {"vulkan-avoid-halves", [&](Module &module) { spirv::avoidHalfArithmetic(module, profile); },
       vulkan && !profile.allows(spv::Capability::Float16)},
      {"spirv-optimize", llvmPasses(scalarPasses)},

      // Builtins are lowered after the optimizer, which knows their properties. Images come first,
      // as their code may call other builtins.
      {"vulkan-lower-images",
       [&](Function &function) {
         return spirv::lowerShaderImages(function, interfaceOf(function, facts), profile);
       },
       vulkan},
      {"vulkan-lower-queries", [&](Module &module) { return lowerShaderQueries(module, facts); },
       vulkan},
      {"opencl-lower-images", spirv::lowerKernelImages, opencl},
      // The uniformity analysis needs the queries as builtins.
      {"opencl-mark-whole-subgroups", onKernels([](Function &kernel) {
         if (usesSubgroups(kernel))
           spirv::markWholeSubgroups(kernel);
       }),
       opencl},
      {"infer-spaces", inferAddressSpaces, opencl},
      {"opencl-lower-queries", spirv::lowerKernelQueries, opencl},
      {"respell-printf", useOpenCLFormats, opencl},
      {"spirv-lower-math", [math](Module &module) { return lowerMathForSpirv(module, math); }},
      {"spirv-choose-inlining", spirv::chooseMathToInline},
      {"spirv-inline-math", llvmPasses("always-inline,globaldce,function(sroa,simplifycfg)")},
      // None of LLVM's later passes redirects a branch or promotes an array.
      {"unpin-iterations", unpinIterations},
      {"unmark-unset-arrays", unmarkUnsetArrays},

      // Every access must be a load, a store or an atomic of SPIR-V's before memory is rearranged.
      {"spirv-expand-intrinsics", spirv::expandIntrinsics},
      {"spirv-expand-atomics", spirv::expandAtomics},
      {"vulkan-use-word-arrays",
       [&](Function &function) {
         spirv::expandConstantExpressions(function);
         return spirv::moveIntoWordArrays(function, interfaceOf(function, facts));
       },
       vulkan},
      {"vulkan-bind-buffers",
       [&](Function &function) -> Error {
         if (const spirv::KernelInterface *interface = interfaceOf(function, facts))
           spirv::bindBuffers(function, *interface);
         else if (isKernel(function))
           return usageError("vulkan-bind-buffers needs vulkan-bind-values earlier in the list");
         return Error::success();
       },
       vulkan},
      // Legalizing leaves redundant code, and folding that may make constant expressions again.
      {"spirv-clean-up", llvmPasses(finalPasses)},
      {"spirv-legalize", legalize},
      {"spirv-clean-up", llvmPasses(finalPasses)},
      {"spirv-legalize", legalize},
      // This workaround adds to addresses, so it cannot wait for the others.
      {"vulkan-hide-uniform-addresses", spirv::hideUniformAddresses,
       vulkan && profile.loadsForIdleLanes},
      // What these leave is not legal for a device with Int64, so no legalizing may follow.
      {"vulkan-expand-longs", spirv::expandLongOperations, splitsLongs},
      {"vulkan-split-longs", spirv::splitLongs, splitsLongs},
      {"vulkan-drop-unused-words", llvmPasses(wordPasses), splitsLongs},
      {"spirv-expand-constants", spirv::expandConstantExpressions, splitsLongs},

      // OpenCL leaves it to each driver whether it takes irreducible control flow.
      {"make-reducible", makeReducible, opencl},
      // `compile` does not know the driver, and any module without Int64 may be for SwiftShader.
      {"vulkan-add-unconditional-exits", spirv::addUnconditionalExits,
       vulkan && (profile.needsUnconditionalExits || splitsLongs)},
      // No later pass may change the control flow.
      {"vulkan-structurize",
       [&](Function &function) {
         EliminateUnreachableBlocks(function);
         return structurize(function).moveInto(facts.structures[&function]);
       },
       vulkan},
      // The workarounds for drivers come after all that could fold them away. Three of them read an
      // input variable, which only a kernel has.
      {"vulkan-hide-float-zeros", onKernels(spirv::hideFloatZeros), vulkan},
      {"vulkan-protect-narrowing", onKernels(spirv::protectNarrowing), vulkan},
      {"vulkan-hide-untaken-edges", onKernels(spirv::hideUntakenEdges), vulkan},
      {"vulkan-check-nesting",
       [&](Function &function) {
         return spirv::checkNesting(function, facts.structures[&function], *profile.deepestNesting);
       },
       vulkan && profile.deepestNesting},
  };
}

Expected<SpirvModule> compileToSpirv(const Module &module, const spirv::Profile &profile,
                                     const PassOptions &options) {
  return compile(*CloneModule(module), profile, {}, options);
}

Expected<SpirvModule> compileToSpirv(const Function &kernel, const spirv::Profile &profile,
                                     ImageFormats formats, const PassOptions &options) {
  return compile(*extractKernel(kernel), profile, formats, options);
}

} // namespace lanewise
