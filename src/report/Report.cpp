// How verdicts rank, and the words for them.
#include "report/Report.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/MathExtras.h>

using namespace llvm;

namespace lanewise::report {
namespace {

template <typename Enum> StringRef pick(Enum value, std::initializer_list<const char *> words) {
  return ArrayRef(words)[static_cast<size_t>(value)];
}

std::string withSign(int64_t number) { return (number > 0 ? "+" : "") + itostr(number); }

std::string whoShares(Scope scope) {
  return scope == Scope::Dispatch ? "all work-items of the launch"
                                  : ("all work-items of a " + wordFor(scope)).str();
}

/// The predicate of a sentence about a value or an address.
std::string howItVaries(const Verdict &verdict) {
  if (verdict.variation() == Variation::Uniform)
    return "is the same for " + whoShares(verdict.shape.scope);
  if (verdict.variation() == Variation::Divergent)
    return verdict.stride() == 0 ? "is the same along x, and differs between rows of work-items"
                                 : "differs between work-items";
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

} // namespace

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

bool Verdict::isWorseThan(const Verdict &other) const {
  const auto rank = [](const Verdict &verdict) {
    return std::tuple(verdict.variation(), -static_cast<int>(verdict.shape.scope),
                      verdict.stride() ? AbsoluteValue(*verdict.stride()) : UINT64_MAX);
  };
  return rank(*this) > rank(other);
}

StringRef Report::textAt(Place place) const {
  const std::vector<std::string> &lines = files[place.file].lines;
  return place.line - 1 < lines.size() ? StringRef(lines[place.line - 1]) : StringRef();
}

std::string Report::nameOf(Place place) const {
  return files[place.file].path + ":" + utostr(place.line);
}

Summary::Summary(const FunctionReport &function) {
  for (const Line &line : make_second_range(function.lines)) {
    ++lines[static_cast<size_t>(line.worst().verdict.variation())];
    for (const Fact &fact : line.facts) {
      const bool diverges = !fact.verdict.shape.isUniform();
      if (fact.pattern) {
        ++accesses[static_cast<size_t>(*fact.pattern)];
      } else if (fact.kind == Fact::Branch) {
        ++branches;
        divergentBranches += diverges;
      } else if (fact.kind == Fact::Loop) {
        ++loops;
        divergentLoops += diverges;
      }
    }
  }
}

StringRef wordFor(Variation variation) {
  return pick(variation, {"uniform", "strided", "divergent"});
}

StringRef wordFor(Scope scope) {
  switch (scope) {
  case Scope::None:
    return "none";
  case Scope::Subgroup:
    return "subgroup";
  case Scope::WorkGroup:
    return "work-group";
  case Scope::Dispatch:
    return "dispatch";
  }
  llvm_unreachable("every scope has a word");
}

StringRef wordFor(Pattern pattern) {
  return pick(pattern, {"broadcast", "contiguous", "strided", "gather"});
}

StringRef wordFor(Fact::Kind kind) {
  return pick(kind, {"value", "branch", "loop", "load", "store", "atomic"});
}

StringRef wordFor(Cause::Kind kind) {
  switch (kind) {
  case Cause::Kind::Source:
    return "source";
  case Cause::Kind::Argument:
    return "argument";
  case Cause::Kind::Operand:
    return "operand";
  case Cause::Kind::Join:
    return "join";
  case Cause::Kind::TemporalExit:
    return "loop-exit";
  case Cause::Kind::IrreducibleCycle:
    return "irreducible-cycle";
  case Cause::Kind::Memory:
    return "memory";
  case Cause::Kind::Call:
    return "call";
  }
  llvm_unreachable("every cause has a word");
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

std::string noteOn(const Fact &fact) {
  if (!fact.pattern) {
    const bool diverges = fact.kind != Fact::Value && !fact.verdict.shape.isUniform();
    return diverges ? ("divergent " + wordFor(fact.kind)).str() : "";
  }
  std::string note = wordFor(fact.kind).str() + (fact.name.empty() ? "" : " ") + fact.name + ": ";
  note += wordFor(*fact.pattern);
  if (fact.pattern == Pattern::Strided)
    note += " " + withSign(*fact.verdict.stride()) + " B";
  if (fact.pattern != Pattern::Gather && fact.verdict.holdsAlongXOnly())
    note += " along x";
  return note;
}

std::vector<const Fact *> notableFacts(const Line &line) {
  const bool isDivergentLoop = any_of(line.facts, [](const Fact &fact) {
    return fact.kind == Fact::Loop && !fact.verdict.shape.isUniform();
  });
  std::vector<const Fact *> facts;
  StringSet<> notes = {""};
  for (const Fact &fact : line.facts)
    if (!(isDivergentLoop && fact.kind == Fact::Branch) && notes.insert(noteOn(fact)).second)
      facts.push_back(&fact);
  return facts;
}

std::vector<std::pair<StringRef, std::string>> phrasesOf(const Summary &summary) {
  const auto counts = [](const auto &numbers, auto kind) {
    SmallVector<std::string> parts;
    for (const auto [index, number] : enumerate(numbers))
      if (number != 0)
        parts.push_back(utostr(number) + " " + wordFor(decltype(kind)(index)).str());
    return parts.empty() ? "none" : join(parts, ", ");
  };
  const auto share = [](unsigned part, unsigned whole) {
    return whole == 0 ? "none" : utostr(part) + " of " + utostr(whole) + " divergent";
  };
  return {{"lines", counts(summary.lines, Variation())},
          {"branches", share(summary.divergentBranches, summary.branches)},
          {"loops", share(summary.divergentLoops, summary.loops)},
          {"accesses", counts(summary.accesses, Pattern())}};
}

std::string sentenceOn(const Fact &fact) {
  const Shape &shape = fact.verdict.shape;
  if (fact.kind == Fact::Branch)
    return shape.isUniform() ? "the branch is uniform: " + whoShares(shape.scope) + " go one way"
                             : "the branch is divergent: work-items may go different ways";
  if (fact.kind == Fact::Loop)
    return shape.isUniform()
               ? "the loop is uniform: " + whoShares(shape.scope) + " leave it together"
               : "the loop is divergent: work-items may leave it in different iterations";
  if (fact.pattern)
    return noteOn(fact) + "; the address " + howItVaries(fact.verdict);
  return (fact.name.empty() ? "the value" : "'" + fact.name + "'") + " is " +
         wordFor(fact.verdict.variation()).str() + ": it " + howItVaries(fact.verdict);
}

} // namespace lanewise::report
