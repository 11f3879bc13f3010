// Normal and log-normal numbers, by the Box-Muller transform. That makes two at a time, and a state
// keeps the second for the next call.
#pragma once

namespace __lanewise_random {

constexpr double fullTurn = 6.283185307179586;

__LW_BOTH float2 boxMuller(float u, float v) {
  const float radius = sqrtf(-2 * logf(u)), angle = v * (float)fullTurn;
  return {radius * sinf(angle), radius * cosf(angle)};
}

__LW_BOTH double2 boxMuller(double u, double v) {
  const double radius = sqrt(-2 * log(u)), angle = v * fullTurn;
  return {radius * sin(angle), radius * cos(angle)};
}

__LW_BOTH float logNormal(float x, float mean, float deviation) {
  return expf(mean + deviation * x);
}
__LW_BOTH double logNormal(double x, double mean, double deviation) {
  return exp(mean + deviation * x);
}

template <class Pair, class Real> __LW_BOTH Pair logNormal2(Pair x, Real mean, Real deviation) {
  return {logNormal(x.x, mean, deviation), logNormal(x.y, mean, deviation)};
}

template <class Quad, class Real> __LW_BOTH Quad logNormal4(Quad x, Real mean, Real deviation) {
  return {logNormal(x.x, mean, deviation), logNormal(x.y, mean, deviation),
          logNormal(x.z, mean, deviation), logNormal(x.w, mean, deviation)};
}

} // namespace __lanewise_random

template <class State> __LW_BOTH float2 curand_normal2(State *state) {
  const float u = curand_uniform(state);
  return __lanewise_random::boxMuller(u, curand_uniform(state));
}

template <class State> __LW_BOTH double2 curand_normal2_double(State *state) {
  const double u = curand_uniform_double(state);
  return __lanewise_random::boxMuller(u, curand_uniform_double(state));
}

__LW_BOTH double2 curand_normal2_double(curandStatePhilox4_32_10_t *state) {
  const double2 u = curand_uniform2_double(state);
  return __lanewise_random::boxMuller(u.x, u.y);
}

__LW_BOTH float4 curand_normal4(curandStatePhilox4_32_10_t *state) {
  using namespace __lanewise_random;
  const float4 u = curand_uniform4(state);
  const float2 first = boxMuller(u.x, u.y), second = boxMuller(u.z, u.w);
  return {first.x, first.y, second.x, second.y};
}

__LW_BOTH double4 curand_normal4_double(curandStatePhilox4_32_10_t *state) {
  const double2 first = curand_normal2_double(state), second = curand_normal2_double(state);
  return {first.x, first.y, second.x, second.y};
}

#define __LW_LOG_NORMAL(Result, Real, count, suffix)                                               \
  template <class State>                                                                           \
  __LW_BOTH Result curand_log_normal##count##suffix(State *state, Real mean, Real deviation) {     \
    return __lanewise_random::logNormal##count(curand_normal##count##suffix(state), mean,          \
                                               deviation);                                         \
  }
__LW_LOG_NORMAL(float2, float, 2, )
__LW_LOG_NORMAL(float4, float, 4, )
__LW_LOG_NORMAL(double2, double, 2, _double)
__LW_LOG_NORMAL(double4, double, 4, _double)
#undef __LW_LOG_NORMAL

// The flag tells the distribution of the number that is kept, or is 0.
#define __LW_ONE_OF_TWO(Real, suffix, kind, name, parameters, ...)                                 \
  template <class State> __LW_BOTH Real name##suffix parameters {                                  \
    if (state->boxmuller_flag##suffix == kind) {                                                   \
      state->boxmuller_flag##suffix = 0;                                                           \
      return state->boxmuller_extra##suffix;                                                       \
    }                                                                                              \
    const Real##2 pair = name##2##suffix(__VA_ARGS__);                                             \
    state->boxmuller_flag##suffix = kind;                                                          \
    state->boxmuller_extra##suffix = pair.y;                                                       \
    return pair.x;                                                                                 \
  }
__LW_ONE_OF_TWO(float, , 1, curand_normal, (State * state), state)
__LW_ONE_OF_TWO(double, _double, 1, curand_normal, (State * state), state)
__LW_ONE_OF_TWO(float, , 2, curand_log_normal, (State * state, float mean, float deviation), state,
                mean, deviation)
__LW_ONE_OF_TWO(double, _double, 2, curand_log_normal,
                (State * state, double mean, double deviation), state, mean, deviation)
#undef __LW_ONE_OF_TWO
