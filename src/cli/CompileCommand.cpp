// lanewise compile
#include "cli/Command.h"
#include "driver/Cpu.h"
#include "support/Files.h"

using namespace llvm;

namespace lanewise {
namespace {

class CompileCommand : public Command {
public:
  void declare(Flags &flags) override {
    flags.source(source);
    flags.choice("--target", target, {"cpu"}, "What to compile for");
    flags.text("--mcpu", cpu.cpu, "The processor, as LLVM names it; by default this machine's");
    flags.size("--local", local, "Compile for this work-group size only");
    flags.lanes("--width", cpu.width, "The work-items in a vector");
    flags.lanes("--subgroup", cpu.subgroupSize, "The work-items in a subgroup");
    flags.toggle("-S", assembly, "Write assembly text");
    flags.toggle("--emit-llvm", emitLLVM, "Write the LLVM IR that goes to the back end, as text");
    flags.text("-o,--output", output, "The file to write; - is standard output");
    flags.require("--target");
    flags.require("-o");
    flags.example("lanewise compile saxpy.cl --target cpu -S -o saxpy.s");
  }

  Expected<ExitStatus> run() override {
    auto program = loadProgram(source, Form::KernelIR, errs());
    if (!program)
      return program.takeError();
    const CpuOutput form = emitLLVM   ? CpuOutput::LLVM
                           : assembly ? CpuOutput::Assembly
                                      : CpuOutput::Object;
    if (Error error = writeFile(output, [&](raw_ostream &out) {
          return compileForCpu(*program->module, cpu,
                               local ? std::optional(local->size) : std::nullopt, form, out);
        }))
      return error;
    return ExitStatus::Fine;
  }

private:
  SourceOptions source;
  std::string target;
  CpuOptions cpu;
  std::optional<SizeFlag> local;
  bool assembly = false;
  bool emitLLVM = false;
  std::string output;
};

} // namespace

std::unique_ptr<Command> makeCompileCommand() { return std::make_unique<CompileCommand>(); }

} // namespace lanewise
