// Philox4x32-10 (Salmon and others, "Parallel Random Numbers: As Easy as 1, 2, 3", 2011). The seed
// is the key, and the subsequence is the upper half of the counter.
#pragma once

typedef struct curandStatePhilox4_32_10 {
  uint4 ctr, output;
  uint2 key;
  /// How many words of `output` are used up.
  unsigned STATE;
  int boxmuller_flag, boxmuller_flag_double;
  float boxmuller_extra;
  double boxmuller_extra_double;
} curandStatePhilox4_32_10_t;

__LW_BOTH uint4 curand_Philox4x32_10(uint4 counter, uint2 key) {
  for (int round = 0; round < 10; ++round) {
    const unsigned long long first = 0xD2511F53ULL * counter.x, second = 0xCD9E8D57ULL * counter.z;
    counter = {(unsigned)(second >> 32) ^ counter.y ^ key.x, (unsigned)second,
               (unsigned)(first >> 32) ^ counter.w ^ key.y, (unsigned)first};
    key = {key.x + 0x9E3779B9, key.y + 0xBB67AE85};
  }
  return counter;
}

namespace __lanewise_random {

__LW_BOTH void advance(curandStatePhilox4_32_10_t *state, unsigned long long blocks,
                       unsigned long long subsequences) {
  const uint4 old = state->ctr;
  const unsigned long long low = ((unsigned long long)old.y << 32 | old.x) + blocks;
  const unsigned long long high =
      ((unsigned long long)old.w << 32 | old.z) + subsequences + (low < blocks);
  state->ctr = {(unsigned)low, (unsigned)(low >> 32), (unsigned)high, (unsigned)(high >> 32)};
  state->output = curand_Philox4x32_10(state->ctr, state->key);
}

} // namespace __lanewise_random

__LW_BOTH unsigned curand(curandStatePhilox4_32_10_t *state) {
  const uint4 words = state->output;
  const unsigned used = state->STATE;
  state->STATE = (used + 1) % 4;
  if (used == 3)
    __lanewise_random::advance(state, 1, 0);
  return used == 0 ? words.x : used == 1 ? words.y : used == 2 ? words.z : words.w;
}

__LW_BOTH uint4 curand4(curandStatePhilox4_32_10_t *state) {
  const uint4 old = state->output;
  __lanewise_random::advance(state, 1, 0);
  const uint4 next = state->output;
  return state->STATE == 0   ? old
         : state->STATE == 1 ? uint4{old.y, old.z, old.w, next.x}
         : state->STATE == 2 ? uint4{old.z, old.w, next.x, next.y}
                             : uint4{old.w, next.x, next.y, next.z};
}

__LW_BOTH void skipahead(unsigned long long count, curandStatePhilox4_32_10_t *state) {
  const unsigned used = state->STATE + count % 4;
  state->STATE = used % 4;
  __lanewise_random::advance(state, count / 4 + used / 4, 0);
}

__LW_BOTH void skipahead_sequence(unsigned long long count, curandStatePhilox4_32_10_t *state) {
  __lanewise_random::advance(state, 0, count);
}

__LW_BOTH void curand_init(unsigned long long seed, unsigned long long subsequence,
                           unsigned long long offset, curandStatePhilox4_32_10_t *state) {
  *state = {};
  state->key = {(unsigned)seed, (unsigned)(seed >> 32)};
  state->STATE = offset % 4;
  __lanewise_random::advance(state, offset / 4, subsequence);
}
