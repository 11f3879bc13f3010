#include "compiler/CheckResults.h"

#include "check/Suppression.h"
#include "source-model/Sources.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>

#include <map>

using namespace llvm;
using lanewise::source_model::printable;

namespace lanewise {
namespace {

/// Returns a key for the location that does not depend on the path by which its file was included.
std::string identityOf(const SourceLocation &place) {
  SmallString<128> path;
  if (sys::fs::real_path(place.file, path))
    path = place.file;
  return (path + ":" + Twine(place.line) + ":" + Twine(place.column)).str();
}

/// The text of a finding may differ between variants, with the size of an array for example.
std::string keyOf(const Diagnostic &each) {
  return formatv("{0} {1} {2}", each.location, each.severityName(),
                 each.rule.empty() ? StringRef(each.text) : each.rule);
}

/// Whether a comment says `lanewise: ignore(unchecked)` there.
bool isExcused(const SourceLocation &place, vfs::FileSystem &files) {
  const auto file = files.getBufferForFile(place.file);
  return check::isIgnored(source_model::printableLines(file ? (*file)->getBuffer() : ""),
                          place.line, "unchecked");
}

/// Adds the kernels and templates that no unit has compiled, since any file that includes a header
/// may instantiate or enable what is in it.
std::vector<Diagnostic> errorsOf(const CheckedUnit &checked, const StringSet<> &compiled,
                                 vfs::FileSystem &files) {
  std::vector<Diagnostic> errors = checked.results.errors;
  for (const Omission &omission : checked.coverage.omissions)
    if (omission.kind == Omission::Instance || !compiled.contains(identityOf(omission.place)))
      errors.push_back(
          check::notChecked(omission.kind == Omission::Template ? "template" : "kernel",
                            omission.name, {omission.place, omission.reason}));
  erase_if(errors, [&](const Diagnostic &error) {
    return !error.function.empty() && isExcused(error.location, files);
  });
  return errors;
}

/// The variants of one file that have a finding or an error.
struct Occurrence {
  Diagnostic first;
  SmallVector<const CheckUnit *, 1> units = {};

  bool isInHeader() const {
    const std::string &file = first.location.file, &main = units.front()->source.path;
    return sys::fs::exists(file) && file != main && !sys::fs::equivalent(file, main) &&
           isCompiledFromText();
  }

  /// The lines of SPIR-V or LLVM IR may be those of a source that it does not include.
  bool isCompiledFromText() const {
    const SourceOptions &source = units.front()->source;
    const auto language = source.language ? source.language : languageOfFile(source.path);
    return language && !is_contained({Language::LLVM, Language::MLIR, Language::SPIRV}, *language);
  }

  /// Says how to meet it again, or nothing if any compilation of its own file does.
  std::string circumstances(size_t variants) const {
    const CheckUnit &unit = *units.front();
    std::string text = isInHeader() ? "included by " + unit.source.path : "";
    if (units.size() < variants)
      text += formatv("{0}in {1} of {2} variants, {3} the one with {4}", text.empty() ? "" : ", ",
                      units.size(), variants, units.size() == 1 ? "namely" : "such as",
                      unit.variant.empty() ? "no further flags" : unit.variant);
    return printable(text);
  }
};

class Occurrences {
public:
  void add(const Diagnostic &diagnostic, const CheckUnit &unit) {
    auto &units = all.try_emplace(keyOf(diagnostic), diagnostic).first->second.units;
    if (units.empty() || units.back() != &unit)
      units.push_back(&unit);
  }

  MapVector<std::string, Occurrence, std::map<std::string, unsigned>> all;
};

class Combination {
public:
  Combination(ArrayRef<CheckedUnit> units, vfs::FileSystem &files) : files(files) {
    for (const CheckedUnit &each : units)
      compiled.insert_range(map_range(each.coverage.compiled, identityOf));
  }

  void addFile(ArrayRef<CheckedUnit> variants) {
    Occurrences errors, findings;
    for (const CheckedUnit &each : variants) {
      results.kernels += each.results.kernels;
      results.functions += each.results.functions;
      append_range(results.findings, each.results.findings);
      for (const check::Finding &finding : each.results.findings)
        findings.add(finding, each.unit);
      for (const Diagnostic &error : errorsOf(each, compiled, files))
        errors.add(error, each.unit);
    }
    results.files += errors.all.empty();
    for (const auto &[key, finding] : findings.all)
      circumstances.try_emplace(key, finding.circumstances(variants.size()));
    for (const Occurrence &error : make_second_range(errors.all))
      addError(error.first, error.circumstances(variants.size()));
  }

  void addError(Diagnostic error, const std::string &where) {
    // Several files may include the same header, and a kernel in it is named only once.
    if (!error.function.empty() &&
        !named.insert(identityOf(error.location) + error.function).second)
      return;
    error.location.file = printable(error.location.file);
    error.text = printable(error.text) + (where.empty() ? "" : " (" + where + ")");
    results.errors.push_back(std::move(error));
  }

  check::Results finish() {
    check::mergeFindings(results.findings);
    for (check::Finding &finding : results.findings)
      if (const std::string text = circumstances.lookup(keyOf(finding)); !text.empty())
        finding.notes.push_back({finding.location, text, finding.sourceLine});
    return std::move(results);
  }

private:
  vfs::FileSystem &files;
  StringSet<> compiled, named;
  StringMap<std::string> circumstances;
  check::Results results;
};

} // namespace

check::Results combine(ArrayRef<CheckedUnit> units, ArrayRef<Diagnostic> errors,
                       vfs::FileSystem &files) {
  Combination combination(units, files);
  for (const Diagnostic &error : errors)
    combination.addError(error, "");
  while (!units.empty()) {
    const ArrayRef<CheckedUnit> variants = units.take_while([&](const CheckedUnit &each) {
      return each.unit.source.path == units.front().unit.source.path;
    });
    combination.addFile(variants);
    units = units.drop_front(variants.size());
  }
  return combination.finish();
}

} // namespace lanewise
