#include "check/QualifierEdit.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace lanewise::check {
namespace {

/// Returns what stands between the bracket at the start of `text` and its partner, or nothing.
StringRef enclosed(StringRef text) {
  unsigned depth = 0;
  for (const auto [index, letter] : enumerate(text)) {
    depth += letter == '[' || letter == '(';
    if ((letter == ']' || letter == ')') && --depth == 0)
      return text.slice(1, index);
  }
  return "";
}

/// glslang gives no columns, so of two subscripts we could not tell which one is meant.
StringRef onlyIndexInto(StringRef array, StringRef line) {
  SmallVector<StringRef> indices;
  for (size_t at = line.find(array); at != StringRef::npos; at = line.find(array, at + 1))
    if (const StringRef rest = line.substr(at + array.size()).ltrim();
        rest.starts_with("[") && (at == 0 || !(isAlnum(line[at - 1]) || line[at - 1] == '_')))
      indices.push_back(enclosed(rest).trim());
  return indices.size() == 1 ? indices.front() : "";
}

} // namespace

void addQualifierEdit(Finding &finding, StringRef shader) {
  const bool adds = finding.rule == ruleMissingNonUniform.name;
  if (adds ? !shader.contains("GL_EXT_nonuniform_qualifier")
           : finding.rule != ruleNeedlessNonUniform.name)
    return;
  // Both rules name the array in quotes.
  const StringRef array = StringRef(finding.text).split('\'').second.split('\'').first;
  const StringRef line = StringRef(finding.sourceLine).split("//").first;
  const StringRef index = array.empty() ? "" : onlyIndexInto(array, line);
  if (index.empty())
    return;
  const unsigned column = index.begin() - line.begin() + 1, end = column + index.size();
  // The line was made printable, which may have changed the length of any other character.
  if (!isASCII(line.take_front(end - 1)))
    return;
  if (StringRef call = index; adds)
    finding.fix.replacement = ("nonuniformEXT(" + index + ")").str();
  else if (call.consume_front("nonuniformEXT(") &&
           enclosed(index.take_back(call.size() + 1)) == call.drop_back())
    finding.fix.replacement = call.drop_back().trim();
  else
    return;
  finding.fix.begin = {finding.location.file, finding.location.line, column};
  finding.fix.end = {finding.location.file, finding.location.line, end};
}

} // namespace lanewise::check
