// The sanitizer's probes for memory accesses, and for uses of values that were never set.
//
// The kernel tests the bounds and the alignment of an access by itself. It calls the monitor only
// if that fails or the object is watched, and leaves the access out if the monitor refuses it:
//
//     refused = probe(site, needed: !(offset <= size - bytes) || isWatched, object, offset);
//     value = refused ? 0 : *pointer;
#pragma once

#include "instrument/ProbeWriter.h"

namespace lanewise {

struct ProbedAccess {
  llvm::Instruction *instruction;
  uint32_t site;
};

/// Returns the accesses that may reach local or global memory. They must be simple
/// (SimpleAccesses.h).
std::vector<ProbedAccess> probeAccesses(ProbeWriter &probes);

} // namespace lanewise
