// The rules for comparisons and quotients in which a work-item's place in its group drops out.
//
// All rest on one fact. If `0 <= r < step`, then `(step * u + r) / step` rounds down to u. So the
// quotient is as uniform as u, whatever r is, and so is the sign of the sum. With r as the local id
// and the local size as the step, that covers:
//
//     (group_id * local_size + local_id) / local_size
//     for (i = local_id; i < n * local_size; i += local_size)     // the sign of i - n * local_size
//     for (i = local_id; i < n + local_id; i += pitch)            // where r is 0
#pragma once

#include "analysis/FactTable.h"

namespace lanewise::uniformity {

/// Widens the scope of `result` if the instruction is such a comparison, quotient or rounding.
void applyQuotients(const llvm::Instruction &instruction, llvm::ArrayRef<Fact> operands,
                    Engine &engine, FactTable &facts, const UseSite &site, Fact &result);

} // namespace lanewise::uniformity
