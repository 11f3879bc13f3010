#include "compiler/AllPipelines.h"

#include "compiler/Amdgpu.h"
#include "compiler/CpuPipeline.h"
#include "compiler/Spirv.h"
#include "frontend/cuda/Cuda.h"
#include "frontend/mlir/Mlir.h"
#include "import/Import.h"
#include "target/amdgpu/Prepare.h"
#include "target/cpu/Machine.h"
#include "target/spirv/Writer.h"

using namespace llvm;

namespace lanewise {

Error withAllPipelines(const Module &module, const PassParameters &parameters,
                       function_ref<Error(ArrayRef<NamedPipeline>)> use) {
  const bool namesGpu = parameters.processor.starts_with("gfx");
  AmdgpuOptions gpuOptions;
  if (parameters.subgroupSize != 0)
    gpuOptions.subgroupSize = parameters.subgroupSize;

  auto cpuMachine = cpu::createMachine(namesGpu ? "" : parameters.processor);
  if (!cpuMachine)
    return cpuMachine.takeError();
  // A pass that runs alone gets a launch and a plan under which it has something to do.
  const cpu::Specialization assumed{
      .localSize = std::nullopt, .distinct = ~cpu::ParameterSet(), .clipped = true};
  cpu::Plan plan{.lanes = {}, .chunk = 8, .block = 4, .isThorough = true};
  plan.lanes.width = parameters.width != 0 ? parameters.width : cpu::nativeWidth(**cpuMachine);
  plan.lanes.rows = std::max(parameters.rows, 1U);
  plan.lanes.inRuns = parameters.rows > 1;
  cpu::GroupLayout layout;
  Pipeline cpuPasses = cpuPreparation(**cpuMachine);
  append_range(cpuPasses, cpuLowering(assumed, plan, **cpuMachine, layout));
  for (NamedPass &pass : cpuPasses)
    pass.isEnabled = true;

  auto gpu = amdgpu::Processor::named(namesGpu ? parameters.processor : gpuOptions.processor,
                                      amdgpu::widestSubgroup(module, gpuOptions.subgroupSize));
  if (!gpu)
    return gpu.takeError();
  const std::unique_ptr<TargetMachine> gpuMachine = gpu->createMachine(amdgpu::tripleFor(module));

  // This profile enables the workarounds for every driver.
  spirv::Profile vulkan{spirv::Environment::Vulkan};
  vulkan.loadsForIdleLanes = vulkan.needsUnconditionalExits = true;
  vulkan.deepestNesting = parameters.nesting;
  spirv::Profile modest = vulkan;
  modest.forbidden = {spv::Capability::Int64, spv::Capability::Float16};
  const spirv::Profile opencl{spirv::Environment::OpenCL};
  spirv::ShaderFacts facts;
  const auto enabledFor = [&](const spirv::Profile &profile) {
    Pipeline passes = spirvPipeline(profile, facts);
    erase_if(passes, [](const NamedPass &pass) { return !pass.isEnabled; });
    return passes;
  };

  // The passes that only a device without Int64 or Float16 needs come last.
  Pipeline vulkanPasses = enabledFor(vulkan);
  for (const NamedPass &pass : enabledFor(modest))
    if (none_of(vulkanPasses, [&](const NamedPass &known) { return known.name == pass.name; }))
      vulkanPasses.push_back(pass);

  Pipeline importPasses = cudaPipeline();
  append_range(importPasses, mlirPipeline());
  append_range(importPasses, importPipeline(dialectOf(module).value_or(Dialect::Spir)));
  for (NamedPass &pass : importPasses)
    pass.isEnabled = true;

  return use({{"import", importPasses},
              {"cpu", cpuPasses},
              {"vulkan", vulkanPasses},
              {"opencl", enabledFor(opencl)},
              {"amdgcn", amdgpuPipeline(gpuOptions, *gpu, *gpuMachine, /*isKernelIR=*/true)}});
}

MapVector<StringRef, SmallVector<StringRef>> passNames() {
  MapVector<StringRef, SmallVector<StringRef>> names;
  LLVMContext context;
  cantFail(withAllPipelines(Module("", context), {}, [&](ArrayRef<NamedPipeline> pipelines) {
    for (const auto &[pipeline, passes] : pipelines)
      for (const NamedPass &pass : passes)
        if (!is_contained(names[pipeline], pass.name))
          names[pipeline].push_back(pass.name);
    return Error::success();
  }));
  return names;
}

} // namespace lanewise
