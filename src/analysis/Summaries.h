// What is known across calls: each function is analyzed once for each context that it is called in.
#pragma once

#include "analysis/Engine.h"

#include <deque>

namespace lanewise::uniformity {

/// Whether a call is sure to run the body that the module has.
bool hasKnownBody(const llvm::Function &function);

/// The calls of a function that only the module can call, and only directly.
std::optional<llvm::SmallVector<const llvm::CallBase *>> allCallsOf(const llvm::Function &function);

class Summaries {
public:
  Summaries(const UniformityOptions &options, ModuleUniformity::TargetLookup targetOf)
      : options(options), lookUpTarget(std::move(targetOf)) {}

  /// The verdicts that hold for every call of the function.
  Engine &of(const llvm::Function &function);
  /// The verdicts for one kind of call. Null in a recursion, or past a limit.
  Engine *forCall(const llvm::Function &callee, const Context &context);

  Model &modelFor(const llvm::Function &function);
  /// Null unless the target has branches that diverge.
  const llvm::TargetTransformInfo *targetOf(const llvm::Function &function) const;

  const UniformityOptions options;

private:
  struct Analysis {
    Context context;
    /// Null while it is being made.
    std::unique_ptr<Engine> engine = nullptr;
  };
  struct Known {
    std::deque<Analysis> analyses;
    Engine *general = nullptr;
    bool isSought = false;
  };

  Known &knownAbout(const llvm::Function &function);
  Engine *analyze(const llvm::Function &function, const Context &context);
  Context unknownCallers(const llvm::Function &function);
  std::optional<Context> knownCallers(const llvm::Function &function);

  const ModuleUniformity::TargetLookup lookUpTarget;
  std::optional<Model> model;
  llvm::DenseMap<const llvm::Function *, std::unique_ptr<Known>> functions;
  /// Of analyses that wait for another one.
  unsigned depth = 0;
};

} // namespace lanewise::uniformity
