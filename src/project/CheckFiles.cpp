#include "project/CheckFiles.h"

#include "compiler/CheckResults.h"
#include "project/Paths.h"
#include "project/Selection.h"
#include "support/Stack.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/ThreadPool.h>

#include <mutex>

using namespace llvm;

namespace lanewise::project {
namespace {

class CheckRun {
public:
  CheckRun(const CheckOptions &options, Progress progress)
      : options(options), progress(progress), project(options) {}

  Expected<check::Results> run() {
    Selection selection;
    if (Error error = selectFiles().moveInto(selection))
      return error;
    for (const std::string &header : make_first_range(selection.headers))
      unread.insert(canonicalPath(header));
    if (Error error = checkAll(selection.compiled))
      return error;
    if (Error error = checkUnreadHeaders(selection))
      return error;
    for (CheckedUnit &each : checked)
      erase_if(each.results.findings, [&](const check::Finding &finding) {
        const std::string &file = finding.location.file;
        return !named.contains(file) && expectedToOptional(project.isExcluded(file)) == true;
      });
    return combine(checked, errors);
  }

private:
  Error addPath(const std::string &path) {
    if (!sys::fs::is_directory(path)) {
      named.insert(sys::path::remove_leading_dotslash(path).str());
      return Error::success();
    }
    SourceFinder finder(project, excluded);
    if (Error error = finder.addFolder(path))
      return error;
    if (finder.files.empty() && finder.errors.empty())
      errors.push_back({{path}, "the folder has no file to check"});
    append_range(errors, finder.errors);
    wanted.merge(finder.files);
    return Error::success();
  }

  Error addDatabase() {
    Expected<const Database *> database = project.databaseFor("");
    if (!database)
      return database.takeError();
    SourceFinder finder(project, excluded);
    if (Error error = finder.addDatabase(**database))
      return error;
    wanted = std::move(finder.files);
    if (wanted.empty())
      return errorAt({Database::pathIn(options.build)}, "the database has no file to check");
    return Error::success();
  }

  Expected<Selection> selectFiles() {
    for (const std::string &pattern : options.excluded)
      if (Error error =
              GlobPattern::create(StringRef(pattern).rtrim('/')).moveInto(excluded.emplace_back()))
        return usageError("--exclude '" + pattern + "': " + toString(std::move(error)));
    if (Error error = options.paths.empty() ? addDatabase() : Error::success())
      return error;
    for (const std::string &path : options.paths)
      if (Error error = addPath(path))
        return error;
    SourceFinder known(project, excluded);
    for (const std::string &path : named) {
      Expected<bool> mayBeHeader = project.mayBeHeader(path);
      if (!mayBeHeader)
        return mayBeHeader.takeError();
      if (Error error = *mayBeHeader ? known.addProjectOf(path) : Error::success())
        return error;
    }
    return select(project, wanted, named, known.files);
  }

  Error addUnits(const std::string &path) {
    Expected<std::vector<CheckUnit>> units = project.unitsOf(path, errors);
    if (!units)
      return units.takeError();
    for (CheckUnit &unit : *units)
      checked.push_back({std::move(unit)});
    return Error::success();
  }

  Error checkAll(ArrayRef<std::string> paths) {
    size_t done = checked.size();
    for (const std::string &path : paths)
      if (Error error = addUnits(path))
        return error;
    std::mutex mutex;
    const bool hasHeaders = !unread.empty();
    DefaultThreadPool pool(hardware_concurrency(options.jobs));
    for (CheckedUnit &each : drop_begin(checked, done))
      pool.async([&] {
        const auto files = makeIntrusiveRefCnt<UsedFiles>(vfs::getRealFileSystem());
        // The front end's warnings are dropped: the user's own build shows them.
        DiagnosticList warnings;
        runOnLargeStack([&] { each = checkUnit(each.unit, Compiler(warnings, files)); });
        const std::scoped_lock lock(mutex);
        if (hasHeaders && each.isCompiled)
          for (const std::string &path : files->canonicalPaths())
            unread.erase(path);
        progress(++done, checked.size());
      });
    pool.wait();
    return Error::success();
  }

  /// Tries a header on its own if each of its includers fails, or has it under a false `#if`. That
  /// a header does not compile so is an error only if the user named it, and hears of no other.
  Error checkUnreadHeaders(const Selection &selection) {
    std::set<std::string> failed;
    for (const CheckedUnit &each : checked)
      if (!each.isCompiled)
        failed.insert(each.unit.source.path);
    std::vector<std::string> paths;
    std::set<std::string> mayFail;
    for (const auto &[header, includers] : selection.headers)
      if (unread.contains(canonicalPath(header))) {
        paths.push_back(header);
        if (!named.contains(header) ||
            any_of(includers, [&](const std::string &path) { return failed.contains(path); }))
          mayFail.insert(header);
      }
    if (Error error = checkAll(paths))
      return error;
    erase_if(checked, [&](const CheckedUnit &each) {
      return !each.isCompiled && mayFail.contains(each.unit.source.path);
    });
    return Error::success();
  }

  const CheckOptions &options;
  Progress progress;
  Project project;
  std::vector<GlobPattern> excluded;
  /// The files on the command line, and those that its folders or the database hold.
  std::set<std::string> named, wanted;
  /// The canonical paths of the headers that no compiled unit has read so far.
  std::set<std::string> unread;
  std::vector<CheckedUnit> checked;
  std::vector<Diagnostic> errors;
};

} // namespace

Expected<check::Results> checkFiles(const CheckOptions &options, Progress progress) {
  return CheckRun(options, progress).run();
}

} // namespace lanewise::project
