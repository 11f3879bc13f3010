// Random CUDA kernels with races, overruns and wrong masks, for the rules that need a witness.
#pragma once

#include <cstdint>
#include <string>

namespace lanewise::test {

/// The parameters are `(unsigned *g, const float *data, unsigned *out, unsigned n, unsigned m)`.
/// For blocks of up to 1,024 threads and any `n` and `m`, the buffers need `sloppyWords` words
/// each. Every statement has its own line, and the branches on data all test `data[0] > 0`.
std::string sloppyKernel(uint64_t seed);

constexpr unsigned sloppyWords = 4096;

} // namespace lanewise::test
