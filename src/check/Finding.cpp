#include "check/Finding.h"

#include "source-model/Sources.h"

#include <llvm/ADT/StringExtras.h>

#include <map>

using namespace llvm;
using lanewise::source_model::printable;

namespace lanewise::check {

Diagnostic notChecked(StringRef kind, StringRef name, const Diagnostic &reason) {
  const auto &[file, line, column] = reason.location;
  Diagnostic error({printable(file), line, column},
                   printable((kind + " '" + name + "' was not checked: " + reason.text).str()));
  error.function = printable(name);
  return error;
}

size_t Results::uncheckedParts() const {
  return count_if(errors, [](const Diagnostic &error) { return !error.function.empty(); });
}

std::string counted(size_t count, StringRef noun) {
  return std::to_string(count) + " " + noun.str() + (count == 1 ? "" : "s");
}

void Results::writeSummary(raw_ostream &out) const {
  out << counted(findings.size(), "finding");
  if (const size_t causes = grouped(findings).size(); causes != findings.size())
    out << " with " << counted(causes, "cause");
  out << "; " << counted(kernels, "kernel");
  if (functions != 0)
    out << " and " << counted(functions, "function");
  out << " checked";
  if (const size_t parts = uncheckedParts(); parts != 0)
    out << ", " << parts << " not checked";
  out << "; " << counted(files, "file") << " checked in full\n";
}

void mergeFindings(std::vector<Finding> &findings) {
  std::map<std::tuple<std::string, unsigned, unsigned, StringRef, std::string>, Finding> merged;
  for (const Finding &finding : findings) {
    const auto &[file, line, column] = finding.location;
    // Without columns, only the text tells two operations on a line apart.
    const std::string text = column == 0 ? finding.text : "";
    Finding &first =
        merged.try_emplace({file, line, column, finding.rule, text}, finding).first->second;
    std::set<Undecorated> undecorated = std::move(first.undecorated);
    undecorated.insert(finding.undecorated.begin(), finding.undecorated.end());
    if (finding.severity > first.severity)
      first = finding;
    first.undecorated = std::move(undecorated);
  }
  findings.clear();
  append_range(findings, make_second_range(merged));
}

std::vector<Finding> grouped(ArrayRef<Finding> findings) {
  std::map<std::tuple<StringRef, Severity, StringRef, unsigned, unsigned>, size_t> leaders;
  std::vector<Finding> groups;
  for (const Finding &finding : findings) {
    const auto &[file, line, column] = finding.root;
    const auto [leader, isNew] =
        leaders.try_emplace({finding.rule, finding.severity, file, line, column}, groups.size());
    if (isNew || line == 0)
      groups.push_back(finding);
    else
      groups[leader->second].notes.push_back(
          {finding.location, "this one has the same cause", finding.sourceLine});
  }
  return groups;
}

std::string fingerprintOf(const Diagnostic &finding) {
  std::string code = finding.sourceLine;
  llvm::erase_if(code, isSpace);
  return code;
}

} // namespace lanewise::check
