// How a subcommand declares its flags. Only Command.cpp includes CLI11, which is slow to compile.
#pragma once

#include "compiler/Compiler.h"
#include "ir/KernelIR.h"

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
} // namespace CLI

namespace lanewise {

/// `sanitize` and `profile` also pass on the status of their program.
enum class ExitStatus : uint8_t { Fine = 0, Findings = 1, BadInput = 2 };

/// Sizes as `X[,Y,Z]` gives them; those left out are 1.
struct SizeFlag {
  Size3 size = {1, 1, 1};
  unsigned dimensions = 1;
};

/// Binds flags to variables. Names are as CLI11 takes them: `-o,--output`, or `FILE` for a
/// positional one. A long flag may also be written with one dash, as LLVM's tools have it.
class Flags {
public:
  explicit Flags(CLI::App &app) : app(app) {}

  void toggle(const std::string &name, bool &value, const std::string &help);
  void text(const std::string &name, std::string &value, const std::string &help);
  /// May be given many times, with one value each time.
  void list(const std::string &name, std::vector<std::string> &values, const std::string &help);
  void choice(const std::string &name, std::string &value, const std::vector<std::string> &choices,
              const std::string &help);
  void count(const std::string &name, unsigned &value, const std::string &help);
  /// A power of two up to the largest subgroup size.
  void lanes(const std::string &name, unsigned &value, const std::string &help);
  void size(const std::string &name, std::optional<SizeFlag> &value, const std::string &help);
  /// FILE, `-x`, `-D`, `-U`, `-I`, `-cl-*`, `--spec`, `--stage` and `--entry`.
  void source(SourceOptions &options);
  /// `language` declares the same flags without FILE, and `files` any number of FILEs.
  void language(SourceOptions &options);
  void files(std::vector<std::string> &paths, const std::string &help);
  /// The words after `--`.
  void program(std::vector<std::string> &words);
  /// `--local`, as a size to assume.
  void localSize(std::optional<Size3> &value);

  void require(const std::string &name);
  /// Ends the help with a command line to try.
  void example(const std::string &commandLine);

  /// What `program` was given. The parser never sees these words, so none is taken for a flag.
  std::vector<std::string> *programWords = nullptr;

private:
  void shader(SourceOptions &options);

  CLI::App &app;
};

class Command {
public:
  virtual ~Command() = default;
  virtual void declare(Flags &flags) = 0;
  /// An error is printed, and gives exit status 2.
  virtual llvm::Expected<ExitStatus> run() = 0;

protected:
  TextSink warnings{llvm::errs()};
  Compiler compiler{warnings};
};

struct CommandEntry {
  std::string name;
  std::string summary;
  std::unique_ptr<Command> command;
};

ExitStatus runCommandLine(llvm::ArrayRef<CommandEntry> commands, llvm::ArrayRef<char *> arguments);

} // namespace lanewise
