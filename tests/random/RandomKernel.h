// Random kernels in OpenCL C, for the launches of Trial.h.
#pragma once

#include <cstdint>
#include <string>

namespace lanewise::test {

/// The kernel `k` always ends, has no undefined behaviour, and writes the same words in whatever
/// order its work-items run. Removing a line keeps it free of races.
std::string randomKernel(uint64_t seed);

} // namespace lanewise::test
