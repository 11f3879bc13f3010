// The pages behind device, pinned and managed memory. Thread-safe.
//
// Programs that are right on a GPU step a little outside their allocations, where that does no
// harm. So the memory is apart from the host's heap, and has unused bytes on both sides.
//
// That gap is at least as long as the allocation. A pointer that a program has moved outside by
// less, such as `p + n` or `p - first`, then lies in no allocation at all, and a launch never takes
// it for a pointer into the neighbour (`allocations::argumentAt`).
#pragma once

#include <cstddef>

namespace lanewise::cuda::heap {

/// Returns null if there is no room. The size must not be 0.
std::byte *allocate(size_t bytes);
void release(std::byte *start, size_t bytes);

size_t usedBytes();
/// Gives back to the system the pages that are kept for reuse.
void trim();

} // namespace lanewise::cuda::heap
