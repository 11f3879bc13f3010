// Finds the shortest chain of causes from a verdict to a source of divergence.
#pragma once

#include "analysis/Engine.h"

#include <deque>

namespace lanewise::uniformity {

/// A breadth-first search over the reasons that solved engines can give.
class Explanation {
public:
  static std::vector<Cause> of(Engine &engine, const llvm::Value &value);
  static std::vector<Cause> of(Engine &engine, const llvm::Use &use);

private:
  struct Subject {
    Engine *engine;
    ItemId item;
    /// The link that led here, or `none`.
    uint32_t link;
  };
  struct Link {
    Cause cause;
    uint32_t previous;
  };

  explicit Explanation(Scope scope) : scope(scope) {}

  std::vector<Cause> search();
  void expand(const Subject &subject);
  void expandArgument(const Subject &subject, const llvm::Argument &argument);
  void expandMerge(const Subject &subject, ItemId merge);
  void expandMemory(const Subject &subject, const Slots::Read &read);
  void expandCall(const Subject &subject, const llvm::CallBase &call);
  /// These three add a link about the subject. The first does only if the operand is to blame.
  bool blameOperand(const Subject &subject, Engine &engine, const Engine::Operand &operand,
                    const Engine::Place &place);
  void blame(const Subject &subject, Engine &engine, Cause cause);
  void end(const Subject &subject, Cause::Kind kind);

  /// The verdict that is explained. Only what is no wider can be a reason for it.
  const Scope scope;
  std::deque<Subject> subjects;
  std::vector<Link> links;
  llvm::DenseSet<std::pair<const Engine *, ItemId>> seen;
  /// Of the subject being expanded, the versions whose reasons are yet to be looked at.
  llvm::SmallVector<ItemId> versions;
  /// The last link of a complete chain.
  uint32_t found = none;
};

} // namespace lanewise::uniformity
