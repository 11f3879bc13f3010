// The report for a terminal.
#include "report/Terminal.h"
#include "report/Writers.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>

using namespace llvm;

namespace lanewise::report {
namespace {

using enum raw_ostream::Colors;

/// Notes line up after the longest line that has one, but no further right than this.
constexpr unsigned lastNoteColumn = 64;

raw_ostream::Colors colorOf(const Verdict &verdict) {
  if (verdict.variation() != Variation::Uniform)
    return verdict.variation() == Variation::Strided ? YELLOW : RED;
  return verdict.shape.scope == Scope::Dispatch ? GREEN : CYAN;
}

raw_ostream::Colors colorOf(const LineFact &fact) {
  return std::array{GREEN, YELLOW, RED}[size_t(concernOf(fact))];
}

struct ColumnWidths {
  ColumnWidths(const Report &report, const FunctionReport &function) {
    for (const Excerpt &excerpt : function.excerpts)
      number = std::max<unsigned>(number, utostr(excerpt.lastLine).size());
    for (const auto &[place, line] : function.lines) {
      mark = std::max<unsigned>(mark, markOf(line.worst().verdict).size());
      if (!notableFacts(line).empty())
        note = std::clamp(widthOf(withoutTabs(report.textAt(place))), note, lastNoteColumn);
    }
  }

  unsigned number = 3, mark = 0, note = 0;
};

void writeLine(const Report &report, const FunctionReport &function, SourceLine place,
               const ColumnWidths &columns, raw_ostream &out) {
  const auto found = function.lines.find(place);
  const LineReport *line = found == function.lines.end() ? nullptr : &found->second;
  const std::string mark = line ? markOf(line->worst().verdict) : "";
  const std::string text = withoutTabs(report.textAt(place));
  out << format_decimal(place.line, columns.number + 1) << "  ";
  if (line)
    paint(out, colorOf(line->worst().verdict), mark);
  out.indent(columns.mark - mark.size()) << (text.empty() ? " |" : " | ") << text;
  if (line)
    for (const auto &[index, fact] : enumerate(notableFacts(*line))) {
      if (index == 0)
        out.indent(columns.note - std::min(columns.note, widthOf(text)));
      out << (index == 0 ? "  <- " : ", ");
      paint(out, colorOf(*fact), noteOn(*fact));
    }
  out << '\n';
}

void writeHeading(const Report &report, const FunctionReport &function, SourceLine place,
                  raw_ostream &out) {
  if (&function != &report.functions.front())
    out << '\n';
  paint(out, SAVEDCOLOR, (function.isKernel ? "kernel " : "function ") + function.name);
  out << ", " << report.nameOf(place) << '\n';
}

void writeSimd(const SimdRemarks &simd, StringRef file, raw_ostream &out) {
  out << "\n  on " << simd.processor << ": ";
  if (simd.width == 0)
    out << "not compiled: " << simd.reason << '\n';
  else
    out << "width " << simd.width << ", because " << simd.reason << '\n';
  for (const std::string &choice : simd.choices)
    out << "    " << choice << '\n';
  for (const SimdRemark &remark : simd.remarks) {
    out << "    line " << remark.place.line
        << (remark.place.file == file ? "" : " of " + remark.place.file) << ": ";
    paint(out, remark.isFallback ? YELLOW : RED, remark.kind);
    out << ": " << remark.reason << '\n';
  }
}

} // namespace

void writeText(const Report &report, raw_ostream &out) {
  for (const FunctionReport &function : report.functions) {
    writeHeading(report, function, function.place, out);
    const ColumnWidths columns(report, function);
    unsigned file = function.place.file;
    for (const Excerpt &excerpt : function.excerpts) {
      out << '\n';
      if (std::exchange(file, excerpt.first.file) != excerpt.first.file)
        out << "  in " << report.files[file].path << ":\n";
      for (SourceLine place = excerpt.first; place.line <= excerpt.lastLine; ++place.line)
        writeLine(report, function, place, columns, out);
    }
    out << '\n';
    for (const auto &[topic, phrase] : summaryOf(function))
      out << "  " << left_justify(topic, 10) << phrase << '\n';
    if (function.simd)
      writeSimd(*function.simd, report.files[function.place.file].path, out);
  }
}

void writeWhy(const Report &report, raw_ostream &out) {
  for (const FunctionReport &function : report.functions)
    for (const auto &[place, line] : function.lines) {
      writeHeading(report, function, place, out);
      const LineFact &fact = line.worst();
      paint(out, colorOf(fact.verdict), sentenceOn(fact));
      out << "\n";

      std::optional<SourceLine> shown;
      const auto show = [&](SourceLine at) {
        if (std::exchange(shown, at) != at)
          out << "\n  " << report.nameOf(at) << ": " << withoutTabs(report.textAt(at).ltrim())
              << '\n';
      };
      show(place);
      for (std::optional<unsigned> step = fact.why; step; step = function.steps[*step].next) {
        show(function.steps[*step].place);
        paint(out, SAVEDCOLOR, "      " + function.steps[*step].text);
        out << '\n';
      }
    }
}

} // namespace lanewise::report
