// Finds the line before which a barrier would end a race.
#pragma once

#include "check/RuleContext.h"

namespace lanewise::check {

struct BarrierPlace {
  source_model::SourceLine line;
  /// Whether the line begins a statement of a block, so that another can be inserted before it.
  bool isStatement = false;
  /// The access or branch that the barrier would come before, and the work-items that it is for.
  const llvm::Instruction *next = nullptr;
  Scope scope = Scope::WorkGroup;

  /// Whether a barrier here would end that race too.
  bool separates(const witness::Race &race) const;
};

/// The place is one that the whole `scope` passes together between the two accesses. There is none
/// if both are in one statement, or under one divergent branch.
std::optional<BarrierPlace> placeForBarrier(const witness::Race &race, Scope scope,
                                            RuleContext &context);

} // namespace lanewise::check
