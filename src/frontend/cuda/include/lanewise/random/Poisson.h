// Poisson-distributed numbers.
#pragma once

namespace __lanewise_random {

/// Above this mean, a normal distribution is close enough.
constexpr double largestExactMean = 4000;

__LW_BOTH unsigned poissonOfNormal(double normal, double mean) {
  return (unsigned)(sqrt(mean) * normal + mean + 0.5);
}

/// Knuth's method, which takes about `mean` uniform numbers.
template <class State> __LW_BOTH unsigned poissonByProduct(State *state, float mean) {
  unsigned count = 0;
  for (float product = expf(mean) * curand_uniform(state); product > 1;
       product *= curand_uniform(state))
    ++count;
  return count;
}

/// PTRS (Hörmann, "The Transformed Rejection Method for Generating Poisson Random Variables",
/// 1993).
template <class State> __LW_BOTH unsigned poissonByRejection(State *state, double mean) {
  const double b = 0.931 + 2.53 * sqrt(mean), a = -0.059 + 0.02483 * b;
  while (true) {
    const double u = curand_uniform_double(state) - 0.5, v = curand_uniform_double(state);
    const double margin = 0.5 - fabs(u), k = floor((2 * a / margin + b) * u + mean + 0.43);
    if (margin >= 0.07 && v <= 0.9277 - 3.6224 / (b - 2))
      return (unsigned)k;
    if (k < 0 || (margin < 0.013 && v > margin))
      continue;
    const double hat = (1.1239 + 1.1328 / (b - 3.4)) / (a / (margin * margin) + b);
    if (log(v * hat) <= k * log(mean) - mean - lgamma(k + 1))
      return (unsigned)k;
  }
}

} // namespace __lanewise_random

template <class State> __LW_BOTH unsigned curand_poisson(State *state, double mean) {
  using namespace __lanewise_random;
  if (mean > largestExactMean)
    return poissonOfNormal(curand_normal_double(state), mean);
  return mean >= 64 ? poissonByRejection(state, mean) : poissonByProduct(state, (float)mean);
}

__LW_BOTH uint4 curand_poisson4(curandStatePhilox4_32_10_t *state, double mean) {
  using namespace __lanewise_random;
  if (mean <= largestExactMean)
    return {curand_poisson(state, mean), curand_poisson(state, mean), curand_poisson(state, mean),
            curand_poisson(state, mean)};
  const double4 normal = curand_normal4_double(state);
  return {poissonOfNormal(normal.x, mean), poissonOfNormal(normal.y, mean),
          poissonOfNormal(normal.z, mean), poissonOfNormal(normal.w, mean)};
}
