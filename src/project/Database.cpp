#include "project/Database.h"

#include "frontend/cuda/Arguments.h"
#include "nvcc-flags/Options.h"
#include "project/Paths.h"
#include "support/Files.h"

#include <clang/Options/Options.h>
#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Path.h>

using namespace llvm;
using clang::tooling::CompileCommand;

namespace lanewise::project {
namespace {

/// What matters to us in a command. nvcc's structure serves for any compiler.
struct CompilerCall {
  nvcc::Options options;
  std::optional<Language> language;
  std::vector<std::string> openCLFlags = {};
};

void addClangFlag(const opt::Arg &flag, CompilerCall &call) {
  using namespace clang::options;
  nvcc::Options &options = call.options;
  const StringRef value = flag.getNumValues() != 0 ? flag.getValue() : "";
  const auto is = [&](auto... names) { return (flag.getOption().matches(names) || ...); };
  if (is(OPT_D, OPT_U, OPT_include))
    options.preprocessorFlags.push_back((flag.getOption().getPrefixedName() + value).str());
  else if (is(OPT_I, OPT_iquote))
    options.includeFolders.push_back(value.str());
  else if (is(OPT_isystem, OPT_idirafter))
    options.systemFolders.push_back(value.str());
  else if (is(OPT_x))
    call.language = value == "cuda" || value == "cl" ? languageNamed(value) : std::nullopt;
  else if (is(OPT_std_EQ) && value.contains("++"))
    options.standard = value.split("++").second;
  else if (is(OPT_cl_std_EQ, OPT_std_EQ) && value.starts_with_insensitive("cl"))
    call.openCLFlags.push_back("-cl-std=" + (value.size() == 2 ? "CL1.0" : value.upper()));
  else if (is(OPT_cl_fast_relaxed_math, OPT_cl_single_precision_constant))
    call.openCLFlags.push_back(flag.getSpelling().str());
  else if (is(OPT_offload_arch_EQ))
    for (const char *list : flag.getValues())
      for (const StringRef name : split(list, ','))
        // Any other name is an AMD processor's.
        if (const auto number = expectedToOptional(cudaArchitectureNamed(name)))
          options.architectures.insert(*number);
}

Expected<CompilerCall> readCall(const CompileCommand &command) {
  CompilerCall call{{}, languageOfFile(command.Filename)};
  // A launcher such as ccache may stand before the compiler.
  const ArrayRef<std::string> words = command.CommandLine;
  const auto programs = words.take_until([](StringRef word) { return word.starts_with("-"); });
  const auto *compiler =
      find_if(programs, [](StringRef word) { return sys::path::stem(word).ends_with("nvcc"); });
  if (compiler != programs.end()) {
    if (Error error = nvcc::readRecordedOptions({compiler + 1, words.end()}, command.Directory)
                          .moveInto(call.options))
      return error;
    if (!call.options.language.empty())
      call.language = call.options.language == "cu" ? std::optional(Language::CUDA) : std::nullopt;
    return call;
  }
  unsigned missingIndex = 0, missingCount = 0;
  const auto pointers = map_to_vector(words, std::mem_fn(&std::string::c_str));
  for (const opt::Arg *flag : clang::getDriverOptTable().ParseArgs(
           pointers, missingIndex, missingCount, opt::Visibility(clang::options::ClangOption)))
    addClangFlag(*flag, call);
  return call;
}

/// Returns flags that mean the same in our working directory as the call's did in `folder`.
std::vector<std::string> flagsOf(CompilerCall call, StringRef folder) {
  nvcc::Options &options = call.options;
  std::vector<std::string> flags;
  for (StringRef flag : options.preprocessorFlags)
    // A file that is not in the folder is looked for like any header.
    if (StringRef name = flag;
        name.consume_front("-include") && sys::fs::exists(absolutePath(name, folder)))
      flags.push_back("-include" + shownPath(name, folder));
    else
      flags.push_back(flag.str());
  for (std::string &each : concat<std::string>(options.includeFolders, options.systemFolders))
    each = shownPath(each, folder);
  if (call.language == Language::CUDA) {
    append_range(flags, nvcc::includeFlags(options));
    if (!options.standard.empty())
      flags.push_back(nvcc::standardFlag(options));
    if (options.isRelocatable)
      append_values(flags, "-fgpu-rdc", "-D__CUDACC_RDC__");
    return flags;
  }
  for (std::string &each : concat<std::string>(options.includeFolders, options.systemFolders))
    flags.push_back("-I" + each);
  append_range(flags, call.openCLFlags);
  return flags;
}

void addCommand(const CompileCommand &command, Database &database) {
  Expected<CompilerCall> call = readCall(command);
  if (call && !call->language)
    return;
  const std::string path = absolutePath(command.Filename, command.Directory);
  Database::Entry &entry = database.entries.try_emplace(canonicalPath(path), path).first->second;
  if (!call) {
    handleAllErrors(call.takeError(), [&](const Diagnostic &error) {
      const std::string &file = error.location.file;
      entry.errors.push_back({{shownPath(path)},
                              "its command in the build database cannot be read: " +
                                  (file.empty() ? "" : file + ": ") + error.text});
    });
    return;
  }
  const Variant common{call->language, flagsOf(*call, command.Directory)};
  if (call->options.architectures.empty())
    entry.variants.push_back(common);
  for (const unsigned number : call->options.architectures)
    entry.variants.emplace_back(common).flags.push_back("-arch=sm_" + utostr(number));
}

} // namespace

std::string Database::pathIn(StringRef folder) {
  return sys::fs::is_regular_file(folder) ? shownPath(folder)
                                          : shownPath("compile_commands.json", folder);
}

Expected<Database> Database::read(const std::string &path) {
  using namespace clang::tooling;
  auto file = readFile(path);
  if (!file)
    return file.takeError();
  StringRef text = (*file)->getBuffer();
  text.consume_front("\xef\xbb\xbf");
  // Clang reads the file as YAML: it would print its own message, and keep what came before a
  // fault.
  if (Error error = json::parse(json::isUTF8(text) ? text.str() : json::fixUTF8(text)).takeError())
    return errorAt({path}, "this is not valid JSON: " + toString(std::move(error)));
  std::string problem;
  std::unique_ptr<CompilationDatabase> commands =
      JSONCompilationDatabase::loadFromBuffer(text, problem, JSONCommandLineSyntax::Gnu);
  if (!commands)
    return errorAt({path}, "this is not a build database: " + problem);
  commands = expandResponseFiles(std::move(commands), vfs::getRealFileSystem());
  Database database;
  for (CompileCommand &command : commands->getAllCompileCommands()) {
    command.Directory = absolutePath(command.Directory, sys::path::parent_path(path));
    addCommand(command, database);
  }
  return database;
}

} // namespace lanewise::project
