// Makes work start by itself, yet not at once.
//
// Most programs wait right after they launch. That thread then runs the work itself, which is much
// cheaper than waking another and being woken by it. So the scheduler's own threads are called only
// a moment later, for whatever is still there.
#pragma once

namespace lanewise::cuda {

/// The caller must hold the API's lock.
void flushSoon();

} // namespace lanewise::cuda
