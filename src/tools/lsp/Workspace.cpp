#include "tools/lsp/Workspace.h"

#include "compiler/Analyze.h"
#include "compiler/CheckResults.h"
#include "project/Paths.h"
#include "project/Selection.h"
#include "tools/lsp/Findings.h"
#include "tools/lsp/Marks.h"

#include <llvm/Support/Path.h>

using namespace llvm;

namespace lanewise::lsp {
namespace {

/// The most variants that are checked for one document, and the most suspects among them that its
/// first answer waits for.
constexpr size_t unitLimit = 64, suspectLimit = 3;

/// Keeps the first unit, and others at even distances, since neighbours differ the least.
void thinOut(std::vector<CheckUnit> &units) {
  if (units.size() <= unitLimit)
    return;
  for (size_t index = 1; index < unitLimit; ++index)
    std::swap(units[index], units[index * units.size() / unitLimit]);
  units.resize(unitLimit);
}

} // namespace

class Workspace::JobRun {
public:
  JobRun(Workspace &workspace, const Job &job, const std::stop_token &cancellation)
      : workspace(workspace), job(job), path(pathOf(job.check)), plan(workspace.planFor(path)),
        cancellation(cancellation) {}

  /// Without `everything`, checks the suspects, and units up to the first that reads the document.
  void checkUnits() {
    for (size_t index = 0; index < plan.units.size() && !cancellation.stop_requested(); ++index)
      if (job.everything || !reader || is_contained(job.suspects, int64_t(index)))
        checkOne(index);
  }

  json::Object findings() {
    std::vector<int64_t> suspects;
    std::set<std::pair<std::string, unsigned>> seen;
    for (const auto &[index, each] : zip_equal(indices, checked)) {
      const size_t before = seen.size();
      for (const Diagnostic &one :
           concat<const Diagnostic>(each.results.errors, each.results.findings))
        seen.emplace(one.location.file, one.location.line);
      if (seen.size() > before && suspects.size() < suspectLimit)
        suspects.push_back(index);
    }
    const check::Results results = combine(checked, plan.errors, *workspace.files);
    return json::Object{{"findings", findingsFor(path, plan.isHeader, results, *workspace.files)},
                        {"suspects", suspects},
                        {"isCompiled", !checked.empty() && checked.front().isCompiled},
                        {"hasMore", checked.size() < plan.units.size()}};
  }

  json::Object uses() {
    used.insert(workspace.project->consulted.begin(), workspace.project->consulted.end());
    return json::Object{{"uses", json::Array(map_range(used, uriOf))}};
  }

  /// Text that cannot be analyzed has no marks, and its findings say why.
  json::Object marks() {
    if (!reader || !checked[*reader].isCompiled)
      return {};
    const CheckUnit &unit = checked[*reader].unit;
    AnalyzeOptions options;
    options.source = unit.source;
    options.localSize = unit.rules.localSize;
    options.prefersStatedSize = true;
    // As for `check`, a missing header or a broken kernel must not hide the rest.
    Coverage ignored;
    options.source.coverage = &ignored;
    std::optional<report::Report> report;
    withCompiler(workspace.files, [&](const Compiler &compiler) {
      report = expectedToOptional(analyze(options, {}, compiler));
    });
    return report ? marksOf(*report, path) : json::Object();
  }

private:
  void withCompiler(IntrusiveRefCntPtr<vfs::FileSystem> files,
                    function_ref<void(const Compiler &)> work) const {
    DiagnosticList warnings;
    Compiler compiler(warnings, std::move(files));
    const std::stop_callback passOn(cancellation, [&] { compiler.cancel(); });
    work(compiler);
  }

  void checkOne(size_t index) {
    CheckUnit unit = plan.units[index];
    unit.source.text = workspace.files->unsavedText(unit.source.path);
    // Only these are compiled after each edit. The others would push them out.
    if (!reader || is_contained(job.suspects, int64_t(index)))
      unit.source.preambles = &workspace.preambles;
    const auto files = makeIntrusiveRefCnt<project::UsedFiles>(workspace.files);
    withCompiler(files,
                 [&](const Compiler &compiler) { checked.push_back(checkUnit(unit, compiler)); });
    indices.push_back(int64_t(index));
    std::set<std::string> read = files->canonicalPaths();
    read.insert(project::canonicalPath(unit.source.path));
    if (!reader && read.contains(project::canonicalPath(path)))
      reader = checked.size() - 1;
    used.merge(read);
  }

  Workspace &workspace;
  const Job &job;
  std::string path;
  const Plan &plan;
  const std::stop_token &cancellation;
  std::vector<CheckedUnit> checked;
  /// The place of each in the plan.
  std::vector<int64_t> indices;
  /// The first of `checked` that has read the document.
  std::optional<size_t> reader;
  std::set<std::string> used;
};

Expected<std::vector<std::string>> Workspace::includersOf(const std::string &path) {
  Expected<bool> mayBeHeader = project->mayBeHeader(path);
  if (!mayBeHeader)
    return mayBeHeader.takeError();
  if (!*mayBeHeader)
    return std::vector<std::string>();
  project::SourceFinder known(*project, {});
  if (Error error = known.addProjectOf(path))
    return error;
  for (const std::string &open : files->openPaths())
    if (expectedToOptional(project->isSource(open)) == true)
      known.files.insert(open);
  Expected<project::Selection> selection = project::select(*project, {}, {path}, known.files);
  if (!selection)
    return selection.takeError();
  // The first gives the quick answer, and `scan.cu` is likely to use most of `scan.cuh`.
  std::vector<std::string> includers = selection->headers[path];
  const auto namesake = find_if(includers, [&](const std::string &each) {
    return sys::path::stem(each) == sys::path::stem(path);
  });
  if (namesake != includers.end())
    std::iter_swap(includers.begin(), namesake);
  return includers;
}

Error Workspace::makePlan(const std::string &path, Plan &plan) {
  bool isExcluded = false, isSource = false;
  std::vector<std::string> mainFiles;
  if (Error error = project->isExcluded(path).moveInto(isExcluded); error || isExcluded)
    return error;
  if (Error error = project->isSource(path).moveInto(isSource))
    return error;
  if (Error error = includersOf(path).moveInto(mainFiles))
    return error;
  plan.isHeader = !mainFiles.empty();
  if (!plan.isHeader && isSource)
    mainFiles.push_back(path);
  for (const std::string &file : mainFiles) {
    Expected<std::vector<CheckUnit>> units = project->unitsOf(file, plan.errors);
    if (!units)
      return units.takeError();
    append_range(plan.units, *units);
  }
  thinOut(plan.units);
  return Error::success();
}

const Workspace::Plan &Workspace::planFor(const std::string &path) {
  const auto [entry, isNew] = plans.try_emplace(path);
  if (isNew) {
    DiagnosticList errors;
    errors.reportErrors(makePlan(path, entry->second));
    append_range(entry->second.errors, errors.diagnostics);
  }
  return entry->second;
}

void Workspace::run(const Job &job, const std::stop_token &cancellation, Channel &server) {
  files->update(job.documents);
  if (job.reread == Job::SettingsAndHeaders)
    preambles.clear();
  if (!project || job.reread != Job::Nothing) {
    plans.clear();
    project = std::make_unique<project::Project>(project::CommonOptions{{}, {}, {}, build}, files);
  }
  // If the user types in any other file, that may be one of the includes.
  preambles.takesIncludes =
      !planFor(pathOf(job.check)).isHeader && none_of(job.documents, [&](const auto &other) {
        return other.second.revision > job.documents.at(job.check).revision;
      });
  JobRun run(*this, job, cancellation);
  run.checkUnits();
  if (cancellation.stop_requested())
    return;
  server.send(run.findings());
  server.send(run.uses());
  if (job.everything)
    return;
  json::Object marks = run.marks();
  if (!cancellation.stop_requested())
    server.send(json::Object{{"marks", std::move(marks)}});
}

} // namespace lanewise::lsp
