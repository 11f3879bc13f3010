// The sanitizer's probes for what is no access: barriers, fences and hand-offs, which order
// accesses, and warp operations, traps and the heap.
#pragma once

#include "instrument/AccessProbes.h"

namespace lanewise {

void probeSynchronization(ProbeWriter &probes, llvm::ArrayRef<ProbedAccess> accesses);

} // namespace lanewise
