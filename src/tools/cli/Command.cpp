#include "tools/cli/Command.h"

#include "compiler/ShaderFlags.h"
#include "support/Diagnostic.h"
#include "support/Limits.h"

#include <CLI/CLI.hpp>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

using namespace llvm;

namespace lanewise {
namespace {

/// CLI11 has no flags like `-passes=X` or `-cl-std=X`, so they are given a second dash.
std::string withTwoDashes(const CLI::App &command, StringRef word) {
  const auto has = [&](const Twine &name) { return command.get_option_no_throw(name.str()); };
  if (word.starts_with("-cl-") && has("--cl"))
    return ("--cl=" + word).str();
  if (word.size() > 2 && word[0] == '-' && isAlpha(word[1]) && has("-" + word.split('=').first))
    return ("-" + word).str();
  return word.str();
}

/// An error for the first argument that starts with a dash but is not a flag of the command.
Error unknownFlag(const CLI::App &command) {
  std::vector<std::string> known;
  for (const CLI::Option *option : command.get_options())
    for (const std::string &name : option->get_lnames())
      known.push_back("--" + name);
  for (const std::string &word : command.remaining())
    if (const StringRef flag = StringRef(word).split('=').first;
        flag.starts_with("-") && flag != "--")
      return usageError("'" + flag + "' is not a flag of '" + command.get_name() + "'" +
                        suggestionFor(flag, to_vector_of<StringRef>(known)));
  return Error::success();
}

bool namesOneFile(const CLI::App &command) {
  const CLI::Option *files = command.get_option_no_throw("FILE");
  return files && files->results().size() == 1 && !sys::fs::is_directory(files->results().front());
}

std::string textOf(Error error) {
  DiagnosticList list;
  list.reportErrors(std::move(error));
  return list.diagnostics.front().text;
}

SizeFlag parseSize(const std::string &name, const std::string &word) {
  SmallVector<StringRef> parts;
  StringRef(word).split(parts, ',');
  SizeFlag flag;
  flag.dimensions = parts.size();
  bool valid = parts.size() <= flag.size.size();
  for (auto [part, size] : zip(parts, flag.size))
    valid = valid && to_integer(part.trim(), size, 10) && size != 0;
  if (!valid)
    throw CLI::ValidationError(name, "'" + word + "' is not one to three positive numbers");
  return flag;
}

} // namespace

void Flags::toggle(const std::string &name, bool &value, const std::string &help) {
  app.add_flag(name, value, help);
}

void Flags::text(const std::string &name, std::string &value, const std::string &help) {
  app.add_option(name, value, help);
}

void Flags::list(const std::string &name, std::vector<std::string> &values,
                 const std::string &help) {
  app.add_option_function<std::string>(
         name, [&values](const std::string &value) { values.push_back(value); }, help)
      ->trigger_on_parse();
}

void Flags::choice(const std::string &name, std::string &value,
                   const std::vector<std::string> &choices, const std::string &help) {
  app.add_option(name, value, help)->check(CLI::IsMember(choices));
}

void Flags::count(const std::string &name, unsigned &value, const std::string &help) {
  const auto parse = [name, &value](const std::string &word) {
    if (!to_integer(word, value, 10) || value == 0)
      throw CLI::ValidationError(name, "'" + word + "' is not a positive whole number");
  };
  app.add_option_function<std::string>(name, parse, help)->type_name("N");
}

void Flags::lanes(const std::string &name, unsigned &value, const std::string &help) {
  const auto parse = [name, &value](const std::string &word) {
    if (!to_integer(word, value, 10) || !isPowerOf2_32(value) || value > limits::subgroupSize)
      throw CLI::ValidationError(name, "'" + word + "' is not a power of two up to " +
                                           std::to_string(limits::subgroupSize));
  };
  app.add_option_function<std::string>(name, parse, help)->type_name("N");
}

void Flags::size(const std::string &name, std::optional<SizeFlag> &value, const std::string &help) {
  const auto parse = [name, &value](const std::string &word) { value = parseSize(name, word); };
  app.add_option_function<std::string>(name, parse, help)->type_name("X[,Y,Z]");
}

void Flags::localSize(std::optional<Size3> &value) {
  const auto parse = [&value](const std::string &word) {
    value = parseSize("--local", word).size;
    const auto isTooLarge = [](uint64_t size) { return size > limits::workGroupSize; };
    if (any_of(*value, isTooLarge) || isTooLarge(volume(*value)))
      throw CLI::ValidationError("--local is past the limit of " + utostr(limits::workGroupSize) +
                                 " work-items");
  };
  app.add_option_function<std::string>("--local", parse,
                                       "The size of a work-group, if the kernel does not state it")
      ->type_name("X[,Y,Z]");
}

void Flags::source(SourceOptions &options) {
  app.add_option("FILE", options.path, "The input; - is LLVM IR on standard input")->required();
  language(options);
}

void Flags::files(std::vector<std::string> &paths, const std::string &help) {
  app.add_option("FILE", paths, help);
}

void Flags::program(std::vector<std::string> &words) {
  programWords = &words;
  const auto refuse = [name = app.get_name()](const std::vector<std::string> &given) {
    throw CLI::ValidationError("the program goes after '--', as in: lanewise " + name + " -- " +
                               given.front());
  };
  app.add_option_function<std::vector<std::string>>("PROGRAM", refuse,
                                                    "The program and its arguments, after --");
}

void Flags::language(SourceOptions &options) {
  const auto setLanguage = [&options](const std::string &name) {
    options.language = languageNamed(name);
    if (!options.language)
      throw CLI::ValidationError("-x", "'" + name + "' is not one of " + languageNames());
  };
  app.add_option_function<std::string>("-x", setLanguage, "The language: " + languageNames());

  const auto forward = [&](const std::string &name, const std::string &prefix,
                           const std::string &help) {
    const auto add = [&options, prefix](const std::string &value) {
      options.flags.push_back(prefix + value);
    };
    return app.add_option_function<std::string>(name, add, help)->trigger_on_parse();
  };
  forward("-D", "-D", "Define a macro: NAME or NAME=VALUE");
  forward("-U", "-U", "Undefine a macro");
  forward("-I", "-I", "Look for headers in a folder; clang's -cl-* flags work too");
  forward("--std", "-std=", "CUDA's version of C++, as in -std=c++20; the default is c++17")
      ->check(CLI::IsMember({"c++11", "c++14", "c++17", "c++20", "c++23"}).description(""));
  forward("--arch", "-arch=", "What __CUDA_ARCH__ says, as in -arch=sm_70; the default is sm_80");
  forward("--cl", "", "")->group("");
  shader(options);
}

void Flags::shader(SourceOptions &options) {
  const auto forward = [&](const std::string &name, const std::string &help) {
    // This runs once the whole command line is parsed.
    const auto add = [&app = app, &options, name](const std::vector<std::string> &values) {
      for (const std::string &value : values) {
        options.flags.push_back(name.substr(1) + "=" + value);
        if (Error error = ShaderFlags::parse(options.flags.back()).takeError())
          throw CLI::ValidationError(name, textOf(std::move(error)));
        if (name == "--spec" && namesOneFile(app))
          options.requiredConstants.push_back(value.substr(0, value.find('=')));
      }
    };
    return app.add_option_function<std::vector<std::string>>(name, add, help)
        ->allow_extra_args(false);
  };
  forward("--spec", "Set a specialization constant, by its id or its name")->type_name("ID=VALUE");
  forward("--stage", "The stage of a shader: vert, frag, comp and so on")->type_name("NAME");
  forward("--entry", "The entry point of HLSL or SPIR-V")->type_name("NAME");
}

void Flags::require(const std::string &name) { app.get_option(name)->required(); }

void Flags::example(const std::string &commandLine) { app.footer("Example:\n  " + commandLine); }

ExitStatus runCommandLine(ArrayRef<CommandEntry> commands, ArrayRef<char *> arguments) {
  CLI::App app("Explains, checks, compiles and runs GPU kernels and shaders.", "lanewise");
  app.set_version_flag("--version", "lanewise " LANEWISE_VERSION);
  app.require_subcommand(0, 1);
  Flags(app).example("lanewise analyze saxpy.cl");
  const CommandEntry *chosen = nullptr;
  const CLI::App *chosenFlags = &app;
  std::vector<std::string> *program = nullptr;
  SmallVector<StringRef> names;
  for (const CommandEntry &entry : commands) {
    names.push_back(entry.name);
    CLI::App *subcommand = app.add_subcommand(entry.name, entry.summary);
    Flags flags(*subcommand);
    entry.command->declare(flags);
    if (!arguments.empty() && entry.name == arguments.front()) {
      chosen = &entry;
      chosenFlags = subcommand;
      program = flags.programWords;
    }
  }

  // CLI11 takes the arguments in reverse order.
  std::vector<std::string> words;
  if (const auto *dashes = find(arguments, StringRef("--")); program && dashes != arguments.end()) {
    program->assign(dashes + 1, arguments.end());
    arguments = {arguments.begin(), dashes};
  }
  for (const char *word : reverse(arguments))
    words.push_back(withTwoDashes(*chosenFlags, word));
  const auto run = [&]() -> Expected<ExitStatus> {
    if (!chosen && !arguments.empty() && arguments.front()[0] != '-')
      return usageError("'" + Twine(arguments.front()) + "' is not a command" +
                        suggestionFor(arguments.front(), names));
    try {
      app.parse(words);
    } catch (const CLI::Success &request) {
      app.exit(request);
      return ExitStatus::Fine;
    } catch (const CLI::ParseError &error) {
      if (Error unknown = unknownFlag(*chosenFlags))
        return unknown;
      return usageError(error.what());
    }
    if (!chosen)
      return usageError("a command must come first; 'lanewise --help' lists them");
    if (program && program->empty())
      return usageError("name the program to run after '--'");
    return chosen->command->run();
  };

  Expected<ExitStatus> status = run();
  if (status)
    return *status;
  printErrors(status.takeError(), errs());
  return ExitStatus::BadInput;
}

} // namespace lanewise
