#include "exec/cpu/LoadedKernel.h"

#include "compiler/Bitcode.h"
#include "target/cpu/Machine.h"
#include "target/cpu/ProgramData.h"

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

} // namespace

PreparedCode PreparedCode::of(Module &module, const TargetMachine &machine) {
  return {bitcodeOf(module), cpu::traitsOf(*kernelsOf(module).front(), cpu::nativeWidth(machine))};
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
                           const std::shared_ptr<const DataSegment> &data)
    : whole(signature, std::move(code.traits), std::move(code.bitcode), options, cache, data) {
  if (signature.allowsPartialGroups)
    loadForParts = [=, prepare = std::move(preparePart)]() -> Expected<std::unique_ptr<CpuKernel>> {
      Expected<PreparedCode> part = prepare();
      if (!part)
        return part.takeError();
      return std::make_unique<CpuKernel>(withFacts(signature), std::move(part->traits),
                                         std::move(part->bitcode), options, cache, data);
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
  ReadyLaunch launch;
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

Expected<std::chrono::nanoseconds>
LoadedKernel::run(ReadyLaunch &launch, ArrayRef<LaunchArgument> arguments, const LaunchHost &host) {
  if (launch.code == &whole)
    return whole.run(launch.parts.front().planned, launch.parts.front().range, arguments, host);
  std::chrono::nanoseconds total{};
  for (LaunchHost own = host; auto &[range, planned, facts] : launch.parts) {
    auto time = launch.code->run(planned, range, withFacts(arguments, facts), own);
    if (!time)
      return time;
    total += *time;
    own.startsLate = nullptr;
  }
  return total;
}

} // namespace lanewise
