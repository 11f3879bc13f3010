// What a subgroup's memory accesses would cost on a GPU, in sectors and wavefronts.
#pragma once

#include "exec/interp/Accesses.h"

namespace lanewise::interp {

/// Adds the requests for one access of an instruction. `lanes` holds that access for each active
/// lane whose address is in `space`.
void countRequests(llvm::ArrayRef<Access> lanes, AddressSpace space, LineCounts &line);

} // namespace lanewise::interp
