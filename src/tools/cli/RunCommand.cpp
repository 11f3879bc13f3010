// `lanewise run`: launches one kernel on a device, with arguments from the command line.
#include "exec/interp/Claims.h"
#include "findings/Rules.h"
#include "tools/cli/ArrayFiles.h"
#include "tools/cli/Devices.h"
#include "tools/cli/Expectations.h"
#include "tools/cli/FaultGuard.h"
#include "tools/cli/PassFlags.h"
#include "tools/cli/Results.h"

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

void printTimes(StringRef prefix, std::vector<Milliseconds> times) {
  sort(times);
  const Milliseconds median = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
  errs() << prefix
         << formatv("best {0:f4} ms, median {1:f4} ms, worst {2:f4} ms, of {3} {4}\n",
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
    devices.declare(flags);
    flags.list("--arg", assignments,
               "NAME=VALUE: 3, 1,2,3,4, @FILE, zeros:N, iota:N, random:N (or WxH), local:BYTES; "
               "NAME may be a member, as in params.scale");
    flags.list("--expect", expected,
               "NAME=VALUE, as for --arg: a result; a difference gives status 1");
    flags.text("--tolerance", toleranceText,
               "How far results may differ: abs=A, rel=R or ulp=N, or several with commas");
    flags.list("--print", prints, "Write a buffer to standard output, one scalar a line");
    flags.list("--out", outs, "NAME=FILE: save a buffer as .npy, .png or raw bytes");
    flags.count("--repeat", repeat, "Launch N times on the same input, and print timings");
    flags.toggle("--sanitize", sanitizes,
                 "Find races and memory errors, as 'sanitize' does (cpu, interp)");
    flags.list("--level", levelSettings, "With --sanitize: RULE=error, RULE=warning or RULE=off");
    flags.text("--profile", profilePath, "Write a profile to a .html, .json or text file (cpu)");
    passFlags.declare(flags);
    flags.example("lanewise run saxpy.cl --global 8 --arg a=2 --arg x=iota:8 --arg y=zeros:8 "
                  "--print y");
  }

  Expected<ExitStatus> run() override {
    if (Error error = devices.choose())
      return error;
    if (Error error = checkFlags())
      return error;
    if (Error error = toleranceText.empty() ? Error::success()
                                            : Tolerance::parse(toleranceText).moveInto(tolerance))
      return error;
    if (Error error = startWatching())
      return error;
    return passFlags.run(devices.names.front(), compiler.passes, [&] { return launchAndReport(); });
  }

private:
  Expected<ExitStatus> launchAndReport() {
    Error error = launchOnAll();
    Expected<ExitStatus> status =
        sanitizes ? reportFindings(std::move(error))
                  : statusAfter(error || !watching ? std::move(error) : writeProfile());
    if (status && hasFinished && !resultsAreRight())
      return ExitStatus::Findings;
    return status;
  }

  /// The results that are printed and saved are the first device's.
  Error launchOnAll() {
    if (Error error = parseRange().moveInto(range))
      return error;
    source.kernel = kernelName;
    source.spirv = {.localSize = range.local, .descriptorCounts = arrayLengthsOf(assignments)};
    for (const StringRef device : devices.names)
      if (Error error = loadAndLaunch(device))
        return error;
    hasFinished = true;
    // What the kernel printed comes before the results.
    std::fflush(stdout);
    return writeResults(requests, results.front().arguments, range);
  }

  bool resultsAreRight() const {
    bool areRight = true;
    for (const DeviceResults &each : results)
      areRight &= each.meetsExpectations(tolerance);
    for (const DeviceResults &other : drop_begin(results))
      areRight &= results.front().agreesWith(other, tolerance);
    return areRight;
  }

  Error loadAndLaunch(StringRef device) {
    source.forVulkan = device == "vulkan";
    Expected<SourceModule> program = compiler.load(source, Form::KernelIR);
    if (!program)
      return program.takeError();
    Expected<Function *> kernel = findKernel(*program->module, kernelName);
    if (!kernel)
      return kernel.takeError();
    Expected<KernelParameters> parameters = KernelParameters::of(**kernel);
    if (!parameters)
      return parameters.takeError();
    Expected<Size3> localSize = chooseLocalSize(range, parameters->signature);
    if (!localSize)
      return localSize.takeError();
    // A result may depend on the size of the groups, so no device gets to choose its own.
    if (devices.names.size() > 1)
      range.local = *localSize;
    Expected<LoadedKernel> loaded = devices.load(
        device,
        {source, *program, **kernel, parameters->signature, compiler.passes,
         leavesPartialGroups(range.global, *localSize) ? std::nullopt : std::optional(*localSize),
         watching ? watching->watch : Watch::ofProcess(), sanitizes ? &races : nullptr});
    if (!loaded)
      return loaded.takeError();
    DeviceResults &own = results.emplace_back(device.str(), *parameters);
    if (Error error = readArguments(own))
      return error;
    return launch(*loaded, own);
  }

  Error startWatching() {
    if (Error error =
            check::RuleLevels::parse(levelSettings, findings::sanitizerRules()).moveInto(levels))
      return error;
    if (Error error = checkCanWriteReport(profilePath, source.path))
      return error;
    if (devices.names.front() != "cpu" || (!sanitizes && profilePath.empty()))
      return Error::success();
    return Watching::start(sanitizes ? probe::Tool::Sanitizer : probe::Tool::Profiler,
                           devices.subgroupSize, devices.cpu.width)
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

  Error checkFlags() const {
    const bool isAlone = devices.names.size() == 1;
    if (sanitizes && (devices.hasDriver() || !isAlone))
      return usageError("--sanitize needs --on cpu or --on interp");
    if (!profilePath.empty() && (devices.names.front() != "cpu" || !isAlone || sanitizes))
      return usageError("--profile needs --on cpu, and does not go with --sanitize");
    if (!levelSettings.empty() && !sanitizes)
      return usageError("--level needs --sanitize");
    if (!toleranceText.empty() && expected.empty() && isAlone)
      return usageError("--tolerance needs --expect, or several devices for --on");
    return Error::success();
  }

  Expected<NDRange> parseRange() const {
    NDRange parsed{global->dimensions, global->size, std::nullopt};
    if (local)
      parsed.local = local->size;
    if (offset.empty())
      return parsed;
    SmallVector<StringRef> parts;
    StringRef(offset).split(parts, ',');
    if (parts.size() > parsed.dimensions)
      return usageError("--offset has more dimensions than --global");
    for (auto [part, start, size] : zip(parts, parsed.offset, parsed.global)) {
      if (!to_integer(part.trim(), start, 10))
        return usageError("--offset: '" + offset + "' is not one to three whole numbers");
      if (start > UINT64_MAX - size)
        return usageError("--offset: the global ids do not fit in 64 bits");
    }
    return parsed;
  }

  /// Every mistake in the flags shows before the launch, which may be long.
  Error readArguments(DeviceResults &own) {
    if (Error error = parseArguments(own.parameters, assignments).moveInto(own.arguments))
      return error;
    for (const StringRef assignment : expected)
      if (Error error = own.expect(assignment))
        return error;
    if (results.size() > 1)
      return Error::success();
    if (Error error = parseRequests(own.parameters, own.arguments, prints, outs).moveInto(requests))
      return error;
    for (const ResultRequest &request : requests)
      if (Error error = checkEncodable(request.path, own.arguments[request.position].array, range))
        return error;
    return Error::success();
  }

  Error launch(const LoadedKernel &loaded, const DeviceResults &own) {
    std::optional<FaultGuard> guard;
    hasLaunched = true;
    // The sanitizer catches faults by itself.
    if (own.device != "interp" && !sanitizes)
      guard.emplace(own.device == "cpu" ? FaultGuard::JitCode : FaultGuard::AnyCode,
                    [&] { return loaded.traps ? loaded.traps->errors() : Error::success(); });
    auto times = launchRepeatedly(*loaded.executable, range, own.arguments, std::max(repeat, 1U));
    guard.reset();
    if (times && repeat != 0)
      printTimes(devices.names.size() > 1 ? own.device + ": " : "", *times);
    return times.takeError();
  }

  SourceOptions source;
  std::string kernelName;
  std::optional<SizeFlag> global;
  std::optional<SizeFlag> local;
  std::string offset;
  Devices devices;
  std::vector<std::string> assignments;
  std::vector<std::string> expected;
  std::string toleranceText;
  std::vector<std::string> prints;
  std::vector<std::string> outs;
  unsigned repeat = 0;
  PassFlags passFlags;
  bool sanitizes = false;
  std::vector<std::string> levelSettings;
  check::RuleLevels levels;
  std::string profilePath;
  /// Null unless the CPU runs instrumented code.
  std::unique_ptr<Watching> watching;
  /// What the interpreter has found.
  std::vector<Diagnostic> races;
  NDRange range;
  Tolerance tolerance;
  std::vector<ResultRequest> requests;
  /// For each device that has got as far as its arguments.
  std::vector<DeviceResults> results;
  /// Whether any launch has started, and whether all have ended without an error.
  bool hasLaunched = false, hasFinished = false;
};

} // namespace

std::unique_ptr<Command> makeRunCommand() { return std::make_unique<RunCommand>(); }

} // namespace lanewise
