#include "tools/lsp/Marks.h"

#include "project/Paths.h"
#include "report/Report.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;
using namespace lanewise::report;

namespace lanewise::lsp {
namespace {

bool isWorse(const Verdict &one, const Verdict &other) {
  return std::pair(one.variation(), other.shape.scope) >
         std::pair(other.variation(), one.shape.scope);
}

/// The steps of all functions are in one list, where this function's begin at `firstStep`.
json::Value stepNumber(std::optional<unsigned> step, size_t firstStep) {
  return step ? json::Value(firstStep + *step) : nullptr;
}

json::Value describe(unsigned number, const LineReport &line, size_t firstStep) {
  std::string label = StringRef(markOf(line.worst().verdict)).rtrim().str();
  for (const LineFact *fact : notableFacts(line))
    label += ", " + noteOn(*fact);
  json::Array facts;
  for (const LineFact &fact : line.facts)
    facts.push_back(json::Object{{"name", fact.name},
                                 {"sentence", sentenceOn(fact)},
                                 {"why", stepNumber(fact.why, firstStep)}});
  std::swap(facts.front(), facts[line.deciding]);
  return json::Object{{"line", number}, {"label", label}, {"facts", std::move(facts)}};
}

ArrayRef<json::Value> listIn(const json::Object &object, StringRef name) {
  const json::Array *list = object.getArray(name);
  return list ? ArrayRef(list->data(), list->size()) : ArrayRef<json::Value>();
}

StringRef textIn(const json::Value &object, StringRef name) {
  return object.getAsObject()->getString(name).value_or("");
}

/// Is -1 for a null.
int numberIn(const json::Value &object, StringRef name) {
  return int(object.getAsObject()->getInteger(name).value_or(-1));
}

} // namespace

json::Object marksOf(const Report &report, const std::string &path) {
  const SmallVector<bool> isOwn = map_to_vector(report.files, [&](const source_model::File &file) {
    return project::canonicalPath(file.path) == project::canonicalPath(path);
  });
  json::Array steps;
  std::map<unsigned, std::pair<const LineReport *, size_t>> worst;
  for (const FunctionReport &function : report.functions) {
    const size_t firstStep = steps.size();
    for (const auto &[place, line] : function.lines)
      if (isOwn[place.file])
        if (auto &kept = worst[place.line];
            !kept.first || isWorse(line.worst().verdict, kept.first->worst().verdict))
          kept = {&line, firstStep};
    for (const ExplanationStep &step : function.steps) {
      const std::string place = isOwn[step.place.file] ? "line " + std::to_string(step.place.line)
                                                       : report.nameOf(step.place);
      steps.push_back(json::Object{{"text", place + ": " + step.text},
                                   {"next", stepNumber(step.next, firstStep)}});
    }
  }
  json::Array lines;
  for (const auto &[number, kept] : worst)
    lines.push_back(describe(number, *kept.first, kept.second));
  return json::Object{{"lines", std::move(lines)}, {"steps", std::move(steps)}};
}

json::Array hintsIn(const json::Object &marks, const Text &text, protocol::Range range) {
  json::Array hints;
  for (const json::Value &line : listIn(marks, "lines"))
    if (const protocol::Position end = text.endOf(numberIn(line, "line"));
        range.start.line <= end.line && end.line <= range.end.line)
      hints.push_back(json::Object{
          {"position", end}, {"label", textIn(line, "label").str()}, {"paddingLeft", true}});
  return hints;
}

json::Value hoverAt(const json::Object &marks, const Text &text, protocol::Position position) {
  const ArrayRef<json::Value> lines = listIn(marks, "lines"), steps = listIn(marks, "steps");
  const json::Value *line = find_if(
      lines, [&](const json::Value &each) { return numberIn(each, "line") - 1 == position.line; });
  if (line == lines.end())
    return nullptr;
  const ArrayRef<json::Value> facts = listIn(*line->getAsObject(), "facts");
  const StringRef word = text.wordAt(position);
  const json::Value *fact = find_if(facts, [&](const json::Value &each) {
    return !word.empty() && textIn(each, "name") == word;
  });
  if (fact == facts.end())
    fact = facts.begin();
  std::string answer = textIn(*fact, "sentence").str();
  for (int step = numberIn(*fact, "why"); step >= 0; step = numberIn(steps[step], "next"))
    answer += ("\n  " + textIn(steps[step], "text")).str();
  // Not Markdown, which would take a `*` or a `<` of the source for markup.
  return json::Object{{"contents", json::Object{{"kind", "plaintext"}, {"value", answer}}}};
}

} // namespace lanewise::lsp
