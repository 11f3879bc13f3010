// The words for a witness: its work-items, its memory and its launch.
#pragma once

#include "check/RuleContext.h"

namespace lanewise::check {

/// `thread [3,0,0]`, and with `withGroup`, `thread [3,0,0] of block [1,0,0]`.
std::string nameOf(const witness::WorkItem &item, bool withGroup, const RuleContext &context);

/// `'tile[3][1]'`.
std::string nameOf(const witness::Location &location, const RuleContext &context);

/// `a block of 16x16 threads`.
std::string shapeOf(const witness::Outcome &outcome, const RuleContext &context);

/// The note that says how to run a witness: `this happens in 2 blocks of 64 threads, with n = 97`.
std::string launchOf(const witness::Outcome &outcome, const RuleContext &context);

} // namespace lanewise::check
