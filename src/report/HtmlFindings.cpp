#include "report/HtmlFindings.h"

#include "report/Page.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise::report {
namespace {

/// Returns the line of the function's excerpts that the location is on.
std::optional<SourceLine> lineIn(const Report &report, const FunctionReport &function,
                                 const SourceLocation &location) {
  for (const auto &[first, lastLine] : function.excerpts)
    if (report.files[first.file].path == location.file && first.line <= location.line &&
        location.line <= lastLine)
      return SourceLine{first.file, location.line};
  return std::nullopt;
}

std::string headingOf(const Diagnostic &finding) {
  return formatv("<b>{0}</b> {1} <small>{2}</small>", finding.severityName(), escaped(finding.text),
                 escaped(finding.rule));
}

std::string nameOf(const SourceLocation &location) {
  return formatv("{0}:{1}", escaped(location.file), location.line);
}

void writeBox(const Diagnostic &finding, size_t number, raw_ostream &out) {
  out << "<aside class=\"finding " << finding.severityName() << "\" id=\"finding-" << number
      << "\"><p>" << headingOf(finding) << "</p>";
  if (!finding.notes.empty()) {
    out << "<details><summary>Why</summary><ol>";
    for (const Note &note : finding.notes)
      out << "<li>" << escaped(note.text) << " <small>"
          << (note.location.file == finding.location.file
                  ? "line " + std::to_string(note.location.line)
                  : nameOf(note.location))
          << "</small></li>";
    out << "</ol></details>";
  }
  out << "<p><small>Hint:</small> " << escaped(finding.fix.hint) << "</p></aside>\n";
}

} // namespace

const StringRef HtmlFindings::style = R"css(
.error { --hue: var(--red); }
.warning { --hue: var(--amber); }
.findings { margin-top: 14px; padding: 10px 16px; background: var(--card); border: 1px solid var(--rule); border-radius: 10px; }
.findings p { margin-top: 4px; font-size: 13px; }
.findings a { color: var(--blue); }
.finding {
  margin: 4px 16px 6px 51px; padding: 6px 12px; font-size: 13px; scroll-margin-top: 30vh;
  border-left: 3px solid var(--hue); border-radius: 4px;
  background: color-mix(in srgb, var(--hue) 10%, var(--card));
}
.findings b, .finding b { color: var(--hue); }
.findings small, .finding small, .finding summary { color: var(--faint); font-size: 12px; }
.finding summary { cursor: pointer; }
.finding ol { padding-left: 26px; }
@media (max-width: 760px) { .finding { margin-left: 12px; } }
)css";

HtmlFindings::HtmlFindings(const Report &report, ArrayRef<Diagnostic> findings)
    : findings(findings), slots(findings.size()) {
  for (const auto &[number, function] : enumerate(report.functions))
    for (auto [finding, slot] : zip_equal(findings, slots))
      // A helper's line is shown under each kernel that calls it, but may be wrong in only one.
      if (finding.function == function.name || finding.function == demangle(function.name))
        if (const std::optional<SourceLine> line = lineIn(report, function, finding.location))
          slot = {number, *line};
}

void HtmlFindings::writeOverview(raw_ostream &out) const {
  if (findings.empty())
    return;
  out << "<nav class=\"findings\"><h2>" << findings.size()
      << (findings.size() == 1 ? " finding" : " findings") << "</h2>\n";
  for (const auto &[number, finding, slot] : enumerate(findings, slots)) {
    out << "<p class=\"" << finding.severityName() << "\">";
    if (slot)
      out << "<a href=\"#finding-" << number << "\">" << nameOf(finding.location) << "</a> ";
    else
      out << nameOf(finding.location) << ' ';
    out << headingOf(finding) << "</p>\n";
  }
  out << "</nav>\n";
}

std::string HtmlFindings::below(size_t section, SourceLine place) const {
  std::string html;
  raw_string_ostream out(html);
  for (const auto &[number, finding, slot] : enumerate(findings, slots))
    if (slot == Slot(section, place))
      writeBox(finding, number, out);
  return html;
}

} // namespace lanewise::report
