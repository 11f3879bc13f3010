// Findings as JSON. docs/check.md has the schema, from which no released field may be removed.
#include "check/Formats.h"

using namespace llvm;

namespace lanewise::check {
namespace {

constexpr int schemaVersion = 1;

json::Object objectOf(const Note &note) {
  return json::Object{{"file", note.location.file},
                      {"line", note.location.line},
                      {"column", note.location.column},
                      {"source", note.sourceLine},
                      {"text", note.text}};
}

} // namespace

void JsonSink::report(const Diagnostic &diagnostic) {
  json::Object object = objectOf(diagnostic);
  if (diagnostic.rule.empty()) {
    object["unchecked"] = diagnostic.function;
    errors.push_back(std::move(object));
    return;
  }
  object["rule"] = diagnostic.rule;
  object["level"] = diagnostic.severityName();
  object["entryPoint"] = diagnostic.function;
  object["notes"] = json::Array(
      map_range(diagnostic.notes, [](const Note &note) { return json::Value(objectOf(note)); }));
  object["hint"] = diagnostic.fix.hint;
  if (const SuggestedFix &fix = diagnostic.fix; fix.begin.line != 0)
    object["edit"] = json::Object{{"file", fix.begin.file},      {"line", fix.begin.line},
                                  {"column", fix.begin.column},  {"endLine", fix.end.line},
                                  {"endColumn", fix.end.column}, {"replacement", fix.replacement}};
  if (diagnostic.count != 0)
    object["count"] = diagnostic.count;
  findings.push_back(std::move(object));
}

void JsonSink::report(const Finding &finding) {
  report(static_cast<const Diagnostic &>(finding));
  if (const auto &[file, line, column] = finding.root; line != 0)
    (*findings.back().getAsObject())["cause"] =
        json::Object{{"file", file}, {"line", line}, {"column", column}};
}

json::Value JsonSink::finish(const Counts &counts) {
  return json::Object{{"version", schemaVersion},        {"files", counts.files},
                      {"kernels", counts.kernels},       {"functions", counts.functions},
                      {"findings", std::move(findings)}, {"errors", std::move(errors)}};
}

} // namespace lanewise::check
