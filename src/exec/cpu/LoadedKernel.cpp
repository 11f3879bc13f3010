#include "exec/cpu/LoadedKernel.h"

#include "compiler/Bitcode.h"
#include "instrument/Instrument.h"
#include "target/cpu/Machine.h"
#include "target/cpu/ProgramData.h"
#include "transform/Extract.h"

using namespace llvm;

namespace lanewise {
namespace {

Signature withFacts(Signature signature) {
  signature.parameters.resize(
      signature.parameters.size() + size_t(3) * wholeLaunchFacts,
      {.name = "", .typeName = "", .scalar = {}, .elementBytes = sizeof(uint64_t)});
  return signature;
}

SmallVector<LaunchArgument> withFacts(ArrayRef<LaunchArgument> arguments,
                                      MutableArrayRef<Size3> facts) {
  SmallVector<LaunchArgument> all(arguments);
  for (Size3 &fact : facts)
    for (uint64_t &word : fact)
      all.push_back({{reinterpret_cast<std::byte *>(&word), sizeof word}});
  return all;
}

Signature withChannel(Signature signature, const Watch &watch) {
  if (watch)
    signature.parameters.push_back(
        {.name = "", .kind = Parameter::ConstantBuffer, .typeName = "", .scalar = {}});
  return signature;
}

/// The monitor gives each work-group its own channel in place of this one.
SmallVector<LaunchArgument> withChannel(ArrayRef<LaunchArgument> arguments) {
  SmallVector<LaunchArgument> all(arguments);
  all.emplace_back();
  return all;
}

/// Instrumented code is large, and spends its time in the monitor. So one plain variant will do.
CpuOptions optionsFor(CpuOptions options, const monitor::Monitor *monitor) {
  // Optimizing takes some 10 ms for each access, and grows faster than their number.
  constexpr size_t mostOptimizedAccesses = 120;
  if (monitor) {
    const size_t accesses =
        count_if(monitor->plan.sites, [](const probe::Site &site) { return site.bytes != 0; });
    options.tunes = false;
    options.adjustPlan = [accesses, adjust = options.adjustPlan](cpu::Plan &plan,
                                                                 const auto &...facts) {
      plan.isThorough = false;
      plan.isHasty = accesses > mostOptimizedAccesses;
      if (adjust)
        adjust(plan, facts...);
    };
  }
  return options;
}

} // namespace

Expected<PreparedCode> PreparedCode::of(const Function &kernel, TargetMachine &machine,
                                        probe::Request request, const PassOptions &options,
                                        CpuPreparation wanted) {
  PreparedCode code;
  std::unique_ptr<Module> copy;
  const Function *chosen = &kernel;
  if (request.tool != probe::Tool::None) {
    copy = extractKernel(kernel);
    code.original = bitcodeOf(*copy);
    Expected<InstrumentedKernel> instrumented =
        instrument(*copy->getFunction(kernel.getName()), request);
    if (!instrumented)
      return instrumented.takeError();
    chosen = instrumented->kernel;
    code.probes = std::move(instrumented->plan);
  }
  auto module = prepareForCpu(*chosen, machine, options, wanted);
  if (!module)
    return module.takeError();
  Function &prepared = *kernelsOf(**module).front();
  code.memory = cpu::memoryUseOf(prepared);
  code.bitcode = bitcodeOf(**module);
  code.traits = cpu::traitsOf(prepared, cpu::nativeWidth(machine));
  return code;
}

Expected<std::string> compileProgramData(const Module &program, TargetMachine &machine) {
  std::string object;
  if (const std::unique_ptr<Module> data = cpu::extractProgramData(program)) {
    cpu::retarget(*data, machine);
    raw_string_ostream out(object);
    if (Error error = cpu::emitCode(*data, machine, CodeGenFileType::ObjectFile, out))
      return error;
  }
  return object;
}

LoadedKernel::LoadedKernel(const Signature &signature, PreparedCode code, PartPreparer preparePart,
                           const CpuOptions &options, const Cache &cache,
                           const std::shared_ptr<const DataSegment> &data, const Watch &watch,
                           StringRef source)
    : monitor(watch ? std::make_unique<monitor::Monitor>(
                          watch, std::move(code.probes),
                          monitor::KernelDescription{std::move(code.original), source.str()})
                    : nullptr),
      signature(signature),
      whole(withChannel(signature, watch), std::move(code.traits), std::move(code.bitcode),
            optionsFor(options, monitor.get()), cache, data) {
  if (signature.allowsPartialGroups)
    loadForParts = [=, this,
                    prepare = std::move(preparePart)]() -> Expected<std::unique_ptr<CpuKernel>> {
      Expected<PreparedCode> part = prepare();
      if (!part)
        return part.takeError();
      return std::make_unique<CpuKernel>(withFacts(withChannel(signature, watch)),
                                         std::move(part->traits), std::move(part->bitcode),
                                         optionsFor(options, monitor.get()), cache, data);
    };
}

Expected<CpuKernel *> LoadedKernel::codeForParts(CompileRunner runner) {
  if (const std::scoped_lock lock(mutex); forParts)
    return forParts.get();
  std::unique_ptr<CpuKernel> loaded;
  if (Error error = runner([&] { return loadForParts().moveInto(loaded); }))
    return error;
  const std::scoped_lock lock(mutex);
  if (!forParts)
    forParts = std::move(loaded);
  return forParts.get();
}

Expected<LoadedKernel::ReadyLaunch>
LoadedKernel::plan(const NDRange &range, ArrayRef<LaunchArgument> arguments, CompileRunner runner) {
  return monitor ? planParts(range, withChannel(arguments), runner)
                 : planParts(range, arguments, runner);
}

Expected<std::chrono::nanoseconds> LoadedKernel::run(const ReadyLaunch &launch,
                                                     ArrayRef<LaunchArgument> arguments,
                                                     const LaunchHost &host) {
  if (!monitor)
    return runParts(launch, arguments, host);
  return monitor->launch(
      launch.range, signature, arguments, host.launcher, [&](const Launcher &watched) {
        return runParts(launch, withChannel(arguments), {watched, host.runner, host.startsLate});
      });
}

Expected<LoadedKernel::ReadyLaunch> LoadedKernel::planParts(const NDRange &range,
                                                            ArrayRef<LaunchArgument> arguments,
                                                            CompileRunner runner) {
  ReadyLaunch launch;
  launch.range = range;
  const Size3 &local = *range.local;
  if (!leavesPartialGroups(range.global, local)) {
    launch.code = &whole;
    launch.parts.push_back({range, {}, {}});
    if (Error error = whole.plan(range, arguments, runner).moveInto(launch.parts.back().planned))
      return error;
    return launch;
  }
  if (Error error = codeForParts(runner).moveInto(launch.code))
    return error;
  // Bit d of `corner` chooses the partial groups along dimension d, in place of the whole ones.
  for (const unsigned corner : seq(8U)) {
    ReadyLaunch::Part part{range, {}, {Size3{}, range.global, local}};
    for (const unsigned axis : seq(3U)) {
      const uint64_t rest = range.global[axis] % local[axis];
      part.range.global[axis] -= rest;
      if ((corner >> axis & 1) == 0)
        continue;
      part.facts[unsigned(WholeLaunchFact::FirstGroup)][axis] = range.global[axis] / local[axis];
      part.range.offset[axis] += part.range.global[axis];
      part.range.global[axis] = (*part.range.local)[axis] = rest;
    }
    if (volume(part.range.global) == 0)
      continue;
    if (Error error = launch.code->plan(part.range, withFacts(arguments, part.facts), runner)
                          .moveInto(part.planned))
      return error;
    launch.parts.push_back(part);
  }
  return launch;
}

Expected<std::chrono::nanoseconds> LoadedKernel::runParts(const ReadyLaunch &launch,
                                                          ArrayRef<LaunchArgument> arguments,
                                                          const LaunchHost &host) {
  if (launch.code == &whole)
    return whole.run(launch.parts.front().planned, launch.parts.front().range, arguments, host);
  std::chrono::nanoseconds total{};
  for (LaunchHost own = host; auto [range, planned, facts] : launch.parts) {
    auto time = launch.code->run(planned, range, withFacts(arguments, facts), own);
    if (!time)
      return time;
    total += *time;
    own.startsLate = nullptr;
  }
  return total;
}

} // namespace lanewise
