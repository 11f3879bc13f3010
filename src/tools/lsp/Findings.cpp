#include "tools/lsp/Findings.h"

#include "project/Paths.h"
#include "source-model/Sources.h"
#include "tools/lsp/Actions.h"

#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Path.h>

using namespace llvm;
using lanewise::source_model::printable;

namespace lanewise::lsp {
namespace {

class Presenter {
public:
  Presenter(const std::string &path, bool isHeader, OpenFiles &files)
      : path(path), canonical(project::canonicalPath(path)), isHeader(isHeader), files(files) {}

  void add(const Diagnostic &diagnostic) {
    const std::optional<SourceLocation> own = ownPlaceOf(diagnostic);
    const bool stopsAll = diagnostic.rule.empty() && diagnostic.function.empty();
    if (!own && isHeader && !stopsAll)
      return;
    json::Object shown = describe(diagnostic, own.value_or(includeOf(diagnostic.location.file)));
    json::Array actions = actionsFor(diagnostic, own, files);
    for (json::Value &action : actions)
      (*action.getAsObject())["diagnostics"] = json::Array{json::Object(shown)};
    list.push_back(json::Object{{"diagnostic", std::move(shown)}, {"actions", std::move(actions)}});
  }

  json::Array list;

private:
  bool isOwn(const SourceLocation &place) const {
    return project::canonicalPath(place.file) == canonical;
  }

  /// A finding in a header stands at the document's call that leads there, which the first notes
  /// are about. A header does not take a finding because it holds one of the causes.
  std::optional<SourceLocation> ownPlaceOf(const Diagnostic &diagnostic) const {
    if (isOwn(diagnostic.location))
      return diagnostic.location;
    for (const Note &note : diagnostic.notes)
      if (StringRef(note.text).ends_with("called here") && isOwn(note.location))
        return note.location;
    return std::nullopt;
  }

  /// The line that includes the file, or else the first line.
  SourceLocation includeOf(StringRef file) const {
    const Text &text = files.linesOf(path);
    for (unsigned line = 1; line <= text.lineCount() && !file.empty(); ++line)
      if (text.line(line).ltrim().starts_with("#") &&
          text.line(line).contains(sys::path::filename(file)))
        return {path, line};
    return {path, 1};
  }

  json::Value related(const SourceLocation &place, StringRef message) const {
    const protocol::Range range = files.linesOf(place.file).rangeAt(place.line, place.column);
    return json::Object{
        {"location", json::Object{{"uri", files.uriFor(place.file)}, {"range", range}}},
        {"message", printable(message)}};
  }

  json::Object describe(const Diagnostic &diagnostic, const SourceLocation &place) const {
    using enum protocol::DiagnosticSeverity;
    std::string message = diagnostic.text;
    json::Array notes;
    if (!diagnostic.location.file.empty() && !isOwn(diagnostic.location)) {
      message = formatv("{0}: {1}", diagnostic.location, message);
      notes.push_back(related(diagnostic.location, "it is here"));
    }
    for (const Note &note : diagnostic.notes)
      notes.push_back(related(note.location, note.text));
    message = printable(message);
    if (!diagnostic.fix.hint.empty())
      message += "\nhint: " + printable(diagnostic.fix.hint);
    // A kernel that we cannot check may still be right.
    const bool isUnchecked = diagnostic.rule.empty() && !diagnostic.function.empty();
    json::Object result{
        {"range", files.linesOf(path).rangeAt(place.line, place.column)},
        {"severity", int(diagnostic.severity == Severity::Error && !isUnchecked ? Error : Warning)},
        {"source", "lanewise"},
        {"message", std::move(message)},
        {"relatedInformation", std::move(notes)}};
    if (const StringRef rule = ruleToIgnore(diagnostic); !rule.empty())
      result["code"] = rule;
    return result;
  }

  std::string path, canonical;
  bool isHeader;
  OpenFiles &files;
};

} // namespace

json::Array findingsFor(const std::string &path, bool isHeader, const check::Results &results,
                        OpenFiles &files) {
  Presenter presenter(path, isHeader, files);
  for (const check::Finding &finding : results.findings)
    presenter.add(finding);
  for (const Diagnostic &error : results.errors)
    presenter.add(error);
  return std::move(presenter.list);
}

} // namespace lanewise::lsp
