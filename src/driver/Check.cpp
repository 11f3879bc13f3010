#include "driver/Check.h"

#include "check/Fix.h"
#include "driver/Analyze.h"
#include "frontend/llvm/Import.h"
#include "report/Sources.h"
#include "support/Stack.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/GlobPattern.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/ThreadPool.h>

#include <mutex>

using namespace llvm;

namespace lanewise {
namespace {

void addErrors(Error errors, StringRef path, std::vector<check::Remark> &list) {
  const auto add = [&](const SourceLocation &place, StringRef text) {
    const std::string file = report::printable(place.file.empty() ? path : place.file);
    list.push_back({{file, place.line, place.column}, "", report::printable(text)});
  };
  handleAllErrors(
      std::move(errors), [&](const Diagnostic &error) { add(error.location, error.text); },
      [&](const ErrorInfoBase &error) { add({}, error.message()); });
}

/// Hidden entries are left out, and links to folders, which may form a cycle.
Error addFolder(const std::string &folder, ArrayRef<GlobPattern> excluded,
                std::set<std::string> &files) {
  Error errors = Error::success();
  std::error_code code;
  for (sys::fs::directory_iterator entry(folder, code, /*follow_symlinks=*/false), end;
       !code && entry != end; entry.increment(code)) {
    const std::string &path = entry->path();
    const StringRef name = sys::path::filename(path);
    if (name.starts_with(".") || any_of(excluded, [&](const GlobPattern &pattern) {
          return pattern.match(name) || pattern.match(sys::path::remove_leading_dotslash(path));
        }))
      continue;
    if (sys::fs::get_file_type(path, /*Follow=*/false) == sys::fs::file_type::directory_file)
      errors = joinErrors(std::move(errors), addFolder(path, excluded, files));
    else if (expectedToOptional(languageOf({path, std::nullopt, {}})) &&
             sys::fs::is_regular_file(path))
      files.insert(sys::path::remove_leading_dotslash(path).str());
  }
  if (code)
    return joinErrors(std::move(errors),
                      errorAt({folder}, "cannot read the folder: " + code.message()));
  return errors;
}

Expected<std::set<std::string>> listFiles(const CheckOptions &options,
                                          std::vector<check::Remark> &errors) {
  std::vector<GlobPattern> excluded;
  for (const std::string &pattern : options.excluded) {
    Expected<GlobPattern> parsed = GlobPattern::create(StringRef(pattern).rtrim('/'));
    if (!parsed)
      return usageError("--exclude '" + pattern + "': " + toString(parsed.takeError()));
    excluded.push_back(std::move(*parsed));
  }
  std::set<std::string> files;
  for (const std::string &path : options.paths) {
    std::set<std::string> found;
    if (!sys::fs::is_directory(path))
      found.insert(sys::path::remove_leading_dotslash(path).str());
    else if (Error error = addFolder(path, excluded, found))
      addErrors(std::move(error), path, errors);
    else if (found.empty())
      addErrors(errorAt({path}, "the folder has no file to check"), path, errors);
    files.merge(found);
  }
  return files;
}

/// The kernels in a folder may be of several versions of OpenCL C, and none says which it is.
Expected<Program> loadAnyVersion(SourceOptions source, raw_ostream &warnings) {
  Expected<Program> program = loadProgram(source, Form::AsGiven, warnings);
  const auto namesVersion = [](StringRef flag) { return flag.starts_with("-cl-std="); };
  if (program || any_of(source.flags, namesVersion) ||
      expectedToOptional(languageOf(source)) != Language::OpenCL || source.path == "-")
    return program;
  source.flags.emplace_back("-cl-std=CL2.0");
  std::optional<Program> newer = expectedToOptional(loadProgram(source, Form::AsGiven, warnings));
  if (!newer)
    return program;
  consumeError(program.takeError());
  return std::move(*newer);
}

Expected<Program> loadForChecking(const std::string &path, SourceOptions source) {
  source.path = path;
  // For the names of variables.
  source.flags.emplace_back("-g");
  // A compiler's warnings are for the build to show.
  raw_null_ostream warnings;
  Expected<Program> program = loadAnyVersion(source, warnings);
  if (!program)
    return program.takeError();
  if (program->language == Language::LLVM) {
    if (Error error = provideLines(*program, warnings))
      return error;
    // Unverified, since a call to an unknown function need not stop the rules.
    if (Error error = importKernelIR(*program->module, /*countsOnWaves=*/true))
      return error;
  }
  return program;
}

Expected<std::vector<check::Finding>> checkFile(const std::string &path,
                                                const CheckOptions &options) {
  Expected<Program> program = loadForChecking(path, options.source);
  if (!program)
    return program.takeError();
  return check::checkModule(*program->module, inputOf(*program),
                            /*isCompiled=*/program->language == Language::SPIRV, options.rules);
}

} // namespace

Expected<check::Results> checkFiles(const CheckOptions &options, Progress progress) {
  check::Results results;
  Expected<std::set<std::string>> files = listFiles(options, results.errors);
  if (!files)
    return files.takeError();

  std::vector<check::Results> parts(files->size());
  std::mutex mutex;
  size_t done = 0;
  DefaultThreadPool pool(hardware_concurrency(options.jobs));
  for (auto [path, part] : zip_equal(*files, parts))
    pool.async([&, &path = path, &part = part] {
      runOnLargeStack([&] {
        if (Error error = checkFile(path, options).moveInto(part.findings))
          addErrors(std::move(error), path, part.errors);
      });
      const std::scoped_lock lock(mutex);
      progress(++done, parts.size());
    });
  pool.wait();

  for (check::Results &part : parts) {
    results.files += part.errors.empty();
    append_range(results.findings, part.findings);
    append_range(results.errors, part.errors);
  }
  // Several files may include the same header.
  check::mergeFindings(results.findings);
  return results;
}

Expected<Fixed> fixFile(const CheckOptions &options) {
  if (options.paths.size() != 1 || sys::fs::is_directory(options.paths.front()))
    return usageError("--fix takes one file");
  const std::string &path = options.paths.front();
  Expected<Program> program = loadForChecking(path, options.source);
  if (!program)
    return program.takeError();
  if (program->language != Language::SPIRV)
    return errorAt({path}, "--fix takes a SPIR-V module, and does not edit source code");
  Fixed fixed;
  fixed.rest.files = 1;
  if (Error error = check::checkModule(*program->module, inputOf(*program), /*isCompiled=*/true,
                                       options.rules)
                        .moveInto(fixed.rest.findings))
    return error;
  std::set<check::Undecorated> undecorated;
  std::set<uint32_t> operands;
  erase_if(fixed.rest.findings, [&](const check::Finding &finding) {
    for (const check::Undecorated &each : finding.undecorated) {
      undecorated.insert(each);
      operands.insert(each.operand);
    }
    return !finding.undecorated.empty();
  });
  fixed.operands = operands.size();
  if (Error error = check::addNonUniform(inputOf(*program), undecorated).moveInto(fixed.bytes))
    return error;
  return fixed;
}

} // namespace lanewise
