// Random CUDA kernels whose threads depend on being scheduled independently.
#pragma once

#include "random/kernel/RandomKernel.h"

namespace lanewise::test {

/// Its threads meet at warp operations from different branches and iterations, take locks, wait for
/// later threads and blocks, and use named and grid barriers. It has one right result.
RandomKernel randomThreadKernel(uint64_t seed);

} // namespace lanewise::test
