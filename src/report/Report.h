// The contents of a report of `analyze`. It does not point into IR, every format is written from
// it, and every string in it is printable UTF-8.
#pragma once

#include "source-model/Explainer.h"
#include "vectorize/SimdRemarks.h"

namespace lanewise::report {

using source_model::ExplanationStep, source_model::SourceLine, source_model::wordFor;

/// From best to worst.
enum class Variation : uint8_t { Uniform, Strided, Divergent };

struct Verdict {
  Shape shape;
  /// Whether the value is an address, whose strides are in bytes.
  bool isAddress = false;

  Variation variation() const;
  /// Returns the step from lane to lane if it is known, else that between work-items along x.
  std::optional<int64_t> stride() const;
  /// Whether `stride` holds only until a subgroup passes the end of a row of its work-group.
  bool holdsAlongXOnly() const;
};

/// From best to worst.
enum class Pattern : uint8_t { Broadcast, Contiguous, Strided, Gather };

/// What one request of a whole subgroup takes on a GPU, as `lanewise profile` would count it.
struct AccessCost {
  /// A transaction is a wavefront in local memory, and a sector in global memory.
  bool isLocal = false;
  unsigned transactions = 0;
  /// The fewest transactions that could hold the same bytes.
  unsigned fewest = 0;
};

/// The verdict on one thing that a line does: a value, a branch, a loop or a memory access.
struct LineFact {
  enum Kind : uint8_t { Value, Branch, Loop, Load, Store, Atomic };
  Kind kind = Value;
  unsigned column = 0;
  /// The variable that is set, or the buffer that is accessed, if it has a name.
  std::string name = {};
  /// For an access, this is about the address.
  Verdict verdict;
  /// Is set for loads, stores and atomics, and for nothing else.
  std::optional<Pattern> pattern = {};
  /// Is set for an access to global or local memory if the strides decide it.
  std::optional<AccessCost> cost = {};
  /// The index in `FunctionReport::steps` of the explanation's first step.
  std::optional<unsigned> why = {};
};

struct LineReport {
  std::vector<LineFact> facts;
  /// The index of the fact that gives the line its mark.
  unsigned deciding = 0;

  const LineFact &worst() const { return facts[deciding]; }
};

/// The lines of one function of the source, from `first` to `lastLine`.
struct Excerpt {
  SourceLine first;
  unsigned lastLine = 0;
};

struct DrawnBlock {
  struct DrawnEdge {
    unsigned to = 0;
    std::string label;
  };
  std::string name;
  std::vector<std::pair<SourceLine, Verdict>> lines;
  std::vector<DrawnEdge> edges;
  bool endsDivergently = false;
};

struct FunctionReport {
  std::string name;
  bool isKernel = false;
  SourceLine place;
  /// The source to show. Inlined functions come before their caller, as they do in a C file.
  std::vector<Excerpt> excerpts;
  /// The lines that have a fact.
  std::map<SourceLine, LineReport> lines;
  std::vector<ExplanationStep> steps;
  std::vector<DrawnBlock> blocks;
  std::optional<SimdRemarks> simd;
};

/// What the reports of `analyze` and `profile` have in common.
struct Document {
  /// The input, as the user named it.
  std::string title;
  std::vector<source_model::File> files;

  /// Empty if the file has no such line.
  llvm::StringRef textAt(SourceLine place) const { return files[place.file].textAt(place.line); }
  /// `FILE:LINE`.
  std::string nameOf(SourceLine place) const;
};

struct Report : Document {
  std::vector<FunctionReport> functions;
};

// The words of the JSON format, which the other formats use too.
llvm::StringRef wordFor(Variation variation);
llvm::StringRef wordFor(Pattern pattern);
llvm::StringRef wordFor(LineFact::Kind kind);
llvm::StringRef wordFor(Cause::Kind kind);

/// Returns the second part of a mark such as `uniform work-group` or `strided +4 B`. Maybe empty.
std::string detailOf(const Verdict &verdict);
inline std::string markOf(const Verdict &verdict) {
  return wordFor(verdict.variation()).str() + " " + detailOf(verdict);
}

/// Completes a sentence that begins with "the value" or "the address".
std::string howItVaries(const Verdict &verdict);

/// A few words on an access, or on a branch or loop that diverges. Empty for other facts.
std::string noteOn(const LineFact &fact);

/// How much a note deserves the reader's attention. It gives the note its colour.
enum class Concern : uint8_t { None, Some, Much };
Concern concernOf(const LineFact &fact);

/// Returns one fact for each distinct note. A divergent loop's note covers the line's branches.
std::vector<const LineFact *> notableFacts(const LineReport &line);

/// Each topic of the summary, with its counts in words.
std::vector<std::pair<llvm::StringRef, std::string>> summaryOf(const FunctionReport &function);

/// The fact as a sentence.
std::string sentenceOn(const LineFact &fact);

} // namespace lanewise::report
