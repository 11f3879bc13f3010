// Uniform numbers in (0, 1]. Each generator has its own way to make a double.
#pragma once

namespace __lanewise_random {

constexpr double wordScale = 1.0 / 4294967296.0, mantissaScale = 1.0 / 9007199254740992.0;

__LW_BOTH float toFloat(unsigned word) { return word * (float)wordScale + (float)wordScale / 2; }

__LW_BOTH double toDouble(unsigned low, unsigned high) {
  return (low ^ (unsigned long long)high << 21) * mantissaScale + mantissaScale / 2;
}

} // namespace __lanewise_random

__LW_BOTH float curand_uniform(curandState *state) {
  return __lanewise_random::toFloat(curand(state));
}

__LW_BOTH double curand_uniform_double(curandState *state) {
  const unsigned low = curand(state);
  return __lanewise_random::toDouble(low, curand(state));
}

__LW_BOTH float curand_uniform(curandStatePhilox4_32_10_t *state) {
  return __lanewise_random::toFloat(curand(state));
}

__LW_BOTH double curand_uniform_double(curandStatePhilox4_32_10_t *state) {
  return (curand(state) + 1.0) * __lanewise_random::wordScale;
}

__LW_BOTH float4 curand_uniform4(curandStatePhilox4_32_10_t *state) {
  using namespace __lanewise_random;
  const uint4 words = curand4(state);
  return {toFloat(words.x), toFloat(words.y), toFloat(words.z), toFloat(words.w)};
}

__LW_BOTH double2 curand_uniform2_double(curandStatePhilox4_32_10_t *state) {
  using namespace __lanewise_random;
  const uint4 words = curand4(state);
  return {toDouble(words.x, words.y), toDouble(words.z, words.w)};
}

__LW_BOTH double4 curand_uniform4_double(curandStatePhilox4_32_10_t *state) {
  const double2 first = curand_uniform2_double(state), second = curand_uniform2_double(state);
  return {first.x, first.y, second.x, second.y};
}

__LW_BOTH double curand_uniform_double(curandStateMRG32k3a_t *state) {
  return curand_MRG32k3a(state) * (1.0 / __lanewise_random::firstModulus);
}

__LW_BOTH float curand_uniform(curandStateMRG32k3a_t *state) {
  return (float)curand_uniform_double(state);
}
