// Classifies verdicts, and puts them into words.
#include "report/Report.h"

#include "support/Assert.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>

using namespace llvm;

namespace lanewise::report {
namespace {

template <typename Enum> StringRef pick(Enum value, std::initializer_list<const char *> words) {
  LANEWISE_ASSERT(size_t(value) < words.size(), "each enumerator has a word");
  return ArrayRef(words)[static_cast<size_t>(value)];
}

std::string withSign(int64_t number) { return (number > 0 ? "+" : "") + itostr(number); }

std::string whoShares(Scope scope) {
  return scope == Scope::Dispatch ? "all work-items of the launch"
                                  : ("all work-items of a " + wordFor(scope)).str();
}

std::string phraseOn(const AccessCost &cost) {
  if (cost.transactions <= cost.fewest)
    return cost.isLocal ? "conflict-free" : "coalesced";
  return cost.isLocal ? utostr(divideCeil(cost.transactions, cost.fewest)) + "-way bank conflict"
                      : utostr(cost.transactions) + " sectors instead of " + utostr(cost.fewest);
}

} // namespace

std::string howItVaries(const Verdict &verdict) {
  if (verdict.variation() == Variation::Uniform)
    return "is the same for " + whoShares(verdict.shape.scope);
  if (verdict.variation() == Variation::Divergent) {
    if (verdict.stride() != 0)
      return "differs between work-items";
    return verdict.holdsAlongXOnly() ? "is the same along x, and differs between rows of work-items"
                                     : "is the same within a subgroup, in a usual launch";
  }
  const auto by = [&](int64_t stride) {
    return "by " + itostr(stride) + (!verdict.isAddress ? "" : stride == 1 ? " byte" : " bytes");
  };
  if (!verdict.holdsAlongXOnly())
    return "changes " + by(*verdict.stride()) + " from one work-item to the next";
  SmallVector<std::string> parts;
  for (auto [stride, axis] : zip(verdict.shape.idStride, StringRef("xyz")))
    if (stride.value_or(0) != 0)
      parts.push_back(by(*stride) + " along " + axis);
  return "changes " + join(parts, " and ") + " from one work-item to the next";
}

std::optional<int64_t> Verdict::stride() const {
  return shape.laneStride ? shape.laneStride : shape.idStride[0];
}

bool Verdict::holdsAlongXOnly() const {
  return !shape.laneStride && shape.idStride[0] &&
         (shape.idStride[1] != 0 || shape.idStride[2] != 0);
}

Variation Verdict::variation() const {
  if (shape.isUniform())
    return Variation::Uniform;
  const auto moves = [](std::optional<int64_t> stride) { return stride.value_or(0) != 0; };
  const bool isAffine =
      !is_contained(shape.idStride, std::nullopt) && any_of(shape.idStride, moves);
  return moves(stride()) || isAffine ? Variation::Strided : Variation::Divergent;
}

std::string Document::nameOf(SourceLine place) const {
  return files[place.file].path + ":" + utostr(place.line);
}

StringRef wordFor(Variation variation) {
  return pick(variation, {"uniform", "strided", "divergent"});
}

StringRef wordFor(Pattern pattern) {
  return pick(pattern, {"broadcast", "contiguous", "strided", "gather"});
}

StringRef wordFor(LineFact::Kind kind) {
  return pick(kind, {"value", "branch", "loop", "load", "store", "atomic"});
}

StringRef wordFor(Cause::Kind kind) {
  return pick(kind, {"source", "argument", "operand", "join", "loop-exit", "irreducible-cycle",
                     "memory", "call"});
}

std::string detailOf(const Verdict &verdict) {
  if (verdict.variation() == Variation::Uniform)
    return wordFor(verdict.shape.scope).str();
  if (verdict.variation() == Variation::Divergent)
    return "";
  const char *unit = verdict.isAddress ? " B" : "";
  if (!verdict.holdsAlongXOnly())
    return withSign(*verdict.stride()) + unit;
  SmallVector<std::string> parts;
  for (auto [stride, axis] : zip(verdict.shape.idStride, StringRef("xyz")))
    if (stride.value_or(0) != 0)
      parts.push_back(axis + withSign(*stride));
  return join(parts, " ") + unit;
}

std::string noteOn(const LineFact &fact) {
  if (!fact.pattern) {
    const bool diverges = fact.kind != LineFact::Value && !fact.verdict.shape.isUniform();
    return diverges ? ("divergent " + wordFor(fact.kind)).str() : "";
  }
  std::string note = wordFor(fact.kind).str() + (fact.name.empty() ? "" : " ") + fact.name + ": ";
  note += wordFor(*fact.pattern);
  if (fact.pattern == Pattern::Strided)
    note += " " + withSign(*fact.verdict.stride()) + " B";
  if (fact.pattern != Pattern::Gather && fact.verdict.holdsAlongXOnly())
    note += " along x";
  // A broadcast is as cheap as an access can be, unless it holds along x only.
  if (fact.cost &&
      (fact.pattern != Pattern::Broadcast || fact.cost->transactions > fact.cost->fewest))
    note += " (" + phraseOn(*fact.cost) + ")";
  return note;
}

Concern concernOf(const LineFact &fact) {
  if (fact.cost && fact.cost->transactions <= fact.cost->fewest)
    return Concern::None;
  if (fact.cost)
    return fact.cost->transactions <= 2 * fact.cost->fewest ? Concern::Some : Concern::Much;
  if (!fact.pattern || fact.pattern == Pattern::Gather)
    return Concern::Much;
  return fact.pattern == Pattern::Strided ? Concern::Some : Concern::None;
}

std::vector<const LineFact *> notableFacts(const LineReport &line) {
  const bool isDivergentLoop = any_of(line.facts, [](const LineFact &fact) {
    return fact.kind == LineFact::Loop && !fact.verdict.shape.isUniform();
  });
  std::vector<const LineFact *> facts;
  StringSet<> notes = {""};
  for (const LineFact &fact : line.facts)
    if (!(isDivergentLoop && fact.kind == LineFact::Branch) && notes.insert(noteOn(fact)).second)
      facts.push_back(&fact);
  return facts;
}

std::vector<std::pair<StringRef, std::string>> summaryOf(const FunctionReport &function) {
  std::map<Variation, unsigned> lines;
  std::map<Pattern, unsigned> accesses;
  std::map<LineFact::Kind, unsigned> all, divergent;
  for (const LineReport &line : make_second_range(function.lines)) {
    ++lines[line.worst().verdict.variation()];
    for (const LineFact &fact : line.facts) {
      ++all[fact.kind];
      divergent[fact.kind] += !fact.verdict.shape.isUniform();
      if (fact.pattern)
        ++accesses[*fact.pattern];
    }
  }
  const auto counts = [](const auto &numbers) {
    SmallVector<std::string> parts;
    for (const auto &[kind, number] : numbers)
      parts.push_back(utostr(number) + " " + wordFor(kind).str());
    return parts.empty() ? "none" : join(parts, ", ");
  };
  const auto share = [&](LineFact::Kind kind) {
    return all[kind] == 0 ? "none"
                          : utostr(divergent[kind]) + " of " + utostr(all[kind]) + " divergent";
  };
  return {{"lines", counts(lines)},
          {"branches", share(LineFact::Branch)},
          {"loops", share(LineFact::Loop)},
          {"accesses", counts(accesses)}};
}

std::string sentenceOn(const LineFact &fact) {
  const Shape &shape = fact.verdict.shape;
  if (fact.kind == LineFact::Branch)
    return shape.isUniform() ? "the branch is uniform: " + whoShares(shape.scope) + " go one way"
                             : "the branch is divergent: work-items may go different ways";
  if (fact.kind == LineFact::Loop)
    return shape.isUniform()
               ? "the loop is uniform: " + whoShares(shape.scope) + " leave it together"
               : "the loop is divergent: work-items may leave it in different iterations";
  if (fact.pattern)
    return noteOn(fact) + "; the address " + howItVaries(fact.verdict);
  return (fact.name.empty() ? "the value" : "'" + fact.name + "'") + " is " +
         wordFor(fact.verdict.variation()).str() + ": it " + howItVaries(fact.verdict);
}

} // namespace lanewise::report
