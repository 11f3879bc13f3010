// lanewise compile
#include "compiler/Amdgpu.h"
#include "compiler/Cpu.h"
#include "compiler/Dependencies.h"
#include "compiler/Spirv.h"
#include "spirv-format/Tools.h"
#include "support/Files.h"
#include "tools/cli/BackEndGuard.h"
#include "tools/cli/Command.h"
#include "tools/cli/PassFlags.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

using namespace llvm;

namespace lanewise {
namespace {

class CompileCommand : public Command {
public:
  void declare(Flags &flags) override {
    flags.source(source);
    flags.choice("--target", target, {"vulkan", "opencl", "amdgcn", "cpu"}, "What to compile for");
    flags.text("--kernel", source.kernel, "Compile only this kernel");
    flags.text("--mcpu", cpu.cpu,
               "The processor, as LLVM names it; by default this machine's, or gfx900");
    flags.size("--local", local, "Compile for this work-group size only");
    flags.lanes("--width", cpu.width, "The work-items in a vector");
    flags.lanes("--subgroup", subgroupSize, "The work-items in a subgroup");
    flags.choice("--spirv", spirvVersion, {"1.0", "1.1", "1.2", "1.3", "1.4", "1.5", "1.6"},
                 "The version of SPIR-V; by default the oldest that will do");
    flags.list("--without", forbidden, "SPIR-V capabilities to do without, separated by commas");
    flags.text(
        "--bindings", bindings,
        "Where to describe a Vulkan module's arguments; by default the output's name + .json");
    flags.text("--header", header,
               "Where to write the C header for a CPU; by default the output's name + .h");
    flags.text("--MF", dependencyPath,
               "Write the files that were read as a rule for Make; also -MF");
    flags.toggle("--no-uniformity", withoutFacts,
                 "Leave AMDGPU's back end to its own uniformity analysis");
    flags.toggle("-S", assembly, "Write assembly text");
    flags.toggle("--emit-llvm", emitLLVM, "Write the LLVM IR that goes to the back end, as text");
    flags.text("-o,--output", output, "The file to write; - is standard output");
    passFlags.declare(flags);
    flags.require("--target");
    flags.require("-o");
    flags.example("lanewise compile saxpy.cl --target vulkan -o saxpy.spv");
  }

  Expected<ExitStatus> run() override {
    for (const std::string &path : {output, bindings, header, dependencyPath})
      if (Error error = checkInputsAreSpared(path, source.path))
        return error;
    if (Error error = checkFlagsSuitTarget())
      return error;
    if (local)
      source.spirv.localSize = local->size;
    source.forVulkan = target == "vulkan";
    return passFlags.run(target, recordingCompiler.passes, [&]() -> Expected<ExitStatus> {
      if (Error error = target == "amdgcn" ? writeAmdgpu() : isSpirv() ? writeSpirv() : writeCpu())
        return error;
      return ExitStatus::Fine;
    });
  }

private:
  bool isSpirv() const { return target == "vulkan" || target == "opencl"; }

  Error checkFlagsSuitTarget() const {
    const CpuOptions plain;
    const std::tuple<StringRef, bool, bool> uses[] = {
        {"--mcpu", cpu.cpu != plain.cpu, !isSpirv()},
        {"--local", local.has_value(), !isSpirv()},
        {"--width", cpu.width != plain.width, target == "cpu"},
        {"--subgroup", subgroupSize != 0, !isSpirv()},
        {"--no-uniformity", withoutFacts, target == "amdgcn"},
        {"--emit-llvm", emitLLVM, !isSpirv()},
        {"--spirv", !spirvVersion.empty(), isSpirv()},
        {"--without", !forbidden.empty(), isSpirv()},
        {"--bindings", !bindings.empty(), target == "vulkan"},
        {"--header", !header.empty(), target == "cpu"}};
    for (const auto &[flag, given, suits] : uses)
      if (given && !suits)
        return usageError(flag + " does not apply to --target " + target);
    for (const auto &[flag, path] :
         {std::pair("--bindings", bindings), std::pair("--header", header),
          std::pair("-MF", dependencyPath)})
      if (path == output && output != "-")
        return usageError(flag + Twine(" and -o name the same file"));
    return Error::success();
  }

  Expected<spirv::Profile> spirvProfile() const {
    spirv::Profile profile{target == "vulkan" ? spirv::Environment::Vulkan
                                              : spirv::Environment::OpenCL};
    if (!spirvVersion.empty())
      profile.version = spirv::Version{unsigned(spirvVersion.back() - '0')};
    const auto table = spirv::capabilityTable();
    const auto names = map_range(table, [](const spirv::CapabilityInfo &row) { return row.name; });
    for (const std::string &list : forbidden)
      for (const StringRef name : split(list, ',')) {
        const auto *found = find_if(table, [&](const auto &row) { return row.name == name; });
        if (found == table.end())
          return usageError("--without takes " + join(names, ", ") + "; not '" + name + "'");
        profile.forbidden.insert(found->id);
      }
    return profile;
  }

  /// Empty if the output is a stream, which has no name to put a file beside.
  std::string besideOutput(const std::string &chosen, const char *suffix) const {
    return !chosen.empty() || isStream(output) ? chosen : output + suffix;
  }

  /// All files or none. `companion` is left out if it has no path.
  Error write(StringRef contents, OutputFile companion = {}) const {
    SmallVector<OutputFile> files{{output, contents}};
    if (!companion.path.empty())
      files.push_back(companion);
    std::string rule;
    if (!dependencyPath.empty()) {
      if (Error error = dependencies->ruleFor(output, source.path).moveInto(rule))
        return error;
      files.push_back({dependencyPath, rule});
    }
    return writeFiles(files);
  }

  Error writeCpu() {
    cpu.passes = recordingCompiler.passes;
    if (subgroupSize != 0)
      cpu.subgroupSize = subgroupSize;
    Expected<SourceModule> program = recordingCompiler.load(source, Form::KernelIR);
    if (!program)
      return program.takeError();
    const CpuOutput form = emitLLVM   ? CpuOutput::LLVM
                           : assembly ? CpuOutput::Assembly
                                      : CpuOutput::Object;
    const std::string path = besideOutput(header, ".h");
    // The only warning is about the header.
    DiagnosticList ignored;
    Expected<CpuCode> code =
        compileForCpu(*program->module, cpu, local ? std::optional(local->size) : std::nullopt,
                      form, path.empty() ? static_cast<DiagnosticSink &>(ignored) : warnings);
    return code ? write(code->bytes, {path, code->header}) : code.takeError();
  }

  Error writeSpirv() {
    Expected<spirv::Profile> profile = spirvProfile();
    if (!profile)
      return profile.takeError();
    Expected<SourceModule> program = recordingCompiler.load(source, Form::KernelIR);
    if (!program)
      return program.takeError();
    Expected<SpirvModule> compiled =
        compileToSpirv(*program->module, *profile, recordingCompiler.passes);
    if (!compiled)
      return compiled.takeError();
    const std::vector<uint32_t> &words = compiled->words;
    const std::string contents =
        assembly ? spirv::disassemble(words)
                 : std::string(reinterpret_cast<const char *>(words.data()), 4 * words.size());
    const std::string description =
        spirv::describeAsJson(compiled->kernels, compiled->version, compiled->capabilities);
    return write(contents,
                 {profile->isVulkan() ? besideOutput(bindings, ".json") : "", description});
  }

  Error writeAmdgpu() {
    using enum AmdgpuOptions::Output;
    AmdgpuOptions options{.output = emitLLVM   ? LLVM
                                    : assembly ? Assembly
                                               : CodeObject,
                          .passesOnUniformity = !withoutFacts,
                          .passes = recordingCompiler.passes};
    if (!cpu.cpu.empty())
      options.processor = cpu.cpu;
    if (local)
      options.localSize = local->size;
    if (subgroupSize != 0)
      options.subgroupSize = subgroupSize;
    AmdgpuCode code;
    if (Error error = guardBackEnd(source.path, [&]() -> Error {
          Expected<SourceModule> program = loadForAmdgpu(recordingCompiler, source);
          return program ? compileForAmdgpu(*program->module, options).moveInto(code)
                         : program.takeError();
        }))
      return error;
    if (Error error = write(code.bytes))
      return error;
    for (const amdgpu::Resources &each : code.resources)
      errs() << each.summary() << '\n';
    return Error::success();
  }

  SourceOptions source;
  std::string target;
  CpuOptions cpu;
  std::optional<SizeFlag> local;
  /// 0 leaves it to the target.
  unsigned subgroupSize = 0;
  bool withoutFacts = false;
  std::string spirvVersion;
  std::vector<std::string> forbidden;
  std::string bindings, header, dependencyPath;
  IntrusiveRefCntPtr<Dependencies> dependencies = makeIntrusiveRefCnt<Dependencies>();
  /// Notes in `dependencies` each file that it reads.
  Compiler recordingCompiler{warnings, dependencies};
  PassFlags passFlags;
  bool assembly = false;
  bool emitLLVM = false;
  std::string output;
};

} // namespace

std::unique_ptr<Command> makeCompileCommand() { return std::make_unique<CompileCommand>(); }

} // namespace lanewise
