// The profiler's probes. docs/profile.md defines what they count.
#pragma once

#include "instrument/ProbeWriter.h"

namespace lanewise {

/// Ends each block that has a line with a tally. This comes before inlining, which cuts blocks.
void tallyBlocks(ProbeWriter &probes, llvm::Function &function);

/// Probes each access that may reach more than private memory.
void countTransfers(ProbeWriter &probes);

} // namespace lanewise
