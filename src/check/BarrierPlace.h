// Finds the line before which a barrier would end a race.
#pragma once

#include "check/RuleContext.h"

namespace lanewise::check {

struct BarrierPlace {
  source_model::SourceLine line;
  /// Whether the line begins a statement of a block, so that another can be inserted before it.
  bool isStatement = false;
};

/// The place is one that the whole `scope` passes together between the two accesses. There is none
/// if both are in one statement, or under one divergent branch.
std::optional<BarrierPlace> placeForBarrier(const witness::Race &race, Scope scope,
                                            RuleContext &context);

} // namespace lanewise::check
