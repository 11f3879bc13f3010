#include "check/Describe.h"

#include "check/Suppression.h"
#include "check/Witnesses.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>

using namespace llvm;
using namespace lanewise::source_model;

namespace lanewise::check {
namespace {

Note noteOnLine(const Sources &sources, SourceLine line, unsigned column, const Twine &text) {
  const File &file = sources.files[line.file];
  const StringRef source = file.textAt(line.line);
  // Some compilers record no columns. The note then points at the line's first word.
  if (column == 0)
    column = source.rtrim().size() - source.trim().size() + 1;
  return {{file.path, std::max(line.line, 1U), column}, text.str(), source.str()};
}

bool isSuppressedAt(const Instruction *instruction, StringRef rule, Sources &sources) {
  for (const DILocation *at = instruction ? instruction->getDebugLoc().get() : nullptr; at;
       at = at->getInlinedAt()) {
    const SourceLine line = sources.sourceLineOf(*at);
    if (isIgnored(sources.files[line.file].lines, line.line, rule))
      return true;
  }
  return false;
}

Note noteAt(const DILocation *at, const Twine &text, RuleContext &context) {
  Sources &sources = context.sources;
  const SourceLine line = at ? sources.sourceLineOf(*at) : sources.sourceLineOf(context.function);
  return noteOnLine(sources, line, at ? at->getColumn() : 0, printable(text.str()));
}

void addCalls(const DILocation *location, Finding &finding, RuleContext &context) {
  for (; location && location->getInlinedAt(); location = location->getInlinedAt()) {
    const StringRef callee = location->getScope()->getSubprogram()->getName();
    finding.notes.push_back(
        noteAt(location->getInlinedAt(), "in '" + callee + "', called here", context));
  }
}

void addCauses(const Violation &violation, Finding &finding, RuleContext &context) {
  const Uniformity &uniformity = context.uniformity(violation.peers);
  Explainer explainer(uniformity, context.map, context.sources);
  const auto *divergence = std::get_if<DivergentBranch>(&violation.cause);
  if (divergence) {
    finding.notes.push_back(
        noteAt(explainer.lineFor(*divergence->branch),
               peersOf(uniformity.branchScope(*divergence->branch->getParent()), context.function) +
                   (divergence->leavesLoop ? " may leave the loop here in different iterations"
                                           : " may go different ways here"),
               context));
    finding.root = finding.notes.back().location;
  }
  for (auto next = divergence ? explainer.explain(*divergence->branch)
                              : explainer.explain(*std::get<const Use *>(violation.cause));
       next;) {
    const ExplanationStep &step = explainer.steps[*next];
    finding.notes.push_back(noteOnLine(context.sources, step.place, step.column, step.text));
    next = step.next;
  }
}

/// The new line has the indentation of the one that it goes before.
void addInsertion(const Violation &violation, SourceLine line, Finding &finding,
                  const Sources &sources) {
  const File &file = sources.files[line.file];
  finding.root = {file.path, line.line, 1};
  if (violation.insertion.empty())
    return;
  finding.fix.begin = finding.fix.end = finding.root;
  finding.fix.replacement =
      file.textAt(line.line).take_while(isSpace).str() + violation.insertion + "\n";
}

} // namespace

bool isSuppressed(const Violation &violation, Sources &sources) {
  const auto *divergence = std::get_if<DivergentBranch>(&violation.cause);
  return any_of(
      std::array{violation.instruction,
                 violation.related.empty() ? nullptr : violation.related.front().first,
                 divergence ? divergence->branch : nullptr},
      [&](const Instruction *each) { return isSuppressedAt(each, violation.rule->name, sources); });
}

Finding describe(const Violation &violation, const RuleLevels &levels, RuleContext &context) {
  const DILocation *location = lineOf(*violation.instruction);
  const bool namesShape = !violation.isCertain && violation.witness;
  const Note main = noteAt(location,
                           (namesShape ? "in " + shapeOf(*violation.witness, context) + ", " : "") +
                               violation.text,
                           context);
  const RuleLevel level = violation.isMild || !violation.isCertain ? levels.ofMild(*violation.rule)
                                                                   : levels.of(*violation.rule);
  Finding finding(main.location, main.text,
                  level == RuleLevel::Error ? Severity::Error : Severity::Warning);
  finding.undecorated = violation.undecorated;
  finding.sourceLine = main.sourceLine;
  finding.rule = violation.rule->name;
  finding.function = printable(demangle(context.function.getName()));
  finding.fix.hint = violation.hint;
  for (const auto &[instruction, text] : violation.related)
    finding.notes.push_back(noteAt(lineOf(*instruction), text, context));
  addCalls(location, finding, context);
  if (!std::holds_alternative<std::monostate>(violation.cause))
    addCauses(violation, finding, context);
  if (violation.witness)
    finding.notes.push_back(noteAt(nullptr, launchOf(*violation.witness, context), context));
  if (violation.root)
    addInsertion(violation, *violation.root, finding, context.sources);
  return finding;
}

} // namespace lanewise::check
