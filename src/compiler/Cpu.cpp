#include "compiler/Cpu.h"

#include "abi/CpuImages.h"
#include "compiler/CpuPipeline.h"
#include "ir/Builtins.h"
#include "target/cpu/Header.h"
#include "target/cpu/LaunchTest.h"
#include "target/cpu/Machine.h"
#include "target/cpu/Prepare.h"
#include "target/cpu/ProgramData.h"
#include "target/cpu/Waits.h"

#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise {
namespace {

bool prints(const Module &module) {
  return any_of(module, [](const Function &function) {
    const Builtin *callee = builtinOf(function);
    return callee && callee->id == BuiltinId::Printf && !function.use_empty();
  });
}

/// The plan for a launch that is large in every way.
cpu::PlanChoice planWithoutLaunch(const cpu::KernelTraits &traits, const Function &kernel,
                                  const CpuOptions &options, const std::optional<Size3> &localSize,
                                  bool inRuns) {
  cpu::LaunchOutline launch = cpu::typicalLaunch(traits, kernel.arg_size(), localSize, inRuns);
  launch.width = options.width;
  launch.subgroupSize = options.subgroupSize;
  return cpu::choosePlan(traits, launch, /*isThorough=*/true);
}

/// Whether code for the facts of a launch is worth a second copy of the kernel. With distinct
/// buffers, sums stay in registers, and several rows can run at once.
bool gainsFromFacts(const cpu::KernelTraits &traits, const cpu::Plan &plan) {
  return !traits.needsOrder && ((plan.lanes.inRuns && (plan.lanes.rows > 1 || plan.chunk != 0)) ||
                                any_of(traits.accesses, [](const cpu::AccessTraits &access) {
                                  return access.isGlobal && access.isStore && access.loop != 0;
                                }));
}

/// Adds the kernel's code to `result`.
Expected<cpu::ExportedKernel> exportKernel(std::unique_ptr<Module> prepared,
                                           const Signature &signature,
                                           const std::optional<Size3> &local,
                                           const CpuOptions &options, TargetMachine &machine,
                                           Module &result) {
  Function &kernel = *kernelsOf(*prepared).front();
  const cpu::KernelTraits traits = cpu::traitsOf(kernel, cpu::nativeWidth(machine));
  const bool inRuns = !traits.seesGroups;
  cpu::Plan plan = planWithoutLaunch(traits, kernel, options, local, inRuns).plan;
  const std::string symbol = groupFunctionName(signature.name);
  const auto add = [&](std::unique_ptr<Module> module, cpu::Specialization assumed,
                       const std::string &name) -> Expected<cpu::ExportedCode> {
    assumed.localSize = inRuns ? std::nullopt : local;
    auto layout = lowerForCpu(module, assumed, plan, machine, options.passes);
    if (!layout)
      return layout.takeError();
    module->getFunction(symbol)->setName(name);
    if (Linker::linkModules(result, std::move(module)))
      return usageError("cannot link '" + signature.name + "'");
    return cpu::ExportedCode{name, *layout};
  };
  cpu::ExportedKernel exported{
      .signature = signature, .localSize = local, .general = {}, .tile = plan.tile};
  if (gainsFromFacts(traits, plan)) {
    exported.test = "lanewise_v2_test_" + symbol;
    cpu::Specialization assumed = cpu::emitLaunchTest(result, exported.test, kernel, traits);
    assumed.wholeVectors = inRuns;
    if (Error error = add(CloneModule(*prepared), assumed, "lanewise_v2_special_" + symbol)
                          .moveInto(exported.special))
      return error;
  }
  if (inRuns)
    plan.lanes.rows = 1;
  if (Error error = add(std::move(prepared), {}, symbol).moveInto(exported.general))
    return error;
  return exported;
}

} // namespace

Expected<CpuCode> compileForCpu(const Module &module, const CpuOptions &options,
                                const std::optional<Size3> &localSize, CpuOutput output,
                                DiagnosticSink &warnings) {
  auto machine = cpu::createMachine(options.cpu);
  if (!machine)
    return machine.takeError();
  if (none_of(module, isKernel))
    return errorAt({module.getModuleIdentifier()}, "the file has no kernel");

  Module result(module.getModuleIdentifier(), module.getContext());
  cpu::retarget(result, **machine);
  std::vector<cpu::ExportedKernel> exported;
  for (const Function &kernel : make_filter_range(module, isKernel)) {
    auto signature = signatureOf(kernel);
    if (!signature)
      return signature.takeError();
    const std::optional<Size3> local = localSize ? localSize : signature->requiredLocalSize;
    if (local)
      if (Error error = chooseLocalSize({3, *local, local}, *signature).takeError())
        return error;
    auto prepared = prepareForCpu(kernel, **machine, options.passes);
    if (!prepared)
      return prepared.takeError();
    const bool needsRuntime =
        prints(**prepared) || any_of(signature->parameters, [](const Parameter &each) {
          return each.kind == Parameter::Image || each.kind == Parameter::Sampler;
        });
    const bool hasGridBarrier = cpu::hasGridBarrier(*kernelsOf(**prepared).front());
    auto code = exportKernel(std::move(*prepared), *signature, local, options, **machine, result);
    if (!code)
      return code.takeError();
    if (needsRuntime || hasGridBarrier)
      warnings.report({locationOf(kernel),
                       "the header cannot launch '" + kernel.getName().str() + "': " +
                           (needsRuntime ? "images and printf need the OpenCL driver"
                                         : "a grid barrier needs the CUDA runtime"),
                       Severity::Warning});
    else
      exported.push_back(std::move(*code));
  }
  if (std::unique_ptr<Module> data = cpu::extractProgramData(module)) {
    cpu::retarget(*data, **machine);
    if (Linker::linkModules(result, std::move(data)))
      return usageError("cannot link the program's variables");
    for (GlobalVariable &variable : result.globals())
      if (variable.getName().starts_with(cpu::variablePrefix))
        variable.setLinkage(GlobalValue::InternalLinkage);
  }
  CpuCode code{"", cpu::headerFor(exported)};
  raw_string_ostream out(code.bytes);
  const PassTimer timer(options.passes, "(back end)");
  if (output == CpuOutput::LLVM)
    out << result;
  else if (Error error = cpu::emitCode(result, **machine,
                                       output == CpuOutput::Object ? CodeGenFileType::ObjectFile
                                                                   : CodeGenFileType::AssemblyFile,
                                       out))
    return error;
  return code;
}

Expected<SimdRemarks> explainOnCpu(const Function &kernel, const CpuOptions &options,
                                   const std::optional<Size3> &localSize) {
  auto machine = cpu::createMachine(options.cpu);
  if (!machine)
    return machine.takeError();
  SimdRemarks result;
  result.processor = (*machine)->getTargetCPU();
  auto prepared = prepareForCpu(kernel, **machine, options.passes, {.keepsLines = true});
  if (!prepared) {
    handleAllErrors(prepared.takeError(),
                    [&](const Diagnostic &error) { result.reason = error.text; });
    return result;
  }
  const cpu::KernelTraits traits =
      cpu::traitsOf(*kernelsOf(**prepared).front(), cpu::nativeWidth(**machine));
  const bool inRuns = !traits.seesGroups;
  cpu::Specialization assumed{.localSize = inRuns      ? std::nullopt
                                           : localSize ? localSize
                                                       : requiredLocalSize(kernel),
                              .smallIds = true,
                              .zeroOffset = true,
                              .smallBuffers = true,
                              .distinct = ~cpu::ParameterSet(),
                              .clipped = !traits.guards.empty(),
                              .wholeVectors = inRuns};
  cpu::PlanChoice choice = planWithoutLaunch(traits, kernel, options, assumed.localSize, inRuns);
  result.width = choice.plan.lanes.width;
  result.reason = describe(choice.widthReason);
  result.choices = std::move(choice.reasons);
  if (assumed.clipped)
    result.choices.insert(result.choices.begin(),
                          "only the work-items that pass the guard at its start are run");
  if (const std::optional<Signature> signature = expectedToOptional(signatureOf(kernel)))
    assumed.images = cpu::typicalImageWords(*signature);
  if (Error error =
          lowerForCpu(*prepared, assumed, choice.plan, **machine, options.passes, &result.remarks)
              .takeError())
    return error;
  // A load that LLVM has hoisted out of a loop has no line.
  for (SimdRemark &remark : result.remarks)
    if (remark.place.line == 0)
      remark.place = locationOf(kernel);
  // Inlining and unrolling give the same remark several times.
  const auto key = [](const SimdRemark &each) {
    return std::tie(each.place.file, each.place.line, each.kind, each.reason);
  };
  std::ranges::sort(result.remarks, {}, key);
  result.remarks.erase(std::ranges::unique(result.remarks, {}, key).begin(), result.remarks.end());
  return result;
}

} // namespace lanewise
