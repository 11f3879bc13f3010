// `lanewise profile`: runs a program, and counts the divergence and the memory traffic of its
// kernels.
#include "tools/cli/Watching.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace lanewise {
namespace {

class ProfileCommand final : public Command {
public:
  void declare(Flags &flags) override {
    flags.choice("--format", format, {"text", "json", "html"}, "What to write");
    flags.text("-o", output, "Write to a file, not to standard error");
    flags.lanes("--subgroup", subgroupSize,
                "The size of a subgroup, unless a kernel has its own; else 32");
    flags.program(command);
    flags.example("lanewise profile --format html -o app.html -- ./app");
  }

  Expected<ExitStatus> run() override {
    if (Error error = checkCanWriteReport(output, command))
      return error;
    auto watching = Watching::start(probe::Tool::Profiler, subgroupSize);
    if (!watching)
      return watching.takeError();
    Expected<int> status = (*watching)->run(command);
    if (!status)
      return status.takeError();
    Error error = (*watching)->writeProfile(join(command, " "), format, output);
    if (error && *status == 0)
      return error;
    printErrors(std::move(error), errs());
    return ExitStatus(*status);
  }

private:
  std::vector<std::string> command;
  std::string format = "text", output;
  unsigned subgroupSize = 0;
};

} // namespace

std::unique_ptr<Command> makeProfileCommand() { return std::make_unique<ProfileCommand>(); }

} // namespace lanewise
