// The profile as one page: the ranking, and then each kernel's source with its counts as heat.
#include "report/Page.h"
#include "report/Writers.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <cmath>

using namespace llvm;

namespace lanewise::report {
namespace {

constexpr StringLiteral legend = R"html(
<p class="legend">Waste: none <i class="scale"></i> most
<span>Beside a line: its active lanes, its executions, and the mean cost of a request.</span>
<span>Click a line to see why.</span></p>
)html";

constexpr StringLiteral style = R"css(
.ran { --hue: transparent; }
.cool { --hue: var(--green); }
.warm { --hue: var(--amber); }
.hot { --hue: var(--red); }
.scale {
  display: inline-block; width: 70px; height: 10px; border: 1px solid var(--rule); border-radius: 5px;
  background: linear-gradient(to right, var(--card), color-mix(in srgb, var(--red) 30%, var(--card)));
}
.line.ran, .line.ran:hover, .line.ran.cause {
  border-color: color-mix(in srgb, var(--red) calc(var(--heat) * 100%), var(--card));
  background: color-mix(in srgb, var(--red) calc(var(--heat) * 22%), var(--ground, var(--card)));
}
.line.ran:hover, .line.ran.cause { --ground: color-mix(in srgb, var(--blue) 10%, var(--card)); }
.mark { display: grid; grid-template-columns: 34px 44px 1fr; align-items: baseline; padding-right: 14px; }
.mark span, .mark small { text-align: right; }
.mark small { color: var(--faint); }
.bar {
  height: 7px; border-radius: 2px;
  background: linear-gradient(to right, var(--hue) var(--share), var(--rule) 0);
}

.ranking { padding-bottom: 0; }
.ranking h2 { font: 600 15px system-ui, sans-serif; }
.ranking header:last-child { border: 0; }
.ranking ol { list-style: none; }
.ranking li + li { border-top: 1px solid var(--rule); }
.ranking a {
  display: grid; grid-template-columns: 24px 60px 48px minmax(0, 1fr) minmax(0, 1fr); gap: 0 8px;
  align-items: baseline; padding: 6px 16px; color: inherit; font-size: 13px; text-decoration: none;
}
.ranking a:hover { background: color-mix(in srgb, var(--blue) 10%, var(--card)); }
.ranking a:focus-visible { outline-offset: -2px; }
.ranking small { display: block; color: var(--faint); }

@media (max-width: 760px) {
  .mark { grid-template-columns: 22px 1fr; padding-right: 6px; }
  .mark small { display: none; }
  .ranking a { grid-template-columns: 24px 60px minmax(0, 1fr); padding: 6px 10px; }
  .ranking a > p { grid-column: 2 / 4; }
}
)css";

/// `useful` is the share of the work that was needed.
StringRef hueOf(double useful) { return useful >= 1 ? "cool" : useful > 0.5 ? "warm" : "hot"; }

std::string barOf(double share) {
  return formatv("<i class=\"bar\" style=\"--share:{0:P0}\"></i><span>{1}</span>", share,
                 escaped(percentOf(share)));
}

/// Returns at most four characters, such as `980`, `1.2k` or `35M`.
std::string abbreviated(uint64_t count) {
  if (count < 1000)
    return utostr(count);
  double scaled = double(count) / 1000;
  const char *prefix = "kMGTPE";
  for (; scaled >= 999.5; ++prefix)
    scaled /= 1000;
  return formatv(scaled < 9.95 ? "{0:F1}{1}" : "{0:F0}{1}", scaled, *prefix);
}

/// Gives the button the reason for the waste of that access, or for the idle lanes if it is none.
PageButton withCauses(PageButton button, const ProfiledLine &line, std::optional<unsigned> access) {
  for (const Waste &waste : line.wastes)
    if (waste.access == access) {
      button.sentence = sentenceOn(line, waste);
      button.why = waste.why;
    }
  button.isDefault = line.wastes.empty() ? !access : line.wastes.front().access == access;
  return button;
}

PageLine pageLineOf(const ProfiledLine &line, double worstWaste) {
  // The square root keeps a line with a tenth of the worst waste visible.
  const double heat = line.rank ? std::sqrt(line.waste() / worstWaste) : 0;
  PageLine result{"ran", formatv("--heat:{0:F2}", heat)};
  const std::string label = barOf(line.lanes.share()) + "<small>&times;" +
                            abbreviated(line.lanes.executions) + "</small>";
  result.mark =
      withCauses({hueOf(line.lanes.share()), label, sentenceOn(line.lanes)}, line, std::nullopt);
  if (const BranchCounts branches = line.allBranches(); branches.divergent != 0)
    result.notes.push_back({hueOf(1 - double(branches.divergent) / double(branches.executions)),
                            escaped(noteOn(branches)), sentenceOn(branches), line.whyDivergent});
  for (const auto [index, access] : enumerate(line.accesses)) {
    const MemoryCounts &counts = access.counts;
    const double useful =
        counts.excess() == 0 ? 1 : double(counts.fewest) / double(counts.transactions);
    result.notes.push_back(
        withCauses({hueOf(useful), escaped(noteOn(access)), sentenceOn(access)}, line, index));
  }
  return result;
}

void writeRanking(const Profile &profile, Page &page, raw_ostream &out) {
  out << "<section class=\"ranking\"><header><h2>" << headlineOf(profile) << "</h2>";
  if (profile.ranking.empty()) {
    out << "</header></section>\n";
    return;
  }
  out << "<small>Each with its share of all waste</small></header><ol>\n";
  const double total = profile.waste();
  for (const RankedLine ranked : profile.worstLines()) {
    const ProfiledLine &line = profile.lineAt(ranked);
    out << "<li><a class=\"hot\" href=\"#" << Page::idOf(ranked.kernel, ranked.place) << "\"><b>"
        << *line.rank << "</b>" << barOf(line.waste() / total) << "<p><code>"
        << page.codeAt(ranked.place).trim() << "</code><small>"
        << escaped(profile.nameOf(ranked.place)) << ", in "
        << escaped(profile.kernels[ranked.kernel].name) << "</small></p><p>"
        << escaped(sentenceOn(line, line.wastes.front())) << "</p></a></li>\n";
  }
  out << "</ol></section>\n";
}

} // namespace

void writeHtml(const Profile &profile, raw_ostream &out) {
  Page page(profile, out);
  page.begin(style, legend);
  writeRanking(profile, page, out);
  const double worst = profile.ranking.empty() ? 0 : profile.lineAt(profile.ranking[0]).waste();
  for (const auto &[number, kernel] : enumerate(profile.kernels))
    page.writeSection({number, "kernel", kernel.name, kernel.place, summaryOf(kernel),
                       kernel.excerpts, kernel.steps},
                      [&](SourceLine place) {
                        const auto line = kernel.lines.find(place);
                        return line == kernel.lines.end() ? PageLine()
                                                          : pageLineOf(line->second, worst);
                      });
  page.end();
}

} // namespace lanewise::report
