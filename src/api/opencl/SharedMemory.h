// Shared virtual memory. Kernels run in the host's address space, so all its kinds are plain
// memory, and mapping or migrating it only orders commands.
#pragma once

#include "runtime/Allocations.h"

namespace lanewise::opencl {

/// The result of clSVMAlloc that holds the address.
std::optional<Allocation> sharedAllocationAt(const void *address);

} // namespace lanewise::opencl
