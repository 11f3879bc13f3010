// Tells the user why a kernel has ended early.
#pragma once

#include "api/cuda/Program.h"
#include "instrument/TrapLog.h"
#include "runtime/FaultCatcher.h"

namespace lanewise::cuda {

/// Writes to standard error, and returns CUDA's code for what has happened.
cudaError_t reportFault(const Kernel &kernel, const Fault &fault, const TrapLog &log);

} // namespace lanewise::cuda
