#include "tools/cli/Devices.h"

#include "compiler/Claims.h"
#include "exec/interp/Interpreter.h"
#include "exec/opencl/OpenCLDevice.h"
#include "exec/vulkan/Load.h"
#include "support/Limits.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace lanewise {

void Devices::declare(Flags &flags) {
  flags.text("--on", list,
             "cpu (SIMD code, the default), interp (the reference interpreter), opencl (another "
             "driver) or vulkan; with commas between several, their results are compared");
  flags.lanes("--subgroup", subgroupSize, "The size of a subgroup (cpu, interp)");
  flags.lanes("--width", cpu.width, "The work-items in a vector (cpu)");
  flags.text("--mcpu", cpu.cpu, "The processor to generate code for (cpu)");
  flags.count("--threads", cpu.threads, "The threads to use; else one for each core (cpu)");
  flags.toggle("--check-uniformity", checkUniformity,
               "Test the analysis's claims against the real lanes (interp)");
  flags.text("--device", deviceName, "Part of a platform's or a device's name (opencl, vulkan)");
  flags.choice("--via", via, {"source", "spirv"},
               "What the driver gets: OpenCL C as it is (its default), or our SPIR-V (opencl)");
}

Error Devices::choose() {
  static constexpr StringRef known[] = {"cpu", "interp", "opencl", "vulkan"};
  SmallVector<StringRef> words;
  StringRef(list).split(words, ',');
  for (const StringRef word : words) {
    if (!is_contained(known, word))
      return usageError("--on: '" + word + "' is not cpu, interp, opencl or vulkan");
    if (is_contained(names, word))
      return usageError("--on: '" + word + "' is given twice");
    names.push_back(word);
  }
  return checkFlags();
}

bool Devices::hasDriver() const {
  return is_contained(names, "opencl") || is_contained(names, "vulkan");
}

/// The flags that only tune the CPU cannot change a result, so other devices ignore them.
Error Devices::checkFlags() const {
  if (!deviceName.empty() && !hasDriver())
    return usageError("--device needs --on opencl or --on vulkan");
  if (cpu.threads > limits::threads)
    return usageError("--threads is past the limit of " + Twine(limits::threads));
  if (!via.empty() && !is_contained(names, "opencl"))
    return usageError("--via needs --on opencl");
  if (checkUniformity && !is_contained(names, "interp"))
    return usageError("--check-uniformity needs --on interp");
  // Beside a driver, the flag lets our own devices match its size.
  if (subgroupSize != 0 && !is_contained(names, "cpu") && !is_contained(names, "interp"))
    return usageError("--subgroup cannot be set with --on " + list + ": the driver chooses");
  return Error::success();
}

Expected<std::unique_ptr<Executable>> Devices::loadAsSource(const KernelToLoad &given) const {
  if (given.program.language != Language::OpenCL)
    return errorAt({given.source.path}, "--via source takes only OpenCL C");
  // PoCL runs on as if the trap were not there.
  if (const Instruction *trap = findTrap(given.kernel))
    return errorAt(locationOf(*trap), "OpenCL C has no trap, and a driver may ignore this one; "
                                      "use --via spirv or another device");
  return loadOnOpenCL({given.program.text->getBuffer(), given.source.path}, given.signature,
                      {deviceName, given.source.flags});
}

Expected<LoadedKernel> Devices::load(StringRef device, const KernelToLoad &given) const {
  const auto plain = [](Expected<std::unique_ptr<Executable>> loaded) -> Expected<LoadedKernel> {
    if (!loaded)
      return loaded.takeError();
    return LoadedKernel{std::move(*loaded)};
  };
  CpuOptions options = cpu;
  options.subgroupSize = subgroupSize != 0 ? subgroupSize : defaultSubgroupSize;
  options.passes = given.passes;
  if (device == "interp") {
    const unsigned lanes = requiredSubgroupSize(given.kernel).value_or(options.subgroupSize);
    UniformityClaims claims({.localSize = given.localSize, .subgroupSize = lanes});
    return plain(interpret(given.kernel, {.subgroupSize = lanes,
                                          .claims = checkUniformity ? &claims : nullptr,
                                          .races = given.races}));
  }
  if (device == "cpu" && given.watch)
    return plain(loadOnCpu(given.kernel, options, given.watch));
  if (device == "opencl" &&
      (via.empty() ? given.program.language == Language::OpenCL : via == "source"))
    return plain(loadAsSource(given));
  const auto compile = [&](const Function &function) {
    return device == "cpu"      ? loadOnCpu(function, options)
           : device == "vulkan" ? loadOnVulkan(function, deviceName, given.passes)
                                : loadOnOpenCLAsSpirv(function, deviceName, given.passes);
  };
  if (!findTrap(given.kernel))
    return plain(compile(given.kernel));
  Expected<std::unique_ptr<TrapWatcher>> watcher = TrapWatcher::create(given.kernel, compile);
  if (!watcher)
    return watcher.takeError();
  const TrapWatcher *traps = watcher->get();
  return LoadedKernel{std::move(*watcher), traps};
}

} // namespace lanewise
