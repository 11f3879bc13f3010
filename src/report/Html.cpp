// The report as one page. The markup has every line and step; the script only lays out a chain.
#include "report/HtmlAssets.h"
#include "report/Writers.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace lanewise::report {
namespace {

struct Escaped {
  StringRef text;
};

raw_ostream &operator<<(raw_ostream &out, Escaped escaped) {
  printHTMLEscaped(escaped.text, out);
  return out;
}

/// The class that gives the colour.
StringRef classOf(const Verdict &verdict) {
  return verdict.shape.isUniform() ? wordFor(verdict.shape.scope) : wordFor(verdict.variation());
}

StringRef classOf(const Fact &fact) {
  if (!fact.pattern || fact.pattern == Pattern::Gather)
    return "divergent";
  return fact.pattern == Pattern::Strided ? "strided" : "dispatch";
}

class Section {
public:
  Section(const Report &report, size_t number, raw_ostream &out)
      : report(report), function(report.functions[number]), number(number), out(out) {}

  void write() {
    out << "<section>\n<header><h2><small>" << (function.isKernel ? "kernel" : "function")
        << "</small> " << Escaped{function.name} << "</h2><dl>";
    for (const auto &[topic, phrase] : phrasesOf(Summary(function)))
      out << "<div><dt>" << topic << "</dt><dd>" << phrase << "</dd></div>";
    out << "</dl></header>\n";
    for (const Excerpt &excerpt : function.excerpts) {
      out << "<h3>" << Escaped{report.nameOf(excerpt.first)} << "</h3>\n";
      for (Place place = excerpt.first; place.line <= excerpt.lastLine; ++place.line)
        writeLine(place);
    }
    out << "<template>\n";
    for (const Step &step : function.steps)
      writeStep(step);
    out << "</template>\n</section>\n";
  }

private:
  std::string idOf(Place place) const {
    return "f" + utostr(number) + "-" + utostr(place.file) + "-" + utostr(place.line);
  }

  void writeButton(const Fact &fact, const Twine &classes, StringRef label, StringRef detail) {
    out << "<button aria-expanded=\"false\" class=\"" << classes << "\" title=\""
        << Escaped{sentenceOn(fact)} << '"';
    if (fact.why)
      out << " data-why=\"" << *fact.why << '"';
    out << '>' << Escaped{label};
    if (!detail.empty())
      out << " <small>" << detail << "</small>";
    out << "</button>";
  }

  void writeLine(Place place) {
    const auto found = function.lines.find(place);
    const Line *line = found == function.lines.end() ? nullptr : &found->second;
    out << "<div class=\"line " << (line ? classOf(line->worst().verdict) : "plain") << "\" id=\""
        << idOf(place) << "\"><span class=\"number\">" << place.line << "</span>";
    if (line) {
      const Verdict &verdict = line->worst().verdict;
      writeButton(line->worst(), "mark " + classOf(verdict), wordFor(verdict.variation()),
                  detailOf(verdict));
    }
    out << "<code>" << Escaped{report.textAt(place)} << "</code><span class=\"notes\">";
    if (line)
      for (const Fact *fact : notableFacts(*line))
        writeButton(*fact, "note " + classOf(*fact), noteOn(*fact), "");
    out << "</span></div>\n";
  }

  void writeStep(const Step &step) {
    out << "<li data-line=\"" << idOf(step.place) << '"';
    if (step.next)
      out << " data-next=\"" << *step.next << '"';
    out << "><p>" << Escaped{step.text} << "</p><span class=\"where\">";
    if (step.place.file == function.place.file)
      out << "line " << step.place.line;
    else
      out << Escaped{report.nameOf(step.place)};
    out << "</span><code>" << Escaped{report.textAt(step.place).trim()} << "</code></li>\n";
  }

  const Report &report;
  const FunctionReport &function;
  size_t number;
  raw_ostream &out;
};

} // namespace

void writeHtml(const Report &report, raw_ostream &out) {
  out << "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
         "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n<title>"
      << Escaped{report.title} << " - lanewise</title>\n<style>" << pageStyle
      << "</style>\n</head>\n<body>\n<header><h1>" << Escaped{report.title} << "</h1>" << pageLegend
      << "</header>\n";
  for (size_t number = 0; number < report.functions.size(); ++number)
    Section(report, number, out).write();
  out << "<script>" << pageScript << "</script>\n</body>\n</html>\n";
}

} // namespace lanewise::report
