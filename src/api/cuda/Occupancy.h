// How many blocks a multiprocessor holds, by the rules of compute capability 8.0.
#pragma once

#include "api/cuda/Program.h"

namespace lanewise::cuda {

/// 0 if a block of that size cannot be launched.
int residentBlocks(const Kernel &kernel, uint64_t threads, size_t dynamicSharedBytes);

} // namespace lanewise::cuda
