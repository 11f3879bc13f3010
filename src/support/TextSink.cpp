#include "support/Diagnostic.h"

#include <llvm/Support/Format.h>

using namespace llvm;

namespace lanewise {
namespace {

using Color = raw_ostream::Colors;

void writeHeading(const SourceLocation &location, Color color, StringRef kind, raw_ostream &out) {
  out.changeColor(Color::SAVEDCOLOR, /*Bold=*/true) << location << ": ";
  out.changeColor(color, /*Bold=*/true) << kind << ": ";
  out.resetColor();
}

void writeSource(const Note &note, raw_ostream &out) {
  if (note.sourceLine.empty())
    return;
  out << format_decimal(note.location.line, 5) << " | " << note.sourceLine << "\n      | ";
  for (const char byte : StringRef(note.sourceLine).take_front(note.location.column - 1))
    if ((byte & 0xC0) != 0x80)
      out << (byte == '\t' ? '\t' : ' ');
  out.changeColor(Color::GREEN, /*Bold=*/true) << '^';
  out.resetColor() << '\n';
}

} // namespace

void TextSink::report(const Diagnostic &diagnostic) {
  // LLVM's standard error has colours enabled even when it is a pipe.
  if (&out == &errs())
    out.enable_colors(out.has_colors());
  writeHeading(diagnostic.location,
               diagnostic.severity == Severity::Error ? Color::RED : Color::MAGENTA,
               diagnostic.severityName(), out);
  out << diagnostic.text;
  if (!diagnostic.rule.empty())
    out << " [" << diagnostic.rule << ']';
  out << '\n';
  writeSource(diagnostic, out);
  const SourceLocation *shown = &diagnostic.location;
  for (const Note &note : diagnostic.notes) {
    writeHeading(note.location, Color::CYAN, "note", out);
    out << note.text << '\n';
    if (note.location.file != shown->file || note.location.line != shown->line)
      writeSource(note, out);
    shown = &note.location;
  }
  if (diagnostic.count != 0)
    out << "  seen: "
        << (diagnostic.count == 1 ? "once" : std::to_string(diagnostic.count) + " times")
        << ", in '" << diagnostic.function << "'\n";
  if (diagnostic.fix.hint.empty())
    return;
  out.changeColor(Color::GREEN, /*Bold=*/true) << "  hint: ";
  out.resetColor() << diagnostic.fix.hint << '\n';
}

} // namespace lanewise
