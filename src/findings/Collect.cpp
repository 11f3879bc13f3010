#include "findings/Collect.h"

#include "check/Suppression.h"
#include "findings/Describe.h"
#include "findings/HostCalls.h"
#include "ir/Symbols.h"
#include "source-model/Sources.h"

using namespace llvm;
using namespace lanewise::source_model;

namespace lanewise::findings {
namespace {

class Collector {
public:
  Collector(const check::RuleLevels &levels, Results &results) : levels(levels), results(results) {}

  void add(const ObservedKernel &kernel, const monitor::Record &record) {
    function = kernel.instrumented.kernel;
    const Description description = describe(record, kernel.instrumented);
    std::string name = printable(kernelNameOf(function->getName()));
    // The template arguments of Thrust's kernels fill a screen.
    if (constexpr size_t longestName = 100; name.size() > longestName && name.back() == '>')
      name = name.substr(0, name.find('<')) + "<...>";
    const Note main = noteAt(description.main);
    if (!description.rule) {
      results.errors.push_back(check::notChecked("kernel", name, {main.location, main.text}));
      return;
    }
    const check::Rule &rule = *description.rule;
    if (levels.of(rule) == check::RuleLevel::Off || isSuppressed(description.main, rule) ||
        (description.other && isSuppressed(*description.other, rule)))
      return;
    std::array lines{lineOf(main),
                     description.isAboutPair ? lineOf(noteAt(*description.other)) : Line()};
    if (description.isAboutPair)
      sort(lines);
    // Two lines whose values differ in some byte have a data race, whatever the other bytes are.
    const StringRef family = description.isAboutPair ? check::ruleDataRace.name : rule.name;
    const auto [entry, isNew] = indices.try_emplace({family, lines}, results.findings.size());
    if (isNew)
      results.findings.push_back(findingFor(description, record, name));
    if (check::Finding &known = results.findings[entry->second]; known.rule != rule.name) {
      if (&rule != &check::ruleDataRace)
        return;
      known = findingFor(description, record, name);
    }
    // A launch that never ended has not added its counts.
    const ArrayRef<uint64_t> counters = kernel.journal.counters;
    results.findings[entry->second].count +=
        std::max<uint64_t>(record.counter < counters.size() ? counters[record.counter] : 0, 1);
  }

private:
  using Line = std::pair<std::string, unsigned>;

  static Line lineOf(const Note &note) { return {note.location.file, note.location.line}; }

  Note noteOnLine(SourceLine line, unsigned column, StringRef text) const {
    const File &file = sources.files[line.file];
    const StringRef source = file.textAt(line.line);
    // Some compilers record no columns. The note then points at the line's first word.
    if (column == 0)
      column = source.rtrim().size() - source.trim().size() + 1;
    return {{file.path, line.line, line.line == 0 ? 0 : column}, printable(text), source.str()};
  }

  Note noteAt(const Remark &remark) {
    if (remark.location)
      return noteOnLine(sources.sourceLineOf(*remark.location), remark.location->getColumn(),
                        remark.text);
    if (function->getSubprogram())
      return noteOnLine(sources.sourceLineOf(*function), 0, remark.text);
    return {{printable(function->getParent()->getSourceFileName())}, printable(remark.text)};
  }

  bool isSuppressed(const Remark &remark, const check::Rule &rule) {
    for (const DILocation *at = remark.location; at; at = at->getInlinedAt())
      if (const SourceLine line = sources.sourceLineOf(*at);
          check::isIgnored(sources.files[line.file].lines, line.line, rule.name))
        return true;
    return false;
  }

  void addCalls(const DILocation *at, std::vector<Note> &notes) {
    for (; at && at->getInlinedAt(); at = at->getInlinedAt())
      notes.push_back(
          noteAt({at->getInlinedAt(),
                  "in '" + at->getScope()->getSubprogram()->getName().str() + "', called here"}));
  }

  void addHostCall(StringRef chain, const std::string &what, std::vector<Note> &notes) {
    const std::optional<HostCalls::Caller> caller = hostCalls.callerOf(chain);
    if (!caller)
      return;
    const auto &[file, line, column] = caller->location;
    const std::string in = caller->function.empty() ? "" : " in '" + caller->function + "'";
    if (line == 0)
      notes.push_back({{printable(file)},
                       printable(what + (in.empty() ? " in this file" : in) +
                                 "; build it with -g to see the line")});
    else
      notes.push_back(
          noteOnLine(sources.sourceLineOf(DIFile::get(function->getContext(), file, ""), line),
                     column, what + " here" + in));
  }

  check::Finding findingFor(const Description &description, const monitor::Record &record,
                            const std::string &kernel) {
    const Note main = noteAt(description.main);
    check::Finding finding(main.location, main.text,
                           levels.of(*description.rule) == check::RuleLevel::Error
                               ? Severity::Error
                               : Severity::Warning);
    finding.sourceLine = main.sourceLine;
    finding.rule = description.rule->name;
    finding.function = kernel;
    finding.fix.hint = description.hint;
    addCalls(description.main.location, finding.notes);
    if (description.other) {
      finding.notes.push_back(noteAt(*description.other));
      addCalls(description.other->location, finding.notes);
    }
    if (description.isAboutObject) {
      addHostCall(record.allocatedAt, "the memory comes from " + record.origin + ", called",
                  finding.notes);
      addHostCall(record.freedAt, "it was freed", finding.notes);
    }
    return finding;
  }

  const check::RuleLevels &levels;
  Results &results;
  Sources sources{{}};
  HostCalls hostCalls;
  const Function *function = nullptr;
  std::map<std::pair<StringRef, std::array<Line, 2>>, size_t> indices;
};

} // namespace

Expected<Results> collect(ArrayRef<monitor::JournalContents> journals, probe::Request request,
                          const check::RuleLevels &levels) {
  Results results;
  KernelReader reader(request);
  Collector collector(levels, results);
  DenseSet<StringRef> kernels;
  for (const monitor::JournalContents &journal : journals) {
    results.kernels += kernels.insert(journal.bitcode).second;
    results.launches += journal.counters[monitor::Launches];
    results.shadowBytes = std::max(results.shadowBytes, journal.counters[monitor::ShadowBytes]);
    if (journal.records.empty())
      continue;
    Expected<ObservedKernel> kernel = reader.read(journal);
    if (!kernel)
      return kernel.takeError();
    for (const monitor::Record &record : journal.records)
      collector.add(*kernel, record);
  }
  return results;
}

} // namespace lanewise::findings
