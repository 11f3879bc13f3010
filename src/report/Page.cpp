#include "report/Page.h"

#include "report/HtmlAssets.h"
#include "report/Syntax.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace lanewise::report {

std::string escaped(StringRef text) {
  std::string result;
  raw_string_ostream out(result);
  printHTMLEscaped(text, out);
  return result;
}

void Page::begin(StringRef style, StringRef legend) {
  out << "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
         "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>"
      << escaped(document.title) << " - lanewise</title>\n<style>" << pageStyle << style
      << "</style>\n</head>\n<body>\n<header><h1>" << escaped(document.title) << "</h1>" << legend
      << "</header>\n";
}

void Page::writeSection(const PageSection &section, function_ref<PageLine(SourceLine)> lineAt) {
  out << "<section>\n<header><h2><small>" << section.kind << "</small> " << escaped(section.name)
      << "</h2><dl>";
  for (const auto &[topic, phrase] : section.summary)
    out << "<div><dt>" << topic << "</dt><dd>" << escaped(phrase) << "</dd></div>";
  out << "</dl></header>\n";
  std::optional<unsigned> file;
  for (const Excerpt &excerpt : section.excerpts) {
    // A file that cannot be read has an excerpt for each line, and needs only one heading.
    const bool isSameFile = std::exchange(file, excerpt.first.file) == excerpt.first.file;
    if (!isSameFile || !document.files[*file].lines.empty())
      out << "<h3>" << escaped(document.nameOf(excerpt.first)) << "</h3>\n";
    for (SourceLine place = excerpt.first; place.line <= excerpt.lastLine; ++place.line)
      writeLine(section.number, place, lineAt(place));
  }
  out << "<template>\n";
  for (const ExplanationStep &step : section.steps)
    writeStep(section, step);
  out << "</template>\n</section>\n";
}

void Page::end() { out << "<script>" << pageScript << "</script>\n</body>\n</html>\n"; }

StringRef Page::codeAt(SourceLine place) {
  const auto [entry, isNew] = highlighted.try_emplace(place.file);
  std::vector<std::string> &lines = entry->second;
  if (isNew)
    lines = highlightedLines(document.files[place.file]);
  return place.line - 1 < lines.size() ? StringRef(lines[place.line - 1]) : "";
}

std::string Page::idOf(size_t section, SourceLine place) {
  return "f" + utostr(section) + "-" + utostr(place.file) + "-" + utostr(place.line);
}

void Page::writeButton(const PageButton &button, StringRef role) {
  out << "<button aria-expanded=\"false\" class=\"" << role << ' ' << button.hue
      << (button.isDefault ? " default" : "") << "\" title=\"" << escaped(button.sentence) << '"';
  if (button.why)
    out << " data-why=\"" << *button.why << '"';
  out << '>' << button.label << "</button>";
}

void Page::writeLine(size_t section, SourceLine place, const PageLine &line) {
  out << "<div class=\"line " << line.hue << "\" id=\"" << idOf(section, place) << '"';
  if (!line.style.empty())
    out << " style=\"" << line.style << '"';
  out << "><span class=\"number\">" << place.line << "</span>";
  if (line.mark)
    writeButton(*line.mark, "mark");
  out << "<code>" << codeAt(place) << "</code><span class=\"notes\">";
  for (const PageButton &note : line.notes)
    writeButton(note, "note");
  out << "</span></div>\n" << line.below;
}

void Page::writeStep(const PageSection &section, const ExplanationStep &step) {
  out << "<li data-line=\"" << idOf(section.number, step.place) << '"';
  if (step.next)
    out << " data-next=\"" << *step.next << '"';
  out << "><p>" << escaped(step.text) << "</p><span class=\"where\">";
  if (step.place.file == section.place.file)
    out << "line " << step.place.line;
  else
    out << escaped(document.nameOf(step.place));
  out << "</span><code>" << codeAt(step.place).trim() << "</code></li>\n";
}

} // namespace lanewise::report
