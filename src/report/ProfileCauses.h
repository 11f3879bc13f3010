// Matches what a kernel was measured to waste with the analysis's chains of causes.
#pragma once

#include "report/Profile.h"

namespace lanewise::report {

/// For a line and an index in its `accesses`, the transactions beyond the fewest at each column.
/// They tell which of the two loads is to blame in `a[i] + a[32 * i]`.
using ExcessByColumn = std::map<std::pair<SourceLine, unsigned>, std::map<unsigned, uint64_t>>;

/// Analyzes `copy`, which changes its IR, and gives a reason to each waste of `kernel` that has
/// none yet. The first copy also supplies the excerpts.
llvm::Error addCauses(CountedKernel &copy, const ExcessByColumn &columns,
                      source_model::Sources &sources, KernelProfile &kernel);

} // namespace lanewise::report
