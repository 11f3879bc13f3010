// `lanewise run`: launches one kernel on a device, with arguments from the command line.
#include "compiler/Claims.h"
#include "exec/cpu/Load.h"
#include "exec/interp/Interpreter.h"
#include "exec/opencl/OpenCLDevice.h"
#include "exec/vulkan/Load.h"
#include "findings/Rules.h"
#include "instrument/TrapWatcher.h"
#include "support/Limits.h"
#include "tools/cli/Arguments.h"
#include "tools/cli/ArrayFiles.h"
#include "tools/cli/Command.h"
#include "tools/cli/FaultGuard.h"
#include "tools/cli/PassFlags.h"
#include "tools/cli/Results.h"
#include "tools/cli/Watching.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

#include <cstdio>

using namespace llvm;

namespace lanewise {
namespace {

using Milliseconds = std::chrono::duration<double, std::milli>;

/// Every launch starts from the same buffers, so the results are those of a single one.
Expected<std::vector<Milliseconds>> launchRepeatedly(Executable &executable, const NDRange &range,
                                                     ArrayRef<HostArgument> host, unsigned count) {
  std::vector<LaunchArgument> arguments;
  std::vector<std::vector<std::byte>> initial;
  for (const HostArgument &argument : host) {
    arguments.push_back({argument.array.bytes(), argument.localBytes,
                         argument.array.image.value_or(ImageLayout())});
    if (count > 1)
      initial.push_back(argument.array.bytes().vec());
  }
  std::vector<Milliseconds> times;
  while (times.size() < count) {
    for (auto [bytes, argument] : zip(initial, arguments))
      copy(bytes, argument.bytes.begin());
    if (Error error = executable.launch(range, arguments).moveInto(times.emplace_back()))
      return error;
  }
  return times;
}

void printTimes(std::vector<Milliseconds> times) {
  sort(times);
  const Milliseconds median = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
  errs() << formatv("best {0:f4} ms, median {1:f4} ms, worst {2:f4} ms, of {3} {4}\n",
                    times.front().count(), median.count(), times.back().count(), times.size(),
                    times.size() == 1 ? "launch" : "launches");
}

/// A refuted claim is a finding; any other error is bad input.
Expected<ExitStatus> statusAfter(Error error) {
  if (!error)
    return ExitStatus::Fine;
  if (!error.isA<Refutation>())
    return error;
  printErrors(std::move(error), errs());
  return ExitStatus::Findings;
}

ExitStatus reportRaces(ArrayRef<Diagnostic> races, const check::RuleLevels &levels) {
  ExitStatus status = ExitStatus::Fine;
  for (Diagnostic race : races)
    if (const check::RuleLevel level =
            levels.of(*check::ruleNamed(race.rule, findings::sanitizerRules()));
        level != check::RuleLevel::Off) {
      race.severity = level == check::RuleLevel::Error ? Severity::Error : Severity::Warning;
      TextSink(errs()).report(race);
      status = ExitStatus::Findings;
    }
  return status;
}

class RunCommand final : public Command {
public:
  void declare(Flags &flags) override {
    flags.source(source);
    flags.text("--kernel", kernelName, "The kernel, if the file has several");
    flags.size("--global", global, "The number of work-items");
    flags.require("--global");
    flags.size("--local", local, "The size of a work-group; else the device chooses");
    flags.text("--offset", offset, "The first global id: X[,Y,Z]");
    flags.choice("--on", device, {"cpu", "interp", "opencl", "vulkan"},
                 "SIMD code (the default), the reference interpreter, another OpenCL driver, or a "
                 "Vulkan device");
    flags.list("--arg", assignments,
               "NAME=VALUE: 3, 1,2,3,4, @FILE, zeros:N, iota:N, random:N (or WxH), local:BYTES");
    flags.list("--print", prints, "Write a buffer to standard output, one scalar a line");
    flags.list("--out", outs, "NAME=FILE: save a buffer as .npy, .png or raw bytes");
    flags.count("--repeat", repeat, "Launch N times on the same input, and print timings");
    flags.lanes("--subgroup", subgroupSize, "The size of a subgroup (cpu, interp)");
    flags.lanes("--width", cpu.width, "The work-items in a vector (cpu)");
    flags.text("--mcpu", cpu.cpu, "The processor to generate code for (cpu)");
    flags.count("--threads", cpu.threads, "The threads to use; else one for each core (cpu)");
    flags.toggle("--check-uniformity", checkUniformity,
                 "Test the analysis's claims against the real lanes (interp)");
    flags.toggle("--sanitize", sanitizes,
                 "Find races and memory errors, as 'sanitize' does (cpu, interp)");
    flags.list("--level", levelSettings, "With --sanitize: RULE=error, RULE=warning or RULE=off");
    flags.text("--profile", profilePath, "Write a profile to a .html, .json or text file (cpu)");
    flags.text("--device", deviceName, "Part of a platform's or a device's name (opencl, vulkan)");
    flags.choice("--via", via, {"source", "spirv"},
                 "What the driver gets: OpenCL C as it is (its default), or our SPIR-V (opencl)");
    passFlags.declare(flags);
    flags.example("lanewise run saxpy.cl --global 8 --arg a=2 --arg x=iota:8 --arg y=zeros:8 "
                  "--print y");
  }

  Expected<ExitStatus> run() override {
    if (Error error = checkFlagsSuitDevice())
      return error;
    if (Error error = startWatching())
      return error;
    return passFlags.run(device, compiler.passes, [&] { return loadAndLaunch(); });
  }

private:
  Expected<ExitStatus> loadAndLaunch() {
    Expected<NDRange> range = parseRange();
    if (!range)
      return range.takeError();
    source.kernel = kernelName;
    source.forVulkan = device == "vulkan";
    source.spirv = {.localSize = range->local, .descriptorCounts = arrayLengthsOf(assignments)};
    Expected<SourceModule> program = compiler.load(source, Form::KernelIR);
    if (!program)
      return program.takeError();
    Expected<Function *> kernel = findKernel(*program->module, kernelName);
    if (!kernel)
      return kernel.takeError();
    Expected<Signature> signature = signatureOf(**kernel);
    if (!signature)
      return signature.takeError();
    Expected<Size3> localSize = chooseLocalSize(*range, *signature);
    if (!localSize)
      return localSize.takeError();
    auto executable = load(*program, **kernel, *signature, *range, *localSize);
    if (!executable)
      return executable.takeError();
    Error error = launch(**executable, *signature, *range);
    return sanitizes ? reportFindings(std::move(error))
                     : statusAfter(error || !watching ? std::move(error) : writeProfile());
  }

  Error startWatching() {
    if (Error error =
            check::RuleLevels::parse(levelSettings, findings::sanitizerRules()).moveInto(levels))
      return error;
    if (Error error = checkCanWriteReport(profilePath, source.path))
      return error;
    if (device != "cpu" || (!sanitizes && profilePath.empty()))
      return Error::success();
    return Watching::start(sanitizes ? probe::Tool::Sanitizer : probe::Tool::Profiler, subgroupSize,
                           cpu.width)
        .moveInto(watching);
  }

  Error writeProfile() const {
    return watching->writeProfile(source.path, sys::path::extension(profilePath).substr(1).lower(),
                                  profilePath);
  }

  /// `error` is that of the launch, which a finding such as a failed assertion may explain.
  Expected<ExitStatus> reportFindings(Error error) const {
    if (!hasLaunched)
      return error;
    Expected<ExitStatus> status =
        watching ? watching->writeFindings(levels, "text", "") : reportRaces(races, levels);
    if (!error || !status)
      return status ? std::move(status) : joinErrors(std::move(error), status.takeError());
    if (*status != ExitStatus::Findings)
      return statusAfter(std::move(error));
    printErrors(std::move(error), errs());
    return status;
  }

  /// The flags that only tune the CPU cannot change a result, so other devices ignore them.
  Error checkFlagsSuitDevice() const {
    const bool isDriver = device == "opencl" || device == "vulkan";
    if (!deviceName.empty() && !isDriver)
      return usageError("--device needs --on opencl or --on vulkan");
    if (cpu.threads > limits::threads)
      return usageError("--threads is past the limit of " + Twine(limits::threads));
    if (!via.empty() && device != "opencl")
      return usageError("--via needs --on opencl");
    if (checkUniformity && device != "interp")
      return usageError("--check-uniformity needs --on interp");
    if (sanitizes && isDriver)
      return usageError("--sanitize needs --on cpu or --on interp");
    if (!profilePath.empty() && (device != "cpu" || sanitizes))
      return usageError("--profile needs --on cpu, and does not go with --sanitize");
    if (!levelSettings.empty() && !sanitizes)
      return usageError("--level needs --sanitize");
    if (subgroupSize != 0 && isDriver)
      return usageError("--subgroup cannot be set with --on " + device + ": the driver chooses");
    return Error::success();
  }

  Expected<NDRange> parseRange() const {
    NDRange range{global->dimensions, global->size, std::nullopt};
    if (local)
      range.local = local->size;
    if (offset.empty())
      return range;
    SmallVector<StringRef> parts;
    StringRef(offset).split(parts, ',');
    if (parts.size() > range.dimensions)
      return usageError("--offset has more dimensions than --global");
    for (auto [part, start, size] : zip(parts, range.offset, range.global)) {
      if (!to_integer(part.trim(), start, 10))
        return usageError("--offset: '" + offset + "' is not one to three whole numbers");
      if (start > UINT64_MAX - size)
        return usageError("--offset: the global ids do not fit in 64 bits");
    }
    return range;
  }

  Expected<std::unique_ptr<Executable>> load(const SourceModule &program, const Function &kernel,
                                             const Signature &signature, const NDRange &range,
                                             const Size3 &localSize) {
    cpu.subgroupSize = subgroupSize != 0 ? subgroupSize : defaultSubgroupSize;
    cpu.passes = compiler.passes;
    if (device == "interp") {
      const unsigned lanes = requiredSubgroupSize(kernel).value_or(cpu.subgroupSize);
      UniformityClaims claims({.localSize = leavesPartialGroups(range.global, localSize)
                                                ? std::nullopt
                                                : std::optional(localSize),
                               .subgroupSize = lanes});
      return interpret(kernel, {.subgroupSize = lanes,
                                .claims = checkUniformity ? &claims : nullptr,
                                .races = sanitizes ? &races : nullptr});
    }
    if (const Watch &watch = watching ? watching->watch : Watch::ofProcess();
        watch && device == "cpu")
      return loadOnCpu(kernel, cpu, watch);
    const bool isOpenCL = program.language == Language::OpenCL;
    if (via == "source" && !isOpenCL)
      return errorAt({source.path}, "--via source takes only OpenCL C");
    const Instruction *trap = findTrap(kernel);
    if (device == "opencl" && isOpenCL && via != "spirv") {
      // PoCL runs on as if the trap were not there.
      if (trap)
        return errorAt(locationOf(*trap), "OpenCL C has no trap, and a driver may ignore this one; "
                                          "use --via spirv or another device");
      return loadOnOpenCL({program.text->getBuffer(), source.path}, signature,
                          {deviceName, source.flags});
    }
    const auto compile = [&](const Function &function) {
      return device == "cpu"      ? loadOnCpu(function, cpu)
             : device == "vulkan" ? loadOnVulkan(function, deviceName, compiler.passes)
                                  : loadOnOpenCLAsSpirv(function, deviceName, compiler.passes);
    };
    if (!trap)
      return compile(kernel);
    Expected<std::unique_ptr<TrapWatcher>> watcher = TrapWatcher::create(kernel, compile);
    traps = watcher ? watcher->get() : nullptr;
    return watcher;
  }

  Error launch(Executable &executable, const Signature &signature, const NDRange &range) {
    auto requests = parseRequests(signature, prints, outs);
    if (!requests)
      return requests.takeError();
    auto arguments = parseArguments(signature, assignments);
    if (!arguments)
      return arguments.takeError();
    for (const ResultRequest &request : *requests)
      if (Error error = checkEncodable(request.path, (*arguments)[request.position].array, range))
        return error;

    std::optional<FaultGuard> guard;
    hasLaunched = true;
    // The sanitizer catches faults by itself.
    if (device != "interp" && !sanitizes)
      guard.emplace(device == "cpu" ? FaultGuard::JitCode : FaultGuard::AnyCode,
                    [this] { return traps ? traps->errors() : Error::success(); });
    auto times = launchRepeatedly(executable, range, *arguments, std::max(repeat, 1U));
    guard.reset();
    if (!times)
      return times.takeError();
    if (repeat != 0)
      printTimes(*times);
    // What the kernel printed comes before the results.
    std::fflush(stdout);
    return writeResults(*requests, *arguments, range);
  }

  SourceOptions source;
  std::string kernelName;
  std::optional<SizeFlag> global;
  std::optional<SizeFlag> local;
  std::string offset;
  std::string device = "cpu";
  std::vector<std::string> assignments;
  std::vector<std::string> prints;
  std::vector<std::string> outs;
  unsigned repeat = 0;
  bool checkUniformity = false;
  unsigned subgroupSize = 0;
  CpuOptions cpu;
  PassFlags passFlags;
  std::string deviceName;
  std::string via;
  bool sanitizes = false;
  std::vector<std::string> levelSettings;
  check::RuleLevels levels;
  std::string profilePath;
  /// Null unless the CPU runs instrumented code.
  std::unique_ptr<Watching> watching;
  /// What the interpreter has found.
  std::vector<Diagnostic> races;
  bool hasLaunched = false;
  /// The executable, if its kernel has traps.
  const TrapWatcher *traps = nullptr;
};

} // namespace

std::unique_ptr<Command> makeRunCommand() { return std::make_unique<RunCommand>(); }

} // namespace lanewise
