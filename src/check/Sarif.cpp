// Findings as OASIS's SARIF 2.1.0, which code hosts show beside the source.
#include "check/Formats.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

using namespace llvm;

namespace lanewise::check {
namespace {

using json::Array;
using json::Object;

std::string uriOf(StringRef path) {
  std::string uri = sys::path::is_absolute(path) ? "file://" : "";
  for (const char byte : sys::path::remove_leading_dotslash(path))
    if (isAlnum(byte) || StringRef("/-._~").contains(byte))
      uri += byte;
    else
      uri += "%" + toHex(StringRef(&byte, 1));
  return uri;
}

/// Brackets would begin a link, and braces a placeholder (sections 3.11.5 and 3.11.6).
Object messageOf(const Twine &text) {
  std::string escaped;
  for (const char byte : text.str()) {
    if (StringRef("[]{}").contains(byte))
      escaped += byte == '[' || byte == ']' ? '\\' : byte;
    escaped += byte;
  }
  return Object{{"text", escaped}};
}

unsigned inCodePoints(unsigned column, StringRef line) {
  return column -
         count_if(line.take_front(column - 1), [](char byte) { return (byte & 0xC0) == 0x80; });
}

Object locationOf(const Note &note) {
  Object physical{{"artifactLocation", Object{{"uri", uriOf(note.location.file)}}}};
  if (note.location.line != 0) {
    Object region{{"startLine", note.location.line}};
    if (note.location.column != 0)
      region["startColumn"] = inCodePoints(note.location.column, note.sourceLine);
    physical["region"] = std::move(region);
    // SARIF's `contextRegion` must be larger than its `region` (section 3.29.5), so a note in
    // column 1 has the line's text in the region itself.
    if (!note.sourceLine.empty())
      physical[note.location.column > 1 ? "contextRegion" : "region"] =
          Object{{"startLine", note.location.line}, {"snippet", Object{{"text", note.sourceLine}}}};
  }
  return Object{{"physicalLocation", std::move(physical)}};
}

/// An edit is within the finding's own line, or else inserts whole lines.
Object fixOf(const Diagnostic &finding) {
  const SuggestedFix &fix = finding.fix;
  Object region{{"startLine", fix.begin.line},
                {"startColumn", inCodePoints(fix.begin.column, finding.sourceLine)},
                {"endLine", fix.end.line},
                {"endColumn", inCodePoints(fix.end.column, finding.sourceLine)}};
  Object replacement{{"deletedRegion", std::move(region)},
                     {"insertedContent", Object{{"text", fix.replacement}}}};
  Object change{{"artifactLocation", Object{{"uri", uriOf(fix.begin.file)}}},
                {"replacements", Array{std::move(replacement)}}};
  return Object{{"description", messageOf(fix.hint)},
                {"artifactChanges", Array{std::move(change)}}};
}

json::Value descriptorOf(const Rule *rule) {
  return Object{{"id", rule->name},
                {"shortDescription", Object{{"text", rule->summary}}},
                {"defaultConfiguration", Object{{"level", wordFor(rule->level)}}}};
}

Object resultOf(const Diagnostic &finding, ArrayRef<const Rule *> rules,
                StringMap<unsigned> &occurrences) {
  Array related;
  for (const auto [index, note] : enumerate(finding.notes)) {
    Object location = locationOf(note);
    location["id"] = index;
    location["message"] = messageOf(note.text);
    related.push_back(std::move(location));
  }
  Object location = locationOf(finding);
  location["logicalLocations"] = Array{Object{{"name", finding.function}, {"kind", "function"}}};
  const std::string hash = utohexstr(xxh3_64bits(fingerprintOf(finding)));
  const unsigned count =
      ++occurrences[(finding.rule + ":" + hash + ":" + finding.location.file).str()];
  Object result{{"ruleId", finding.rule},
                {"ruleIndex", find(rules, ruleNamed(finding.rule, rules)) - rules.begin()},
                {"level", finding.severityName()},
                {"message", messageOf(finding.text + ". Hint: " + finding.fix.hint + ".")},
                {"locations", Array{std::move(location)}},
                {"relatedLocations", std::move(related)},
                {"partialFingerprints", Object{{"sourceLine/v1", hash + ":" + utostr(count)}}}};
  if (finding.fix.begin.line != 0)
    result["fixes"] = Array{fixOf(finding)};
  if (finding.count != 0)
    result["occurrenceCount"] = finding.count;
  return result;
}

json::Value notificationOf(const Diagnostic &error) {
  Object notification{{"level", "error"}, {"message", messageOf(error.text)}};
  if (!error.location.file.empty())
    notification["locations"] = Array{locationOf(error)};
  if (!error.function.empty())
    notification["properties"] = Object{{"unchecked", error.function}};
  return notification;
}

} // namespace

void SarifSink::report(const Diagnostic &diagnostic) {
  if (diagnostic.rule.empty())
    notifications.push_back(notificationOf(diagnostic));
  else
    results.push_back(resultOf(diagnostic, rules, occurrences));
}

json::Value SarifSink::finish(const Counts &counts) {
  Object driver{{"name", "lanewise"},
                {"version", LANEWISE_VERSION},
                {"rules", Array(map_range(rules, descriptorOf))}};
  Object invocation{{"executionSuccessful", notifications.empty()},
                    {"toolExecutionNotifications", std::move(notifications)}};
  Object run{{"tool", Object{{"driver", std::move(driver)}}},
             {"invocations", Array{std::move(invocation)}},
             {"columnKind", "unicodeCodePoints"},
             {"properties", Object{{"files", counts.files},
                                   {"kernels", counts.kernels},
                                   {"functions", counts.functions}}},
             {"results", std::move(results)}};
  return Object{{"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/"
                            "schemas/sarif-schema-2.1.0.json"},
                {"version", "2.1.0"},
                {"runs", Array{std::move(run)}}};
}

} // namespace lanewise::check
