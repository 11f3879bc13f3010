// `lanewise sanitize`: runs a program, and reports the races and memory errors of its kernels.
#include "findings/Rules.h"
#include "tools/cli/Watching.h"

using namespace llvm;

namespace lanewise {
namespace {

class SanitizeCommand final : public Command {
public:
  void declare(Flags &flags) override {
    flags.choice("--format", format, {"text", "json", "sarif"}, "What to write");
    flags.text("-o", output, "Write to a file, not to standard error");
    flags.list("--level", settings, "RULE=error, RULE=warning or RULE=off; RULE may be 'all'");
    flags.program(command);
    flags.example("lanewise sanitize -- ./app");
  }

  Expected<ExitStatus> run() override {
    auto levels = check::RuleLevels::parse(settings, findings::sanitizerRules());
    if (!levels)
      return levels.takeError();
    if (Error error = checkCanWriteReport(output, command))
      return error;
    auto watching = Watching::start(probe::Tool::Sanitizer);
    if (!watching)
      return watching.takeError();
    Expected<int> status = (*watching)->run(command);
    if (!status)
      return status.takeError();
    Expected<ExitStatus> verdict = (*watching)->writeFindings(*levels, format, output);
    if (!verdict || *verdict == ExitStatus::Findings || *status == 0)
      return verdict;
    return ExitStatus(*status);
  }

private:
  std::vector<std::string> command, settings;
  std::string format = "text", output;
};

} // namespace

std::unique_ptr<Command> makeSanitizeCommand() { return std::make_unique<SanitizeCommand>(); }

} // namespace lanewise
