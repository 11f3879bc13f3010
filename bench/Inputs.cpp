#include "Inputs.h"

#include "frontend/llvm/Reader.h"
#include "support/Diagnostic.h"
#include "support/Files.h"

#include <llvm/Support/FileSystem.h>

#include <chrono>

using namespace llvm;

namespace lanewise::bench {
namespace {

Expected<std::vector<std::string>> filesOf(StringRef path) {
  if (!sys::fs::is_directory(path))
    return std::vector{path.str()};
  std::vector<std::string> files;
  std::error_code code;
  for (sys::fs::recursive_directory_iterator next(path, code), end; next != end && !code;
       next.increment(code))
    if (next->path().ends_with(".ll") || next->path().ends_with(".bc"))
      files.push_back(next->path());
  if (code || files.empty())
    return errorAt({path.str()}, code ? code.message() : "the folder has no .ll or .bc file");
  sort(files);
  return files;
}

} // namespace

Expected<std::vector<std::unique_ptr<Module>>> readModules(StringRef path, LLVMContext &context) {
  Expected<std::vector<std::string>> files = filesOf(path);
  if (!files)
    return files.takeError();
  std::vector<std::unique_ptr<Module>> modules;
  for (const std::string &file : *files) {
    Expected<std::unique_ptr<MemoryBuffer>> text = readFile(file);
    if (!text)
      return text.takeError();
    TextPositions positions;
    if (Error error = readIR(**text, "", context, positions).moveInto(modules.emplace_back()))
      return error;
  }
  return modules;
}

double millisecondsOf(function_ref<void()> work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  const auto time = std::chrono::steady_clock::now() - start;
  return std::chrono::duration<double, std::milli>(time).count();
}

} // namespace lanewise::bench
