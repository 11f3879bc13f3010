// Solves one function for one calling context, as an optimistic dataflow problem: each definition
// starts out uniform in the dispatch, and is narrowed until nothing changes. The transfer functions
// are those of a subclass: LLVM's in PlainRules.cpp, or ours in RefinedRules.cpp.
#pragma once

#include "analysis/Control.h"
#include "analysis/Fact.h"
#include "analysis/Loans.h"
#include "analysis/Model.h"

namespace lanewise::uniformity {

/// A calling context: what is known about a function's arguments, and about the launch.
struct CallContext {
  struct Passed {
    Scope scope = Scope::Dispatch;
    /// For a pointer, the scope within which one address names the same memory.
    Scope sharing = Scope::None;
    Loan loan = {};

    bool operator==(const Passed &) const = default;
  };

  llvm::SmallVector<Passed, 8> arguments;
  LaunchGeometry geometry;

  /// Weakens this context until it also describes the calls that `other` describes.
  void unite(const CallContext &other);
  bool operator==(const CallContext &) const = default;
};

class Engine {
public:
  Engine(const llvm::Function &function, CallContext context, Summaries &summaries);
  virtual ~Engine() = default;

  void solve();

  virtual Fact factOf(DefId def) const = 0;
  virtual Fact factAt(const OperandRef &operand, const UseSite &site) = 0;
  /// Where no work-item gets, none can disagree with another, so everything is uniform.
  virtual bool isReached(NodeId) const { return true; }
  Fact returned() const { return factOf(defs.size() - 1); }
  Shape shapeOf(const llvm::Value &value) const;
  Shape shapeAt(const llvm::Use &use);
  Scope branchScope(const llvm::BasicBlock &block) const;
  /// Whether the definition is a phi in the header of a natural loop whose lanes are in step.
  bool headsOrderlyLoop(DefId id) const;
  /// Returns the context that the call gives its callee, or nothing if the call is unreachable.
  std::optional<CallContext> contextOf(const llvm::CallBase &call);

  const llvm::Function &function;
  const CallContext context;
  Summaries &summaries;
  Model &model;
  const llvm::TargetTransformInfo *const target;
  const DefTable defs;
  const FlowGraph &graph = defs.graph;
  Worklist worklist{defs};
  Control control;
  /// The scope that is assumed for the result of a call of the function to itself in this context,
  /// and whether there is such a call.
  Scope assumedResult = Scope::Dispatch;
  bool isRecursive = false;

private:
  /// Evaluates the definition, notifies its watchers if it has changed, and returns its scope.
  virtual Scope update(DefId def) = 0;
};

std::unique_ptr<Engine> withPlainRules(const llvm::Function &, const CallContext &, Summaries &);
std::unique_ptr<Engine> withRefinedRules(const llvm::Function &, const CallContext &, Summaries &);

/// Returns the operand that chooses the terminator's successor, or null if none does.
const llvm::Value *conditionOf(const llvm::Instruction &terminator);

/// Returns the shortest chain of causes from a verdict to a source of divergence.
std::vector<Cause> causesOf(Engine &engine, const llvm::Value &value);
std::vector<Cause> causesOf(Engine &engine, const llvm::Use &use);

/// Prints a solved engine's verdicts in the layout of LLVM's `print<uniformity>`.
void printAsLLVM(Engine &engine, llvm::raw_ostream &out);

} // namespace lanewise::uniformity
