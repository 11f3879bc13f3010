#include "compiler/Analyze.h"
#include "compiler/CheckResults.h"
#include "project/Project.h"
#include "report/Writers.h"
#include "support/Files.h"
#include "tools/cli/Command.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace lanewise {
namespace {

class AnalyzeCommand : public Command {
public:
  void declare(Flags &flags) override {
    flags.source(given.source);
    flags.text("-p", given.build, "Take flags from this folder's compile_commands.json");
    flags.text("--kernel", options.kernel, "Only this kernel; in LLVM IR, any function");
    flags.localSize(given.localSize);
    flags.lanes("--subgroup", subgroup, "The size of a subgroup, if the kernel does not state it");
    flags.text("--mcpu", cpu, "The processor whose SIMD code to explain; by default this one");
    flags.text("--why", why, "Explain LINE, FILE:LINE or %VALUE");
    flags.choice("--format", format, {"text", "json", "llvm", "dot", "html"}, "What to write");
    flags.text("-o", output, "Write to a file, not to standard output");
    flags.example("lanewise analyze examples/blend.cl --why 17");
  }

  Expected<ExitStatus> run() override {
    if (Error error = checkInputsAreSpared(output, given.source.path))
      return error;
    if (Error error = applySettings())
      return error;
    if (subgroup != 0)
      options.subgroupSize = subgroup;
    if (format == "text" || format == "json")
      options.cpu = cpu;
    if (Error error = writeFile(output, [&](raw_ostream &out) { return write(out); }))
      return error;
    return ExitStatus::Fine;
  }

private:
  /// Takes the file's first variant.
  Error applySettings() {
    if (Error error = project::Project(given).firstUnitOf(given.source.path).moveInto(unit))
      return error;
    options.source = unit.source;
    options.localSize = unit.rules.localSize;
    options.prefersStatedSize = !given.localSize;
    return Error::success();
  }

  /// Writes the page, with the findings of `check`. The input may be a pipe, so it is read once.
  Error writePage(const report::Selection &selected, raw_ostream &out) const {
    auto input = readFile(unit.source.path);
    if (!input)
      return input.takeError();
    AnalyzeOptions analyzed = options;
    CheckUnit checked = unit;
    analyzed.source.text = checked.source.text = (*input)->getBuffer();
    checked.source.kernel = options.kernel;
    Expected<report::Report> result = analyze(analyzed, selected, compiler);
    if (!result)
      return result.takeError();
    DiagnosticList repeatedWarnings;
    const check::Results results = combine(checkUnit(checked, Compiler(repeatedWarnings)));
    report::writeHtml(*result, to_vector_of<Diagnostic, 0>(results.findings), out);
    return Error::success();
  }

  Expected<report::Selection> selection() const {
    report::Selection selection;
    selection.explains = !why.empty() || format == "json" || format == "html";
    if (why.empty())
      return selection;
    if (format != "text" && format != "json")
      return usageError("--why goes with the formats text and json, not " + format);
    if (why.size() > 1 && why.front() == '%') {
      selection.value = why.substr(1);
      return selection;
    }
    const size_t colon = why.rfind(':');
    if (colon != std::string::npos)
      selection.file = why.substr(0, colon);
    unsigned line = 0;
    if (!to_integer(why.substr(colon + 1), line, 10) || line == 0)
      return usageError("--why: '" + why + "' is not LINE, FILE:LINE or %VALUE");
    selection.line = line;
    return selection;
  }

  Error write(raw_ostream &out) const {
    Expected<report::Selection> selected = selection();
    if (!selected)
      return selected.takeError();
    if (format == "llvm")
      return printVerdicts(options, out, compiler);
    if (format == "html")
      return writePage(*selected, out);
    Expected<report::Report> result = analyze(options, *selected, compiler);
    if (!result)
      return result.takeError();
    out.enable_colors(output == "-" && outs().has_colors());
    using Writer = void (*)(const report::Report &, raw_ostream &);
    const auto writer = StringSwitch<Writer>(format)
                            .Case("json", report::writeJson)
                            .Case("dot", report::writeDot)
                            .Default(why.empty() ? Writer(report::writeText) : report::writeWhy);
    writer(*result, out);
    return Error::success();
  }

  project::CommonOptions given;
  CheckUnit unit;
  AnalyzeOptions options;
  unsigned subgroup = 0;
  std::string cpu;
  std::string why;
  std::string format = "text";
  std::string output = "-";
};

} // namespace

std::unique_ptr<Command> makeAnalyzeCommand() { return std::make_unique<AnalyzeCommand>(); }

} // namespace lanewise
