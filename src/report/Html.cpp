// The report of `analyze` as one page.
#include "report/HtmlFindings.h"
#include "report/Page.h"
#include "report/Writers.h"

using namespace llvm;

namespace lanewise::report {
namespace {

constexpr StringLiteral legend = R"html(
<p class="legend">Uniform in the <b class="dispatch">dispatch</b>
<b class="work-group">work-group</b> <b class="subgroup">subgroup</b> or else
<b class="strided">strided</b> <b class="divergent">divergent</b>
<span>Click a line to see why.</span></p>
)html";

StringRef hueOf(const Verdict &verdict) {
  return verdict.shape.isUniform() ? wordFor(verdict.shape.scope) : wordFor(verdict.variation());
}

StringRef hueOf(const LineFact &fact) {
  return std::array{"dispatch", "strided", "divergent"}[size_t(concernOf(fact))];
}

PageLine pageLineOf(const LineReport &line) {
  const LineFact &worst = line.worst();
  std::string label = wordFor(worst.verdict.variation()).str();
  if (const std::string detail = detailOf(worst.verdict); !detail.empty())
    label += " <small>" + detail + "</small>";
  PageLine result{hueOf(worst.verdict)};
  result.mark = {result.hue, label, sentenceOn(worst), worst.why, /*isDefault=*/true};
  for (const LineFact *fact : notableFacts(line))
    result.notes.push_back({hueOf(*fact), escaped(noteOn(*fact)), sentenceOn(*fact), fact->why});
  return result;
}

} // namespace

void writeHtml(const Report &report, ArrayRef<Diagnostic> findings, raw_ostream &out) {
  const HtmlFindings shown(report, findings);
  Page page(report, out);
  page.begin(HtmlFindings::style, legend);
  shown.writeOverview(out);
  for (const auto &[number, function] : enumerate(report.functions))
    page.writeSection({number, function.isKernel ? "kernel" : "function", function.name,
                       function.place, summaryOf(function), function.excerpts, function.steps},
                      [&](SourceLine place) {
                        const auto line = function.lines.find(place);
                        PageLine result =
                            line == function.lines.end() ? PageLine() : pageLineOf(line->second);
                        result.below = shown.below(number, place);
                        return result;
                      });
  page.end();
}

} // namespace lanewise::report
