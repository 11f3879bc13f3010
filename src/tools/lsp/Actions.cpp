#include "tools/lsp/Actions.h"

#include "source-model/Sources.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace lanewise::lsp {
namespace {

protocol::TextEdit insertion(const Text &text, unsigned line, unsigned column, const Twine &added) {
  return {protocol::Range(text.positionOf(line, column)), added.str()};
}

/// Only the line above and the line itself are searched for a comment. So a list that is above
/// already must take the rule, since a new line below it would cut it off.
protocol::TextEdit ignoreLine(const Text &text, unsigned line, StringRef comment, StringRef rule) {
  constexpr StringLiteral opening = "lanewise: ignore(";
  const StringRef above = text.line(line - 1);
  const unsigned indent = text.line(line).size() - text.line(line).ltrim().size();
  if (above.ltrim().starts_with(comment) && above.contains(opening))
    return insertion(text, line - 1, above.find(opening) + opening.size() + 1, rule + ", ");
  // A new line would end a macro's definition.
  if (above.ends_with("\\"))
    return insertion(text, line, indent + 1, "/* " + opening + rule + ") */ ");
  return insertion(text, line, 1,
                   text.line(line).take_front(indent) + comment + " " + opening + rule + ")" +
                       text.lineBreak());
}

protocol::TextEdit ignoreFile(const Text &text, StringRef comment, StringRef rule) {
  // In GLSL ES, not even a comment may come before `#version`.
  const unsigned line = text.line(1).starts_with("#version") ? 2 : 1;
  return insertion(text, line, 1,
                   comment + " lanewise: ignore-file(" + rule + ")" + text.lineBreak());
}

protocol::TextEdit editOf(const SuggestedFix &fix, const Text &text) {
  return {{text.positionOf(fix.begin.line, fix.begin.column),
           text.positionOf(fix.end.line, fix.end.column)},
          join(split(fix.replacement, '\n'), text.lineBreak())};
}

json::Object actionOf(const Twine &title, const std::string &uri, const protocol::TextEdit &edit) {
  return json::Object{{"title", source_model::printable(title.str())},
                      {"kind", "quickfix"},
                      {"edit", json::Object{{"changes", json::Object{{uri, json::Array{edit}}}}}}};
}

} // namespace

StringRef ruleToIgnore(const Diagnostic &diagnostic) {
  return diagnostic.rule.empty() && !diagnostic.function.empty() ? "unchecked" : diagnostic.rule;
}

json::Array actionsFor(const Diagnostic &diagnostic, const std::optional<SourceLocation> &place,
                       OpenFiles &files) {
  json::Array actions;
  if (const SuggestedFix &fix = diagnostic.fix; fix.begin.line != 0) {
    json::Object action = actionOf("Fix: " + fix.hint, files.uriFor(fix.begin.file),
                                   editOf(fix, files.linesOf(fix.begin.file)));
    action["isPreferred"] = true;
    actions.push_back(std::move(action));
  }
  const StringRef rule = ruleToIgnore(diagnostic);
  if (rule.empty() || !place || place->line == 0)
    return actions;
  const Text &text = files.linesOf(place->file);
  const std::string uri = files.uriFor(place->file);
  const StringRef comment =
      place->file.ends_with(".ll") || place->file.ends_with(".spvasm") ? ";" : "//";
  actions.push_back(actionOf("Ignore " + rule + " on this line", uri,
                             ignoreLine(text, place->line, comment, rule)));
  actions.push_back(
      actionOf("Ignore " + rule + " in this file", uri, ignoreFile(text, comment, rule)));
  return actions;
}

} // namespace lanewise::lsp
