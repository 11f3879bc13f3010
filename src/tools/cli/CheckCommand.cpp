#include "check/Baseline.h"
#include "check/Formats.h"
#include "project/CheckFiles.h"
#include "support/Files.h"
#include "tools/cli/Command.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise {
namespace {

using check::counted;

void writeText(const check::Results &results, raw_ostream &out) {
  for (const check::Finding &finding : check::grouped(results.findings))
    TextSink(out).report(finding);
  results.writeSummary(out);
}

template <class Sink>
json::Value asJson(const check::Results &results, ArrayRef<check::Finding> findings) {
  Sink sink;
  for (const check::Finding &finding : findings)
    sink.report(finding);
  for (const Diagnostic &error : results.errors)
    sink.report(error);
  return sink.finish(results);
}

class CheckCommand : public Command {
public:
  void declare(Flags &flags) override {
    flags.files(options.paths, "Files, and folders to search; - is LLVM IR on standard input");
    flags.language(options.source);
    flags.text("-p", options.build, "Take flags from this folder's compile_commands.json");
    flags.choice("--format", format, {"text", "json", "sarif"}, "What to write");
    flags.text("-o", output, "Write to a file, not to standard output");
    flags.list("--level", options.levels,
               "RULE=error, RULE=warning or RULE=off; RULE may be 'all'");
    flags.choice("--fail-on", failOn, {"error", "warning"},
                 "The lowest level of finding that gives exit status 1");
    flags.list("--exclude", options.excluded, "Skip names or paths like this in folders");
    flags.text("--baseline", baselinePath, "Leave out the findings that this file lists");
    flags.text("--write-baseline", newBaselinePath, "List all findings in this file instead");
    flags.toggle("--fix", fixes,
                 "Write the SPIR-V module to -o, with the NonUniform that it lacks");
    flags.localSize(options.localSize);
    flags.count("-j,--jobs", options.jobs, "How many files to check at once");
    flags.example("lanewise check shaders/ --level poison-argument=error");
  }

  Expected<ExitStatus> run() override {
    for (const std::string &path : {fixes ? "" : output, newBaselinePath})
      if (Error error = checkInputsAreSpared(path, options.paths))
        return error;
    if (options.paths.empty() && options.build.empty())
      return usageError("FILE is required, unless -p names a build folder");
    if (Error error = check::RuleLevels::parse(options.levels, check::allRules()).takeError())
      return error;
    if (!baselinePath.empty() && !newBaselinePath.empty())
      return usageError("--baseline and --write-baseline do not go together");
    if (fixes && (output == "-" || !newBaselinePath.empty()))
      return usageError("--fix needs -o FILE, and does not go with --write-baseline");
    check::Baseline baseline;
    if (!baselinePath.empty())
      if (Error error = check::Baseline::read(baselinePath).moveInto(baseline))
        return error;

    Expected<check::Results> results = fixes ? fix() : checkFiles(options, showProgress);
    if (!results)
      return results.takeError();
    for (const Diagnostic &error : results->errors)
      TextSink(errs()).report(error);
    if (!newBaselinePath.empty())
      return writeBaseline(*results);
    baseline.removeKnown(results->findings);
    if (Error error = write(*results))
      return error;
    if (errs().is_displayed() && !(format == "text" && output == "-" && outs().is_displayed()))
      results->writeSummary(errs());
    if (!results->errors.empty())
      return ExitStatus::BadInput;
    const auto fails = [&](const check::Finding &finding) {
      return failOn == "warning" || finding.severity == Severity::Error;
    };
    return any_of(results->findings, fails) ? ExitStatus::Findings : ExitStatus::Fine;
  }

private:
  static void showProgress(size_t done, size_t total) {
    if (errs().is_displayed() && total > 1)
      errs() << "\r\x1b[K" +
                    (done == total ? "" : "checked " + utostr(done) + " of " + utostr(total));
  }

  /// Writes the fixed module to `-o`, and redirects the report to standard output.
  Expected<check::Results> fix() {
    if (options.paths.size() != 1 || sys::fs::is_directory(options.paths.front()))
      return usageError("--fix takes one file");
    Expected<CheckUnit> unit = project::Project(options).firstUnitOf(options.paths.front());
    if (!unit)
      return unit.takeError();
    Expected<Fixed> fixed = fixFile(*unit, compiler);
    if (!fixed)
      return fixed.takeError();
    const std::string path = std::exchange(output, "-");
    if (Error error = writeFile(path, fixed->bytes))
      return error;
    errs() << path << ": added NonUniform to " << counted(fixed->operands, "operand") << '\n';
    return std::move(fixed->rest);
  }

  Expected<ExitStatus> writeBaseline(const check::Results &results) const {
    if (results.errors.size() > results.uncheckedParts())
      return errorAt({newBaselinePath}, "not written, as it would lack the files above");
    if (Error error = check::Baseline::write(newBaselinePath, results.findings))
      return error;
    errs() << newBaselinePath << " lists " << counted(results.findings.size(), "finding") << '\n';
    return results.errors.empty() ? ExitStatus::Fine : ExitStatus::BadInput;
  }

  Error write(const check::Results &results) const {
    // If nothing could be checked, write no file: an empty report would look like a clean result.
    if (results.files == 0 && results.kernels == 0 && results.uncheckedParts() == 0 &&
        output != "-")
      return Error::success();
    return writeFile(output, [&](raw_ostream &out) {
      out.enable_colors(output == "-" && outs().has_colors());
      if (format == "text")
        writeText(results, out);
      else
        out << formatv("{0:2}\n",
                       format == "json"
                           ? asJson<check::JsonSink>(results, results.findings)
                           : asJson<check::SarifSink>(results, check::grouped(results.findings)));
      return Error::success();
    });
  }

  project::CheckOptions options;
  std::string failOn = "warning";
  std::string baselinePath, newBaselinePath;
  bool fixes = false;
  std::string format = "text";
  std::string output = "-";
};

} // namespace

std::unique_ptr<Command> makeCheckCommand() { return std::make_unique<CheckCommand>(); }

} // namespace lanewise
