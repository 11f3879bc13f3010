// What a rule can ask about the kernel or shader that is being checked, and how it reports.
#pragma once

#include "analysis/ControlDependence.h"
#include "analysis/Uniformity.h"
#include "check/Finding.h"
#include "ir/Shader.h"
#include "source-model/SourceMap.h"
#include "source-model/Sources.h"
#include "witness/Search.h"

#include <variant>

namespace lanewise::check {

/// The work-items among which `Scope::Subgroup` is judged: a subgroup, or those of one primitive.
enum class Peers : uint8_t { Subgroup, Primitive };

/// Whether a CUDA thread that returns early counts as missing what comes later.
enum class Returns : uint8_t { Excuse, Count };

/// What a rule has found, in terms of IR. `describe` turns it into a Finding.
struct Violation {
  const Rule *rule = nullptr;
  const llvm::Instruction *instruction = nullptr;
  std::string text = {};
  std::string hint = {};
  /// The branch or operand whose divergence the notes explain, and the verdicts that they use.
  std::variant<std::monostate, DivergentBranch, const llvm::Use *> cause = {};
  Peers peers = Peers::Subgroup;
  std::set<Undecorated> undecorated = {};
  /// Other instructions that have a part in it, such as the other access of a race, with their
  /// notes.
  std::vector<std::pair<const llvm::Instruction *, std::string>> related = {};
  /// A launch in which it happens.
  const witness::Outcome *witness = nullptr;
  /// False if it holds only for some shapes of work-group, which makes it a warning that names one.
  bool isCertain = true;
  /// True if it is a warning for another reason.
  bool isMild = false;
  /// The line whose change would end it, if that is not the line of its branch.
  std::optional<source_model::SourceLine> root = std::nullopt;
  /// A statement that fixes it, when it is put before the `root`.
  std::string insertion = {};
};

/// A branch that keeps work-items from a barrier or a warp operation, and what trials say of it.
struct Absence {
  DivergentBranch divergence;
  witness::Separation separation = {};
  /// It has no witness, and the analysis may well have missed why the work-items agree.
  bool isDoubtful = false;

  /// Gives the violation its cause, its witness and its certainty.
  void explain(Violation &violation) const;
};

/// Returns the words for the array that a call to `lw.descriptor` indexes, for use in a message.
std::string arrayOf(const llvm::CallInst &descriptor);

class RuleContext {
public:
  /// The function's calls must have been inlined. `isCompiled` is true for SPIR-V input.
  /// `isLaunched` is false for a function that is no kernel, and returns to a caller.
  RuleContext(const llvm::Function &function, KnownLaunch launch, bool isCompiled, bool isLaunched,
              const source_model::SourceMap &map, source_model::Sources &sources);

  const llvm::Function &function;
  const Stage stage;
  const bool isCompiled;
  /// Whether the function has work-groups that trials can run.
  const bool isSearchable;
  /// The language's words for a work-item and a work-group, such as "thread" and "block".
  const llvm::StringRef itemWord, groupWord;
  const source_model::SourceMap &map;
  source_model::Sources &sources;

  bool knowsLocalSize() const { return options.localSize.has_value(); }
  source_model::SourceLine lineOf(const llvm::Instruction &instruction);

  const Uniformity &uniformity(Peers peers = Peers::Subgroup);
  const ControlDependence &control(Returns returns = Returns::Count);
  witness::Search &search();
  /// Finds a branch that may keep work-items of a `scope` from reaching the instruction together.
  std::optional<DivergentBranch> divergenceBefore(const llvm::Instruction &instruction, Scope scope,
                                                  Peers peers = Peers::Subgroup,
                                                  Returns returns = Returns::Excuse);
  /// Finds such a branch before `operation`, or before the branch `from` that leads to it. It
  /// passes over those at which trials show that the work-items stay together.
  std::optional<Absence> absenceAt(const llvm::Instruction &operation,
                                   const llvm::Instruction &from, Scope scope, Returns returns);

  std::vector<Violation> violations;
  /// Each cancels the rule's violations at every inlined copy of the instruction, in all kernels.
  std::vector<std::pair<const Rule *, const llvm::Instruction *>> withdrawals;

private:
  /// Whether the branch is uniform in the likeliest size of work-group, if the size is not known.
  bool isLikelyUniform(const llvm::BasicBlock &block, Scope scope);

  const KnownLaunch launch;
  const bool excusesReturns;
  UniformityOptions options;
  std::array<std::optional<Uniformity>, 2> verdicts;
  std::optional<Uniformity> likelyVerdicts;
  /// Without and with returns excused.
  std::array<std::optional<ControlDependence>, 2> dependences;
  std::optional<witness::Search> trials;
};

} // namespace lanewise::check
