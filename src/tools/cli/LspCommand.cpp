#include "tools/cli/Command.h"
#include "tools/lsp/Lsp.h"

using namespace llvm;

namespace lanewise {
namespace {

class LspCommand : public Command {
public:
  void declare(Flags &flags) override {
    flags.text("-p", build, "Take flags from this folder's compile_commands.json");
    flags.toggle("--worker", isWorker,
                 "Be the process that compiles, which the server starts itself");
    flags.example("lanewise lsp -p build");
  }

  Expected<ExitStatus> run() override {
    if (isWorker)
      lsp::runWorker(build);
    // The protocol asks for status 1 if the client leaves without a `shutdown`.
    return lsp::runServer(build) ? ExitStatus::Fine : ExitStatus::Findings;
  }

private:
  std::string build;
  bool isWorker = false;
};

} // namespace

std::unique_ptr<Command> makeLspCommand() { return std::make_unique<LspCommand>(); }

} // namespace lanewise
