#include "nvcc-flags/Options.h"

#include "nvcc-flags/Flags.h"
#include "support/Diagnostic.h"
#include "support/Files.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>

using namespace llvm;

namespace lanewise::nvcc {
namespace {

constexpr unsigned deepestOptionFile = 15;

struct Match {
  const Flag *flag = nullptr;
  /// Empty if the word is the flag's name alone.
  std::optional<StringRef> value = std::nullopt;
};

/// A value follows `=`, or directly follows a name of one letter, as in `-O3` and `-lm`.
Match match(StringRef word) {
  const bool isLong = word.starts_with("--");
  const StringRef text = word.drop_front(isLong ? 2 : 1);
  const auto [name, value] = text.split('=');
  for (const Flag &flag : allFlags())
    if (name == (isLong ? flag.longName : flag.shortName))
      return {&flag, name == text ? std::nullopt : std::optional(value)};
  const bool isNumber = text.size() > 1 && isdigit(text[1]);
  for (const Flag &flag : allFlags())
    if (!isLong && flag.takes != Flag::Nothing && flag.shortName == text.take_front() &&
        (isNumber || StringRef("DUILlO").contains(flag.shortName)))
      return {&flag, text.drop_front()};
  return {};
}

/// Splits at commas, but not at `\,` or within double quotes.
Words listItems(StringRef list) {
  Words items(1);
  for (bool isQuoted = false; !list.empty(); list = list.drop_front()) {
    isQuoted ^= list.front() == '"';
    if (list.starts_with("\\,"))
      items.back() += (list = list.drop_front()).front();
    else if (list.front() == ',' && !isQuoted)
      items.emplace_back();
    else
      items.back() += list.front();
  }
  std::erase(items, "");
  return items;
}

/// Whether the folder has the headers of a CUDA toolkit, ours or NVIDIA's.
bool hasToolkitHeaders(const std::string &folder) {
  return sys::fs::exists(folder + "/cuda_runtime.h") &&
         (sys::fs::exists(folder + "/crt/host_config.h") || sys::fs::exists(folder + "/lanewise"));
}

class Parser {
public:
  Parser() = default;
  /// For a recorded command, whose option files are relative to `folder`.
  explicit Parser(StringRef folder) : folder(folder) {
    options.isRecorded = options.forwardsUnknownFlags = true;
  }

  Error parse(ArrayRef<std::string> words) {
    while (!words.empty()) {
      const StringRef word = words.consume_front();
      if (!word.starts_with("-")) {
        if (!word.empty())
          options.inputs.push_back(word.str());
        continue;
      }
      auto [flag, value] = match(word);
      if (!flag) {
        unknown.push_back(word.str());
        continue;
      }
      if (flag->takes == Flag::Nothing && value)
        return usageError("'" + word.split('=').first + "' takes no value");
      if (flag->takes != Flag::Nothing && !value) {
        if (words.empty())
          return usageError("'" + word + "' needs a value");
        value = words.consume_front();
      }
      for (const std::string &item :
           flag->takes == Flag::List ? listItems(*value) : Words{value.value_or("").str()})
        if (Error error = apply(*flag, item))
          return error;
    }
    return Error::success();
  }

  Expected<Options> finish() {
    for (const std::string &word : unknown) {
      if (!options.forwardsUnknownFlags)
        return usageError("'" + word + "' is not a flag of nvcc; for the host's compiler, write " +
                          "'-Xcompiler " + word + "'");
      addHostFlag(options, word);
    }
    return std::move(options);
  }

private:
  Error apply(const Flag &flag, StringRef value) {
    if (flag.shortName == "optf")
      return parseFile(value);
    if (Error error = flag.apply ? flag.apply(options, value) : Error::success())
      return usageError("-" + flag.shortName + ": " + textOf(std::move(error)));
    return Error::success();
  }

  static std::string textOf(Error error) {
    DiagnosticList list;
    list.reportErrors(std::move(error));
    return list.diagnostics.front().text;
  }

  Error parseFile(StringRef path) {
    if (depth == deepestOptionFile)
      return errorAt({path.str()}, "option files nest past the limit of " + Twine(depth));
    SmallString<128> whole(sys::path::is_absolute(path) ? "" : folder);
    sys::path::append(whole, path);
    auto file = readFile(whole);
    if (!file)
      return file.takeError();
    StringRef text = (*file)->getBuffer();
    text.consume_front("\xef\xbb\xbf");
    if (text.contains('\0'))
      return errorAt({path.str()}, "the option file is not text in UTF-8");
    ++depth;
    Error error = parse(shellWords(text));
    --depth;
    return error;
  }

  StringRef folder;
  Options options;
  Words unknown;
  unsigned depth = 0;
};

} // namespace

Expected<Options> parseOptions(ArrayRef<const char *> arguments) {
  const auto wordsIn = [](StringRef variable) {
    return shellWords(sys::Process::GetEnv(variable).value_or(""));
  };
  Parser parser;
  for (const Words &words :
       {wordsIn("NVCC_PREPEND_FLAGS"), Words(arguments.begin(), arguments.end()),
        wordsIn("NVCC_APPEND_FLAGS")})
    if (Error error = parser.parse(words))
      return error;
  return parser.finish();
}

Expected<Options> readRecordedOptions(ArrayRef<std::string> arguments, StringRef folder) {
  Parser parser(folder);
  if (Error error = parser.parse(arguments))
    return error;
  return parser.finish();
}

Words includeFlags(const Options &options) {
  Words flags;
  // Build files name NVIDIA's folder. Our headers must win, but its Thrust and CUB may be wanted.
  for (const auto &[prefix, folders] :
       {std::pair("-I", &options.includeFolders), std::pair("-isystem", &options.systemFolders)})
    for (const std::string &folder : *folders)
      flags.push_back((hasToolkitHeaders(folder) ? "-idirafter" : prefix) + folder);
  return flags;
}

std::string standardFlag(const Options &options) {
  // Our headers need C++11, which also takes nearly all of C++03.
  return "-std=gnu++" + (options.standard == "03" ? "11" : options.standard);
}

void printHelp(raw_ostream &out) {
  out << "Compiles a CUDA program for the CPU.\n"
         "Usage: lanewise-nvcc [FLAG...] FILE... [-o OUT]\n\n"
         "A FILE is .cu, .c, .cc, .cpp, .cxx, .o, .a or .so. nvcc's long names work too, and its\n"
         "flags for a GPU's code are accepted.\n\n";
  for (const Flag &flag : allFlags())
    if (!flag.help.empty())
      out << formatv("  -{0,-22} {1}\n",
                     (flag.shortName + (flag.takes == Flag::Nothing ? "" : " VALUE")).str(),
                     flag.help);
}

} // namespace lanewise::nvcc
