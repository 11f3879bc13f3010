// The profile for a terminal: a summary of each kernel, and then the worst lines with their causes.
#include "report/Terminal.h"
#include "report/Writers.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>

using namespace llvm;

namespace lanewise::report {
namespace {

using enum raw_ostream::Colors;

void writeSummary(const Profile &profile, const KernelProfile &kernel, raw_ostream &out) {
  paint(out, SAVEDCOLOR, "kernel " + kernel.name);
  out << ", " << profile.nameOf(kernel.place) << '\n';
  for (const auto &[topic, phrase] : summaryOf(kernel))
    out << "  " << left_justify(topic, 10) << phrase << '\n';
  out << '\n';
}

class RankingWriter {
public:
  RankingWriter(const Profile &profile, raw_ostream &out)
      : profile(profile), total(profile.waste()), out(out) {}

  void write(RankedLine ranked) {
    const ProfiledLine &line = profile.lineAt(ranked);
    out << '\n';
    paint(out, SAVEDCOLOR, utostr(*line.rank) + ". " + profile.nameOf(ranked.place));
    out << ", in " << profile.kernels[ranked.kernel].name << ": " << percentOf(line.waste() / total)
        << " of the waste\n";
    if (const StringRef text = profile.textAt(ranked.place).trim(); !text.empty())
      out << "   | " << withoutTabs(text) << '\n';
    for (const Waste &waste : line.wastes) {
      paint(out, RED, "   " + sentenceOn(line, waste));
      out << '\n';
      if (waste.why)
        writeChain(ranked, *waste.why);
    }
  }

private:
  /// The lines of one loop all have the same chain, so it is written only once.
  void writeChain(RankedLine ranked, unsigned first) {
    const auto [entry, isNew] =
        written.try_emplace({ranked.kernel, first}, *profile.lineAt(ranked).rank);
    if (!isNew) {
      out << "     for the same reasons as in " << entry->second << ".\n";
      return;
    }
    const std::vector<ExplanationStep> &steps = profile.kernels[ranked.kernel].steps;
    for (std::optional<unsigned> index = first; index; index = steps[*index].next) {
      const ExplanationStep &step = steps[*index];
      out << "     "
          << (step.place.file == ranked.place.file ? "line " + utostr(step.place.line)
                                                   : profile.nameOf(step.place))
          << ": " << step.text << '\n';
    }
  }

  const Profile &profile;
  const double total;
  raw_ostream &out;
  /// For a kernel and the first step of a chain, the rank under which the chain was written.
  std::map<std::pair<unsigned, unsigned>, unsigned> written;
};

} // namespace

void writeText(const Profile &profile, raw_ostream &out) {
  for (const KernelProfile &kernel : profile.kernels)
    writeSummary(profile, kernel, out);
  out << headlineOf(profile) << (profile.ranking.empty() ? ".\n" : ":\n");
  RankingWriter writer(profile, out);
  for (const RankedLine ranked : profile.worstLines())
    writer.write(ranked);
}

} // namespace lanewise::report
