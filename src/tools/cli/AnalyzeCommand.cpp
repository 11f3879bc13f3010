#include "compiler/Analyze.h"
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
    flags.source(options.source);
    flags.text("--kernel", options.kernel, "Only this kernel; in LLVM IR, any function");
    flags.localSize(options.localSize);
    flags.lanes("--subgroup", subgroup, "The size of a subgroup, if the kernel does not state it");
    flags.text("--mcpu", cpu, "The processor whose SIMD code to explain; by default this one");
    flags.text("--why", why, "Explain LINE, FILE:LINE or %VALUE");
    flags.choice("--format", format, {"text", "json", "llvm", "dot", "html"}, "What to write");
    flags.text("-o", output, "Write to a file, not to standard output");
    flags.example("lanewise analyze examples/blend.cl --why 17");
  }

  Expected<ExitStatus> run() override {
    if (Error error = checkInputsAreSpared(output, options.source.path))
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
    Expected<report::Report> result = analyze(options, *selected, compiler);
    if (!result)
      return result.takeError();
    out.enable_colors(output == "-" && outs().has_colors());
    using Writer = void (*)(const report::Report &, raw_ostream &);
    const auto writer = StringSwitch<Writer>(format)
                            .Case("json", report::writeJson)
                            .Case("dot", report::writeDot)
                            .Case("html", report::writeHtml)
                            .Default(why.empty() ? Writer(report::writeText) : report::writeWhy);
    writer(*result, out);
    return Error::success();
  }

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
