// Turns a rule's violation, which is about IR, into a finding about the source.
#pragma once

#include "check/RuleContext.h"
#include "source-model/Explainer.h"

namespace lanewise::check {

/// Whether a comment silences the rule at the operation, at the branch that causes it, at the other
/// access of a race, or at a call that leads to one of these.
bool isSuppressed(const Violation &violation, source_model::Sources &sources);

Finding describe(const Violation &violation, const RuleLevels &levels, RuleContext &context);

} // namespace lanewise::check
