// A thread's place in the launch, barriers, and the operations of a warp.
#pragma once

#include "Vectors.h"

#define LW_AXIS(register, axis)                                                                    \
  __declspec(property(get = __##axis)) unsigned axis;                                              \
  static __device__ unsigned __##axis() { return __nvvm_read_ptx_sreg_##register##_##axis(); }
#define LW_PLACE(name, register)                                                                   \
  struct __lw_##name {                                                                             \
    LW_AXIS(register, x)                                                                           \
    LW_AXIS(register, y)                                                                           \
    LW_AXIS(register, z)                                                                           \
    __device__ operator uint3() const { return {x, y, z}; }                                        \
    __device__ operator dim3() const { return {x, y, z}; }                                         \
  };                                                                                               \
  static constexpr __device__ __lw_##name name{};
LW_PLACE(threadIdx, tid)
LW_PLACE(blockIdx, ctaid)
LW_PLACE(blockDim, ntid)
LW_PLACE(gridDim, nctaid)
static constexpr int warpSize = 32;

// __syncthreads is clang's own.
LW_DEVICE int __syncthreads_and(int condition) { return __nvvm_bar0_and(condition); }
LW_DEVICE int __syncthreads_or(int condition) { return __nvvm_bar0_or(condition); }
LW_DEVICE int __syncthreads_count(int condition) { return __nvvm_bar0_popc(condition); }
LW_DEVICE void __threadfence_block() { __nvvm_membar_cta(); }
LW_DEVICE void __threadfence() { __nvvm_membar_gl(); }
LW_DEVICE void __threadfence_system() { __nvvm_membar_sys(); }
LW_DEVICE void __trap() { __builtin_trap(); }
// Any time up to twice the operand is allowed, so also none.
LW_DEVICE void __nanosleep(unsigned) {}

LW_DEVICE void __syncwarp(unsigned mask = ~0U) { __nvvm_bar_warp_sync(mask); }
LW_DEVICE unsigned __activemask() { return __nvvm_activemask(); }
LW_DEVICE int __all_sync(unsigned mask, int vote) { return __nvvm_vote_all_sync(mask, vote); }
LW_DEVICE int __any_sync(unsigned mask, int vote) { return __nvvm_vote_any_sync(mask, vote); }
LW_DEVICE int __uni_sync(unsigned mask, int vote) { return __nvvm_vote_uni_sync(mask, vote); }
LW_DEVICE unsigned __ballot_sync(unsigned mask, int vote) {
  return __nvvm_vote_ballot_sync(mask, vote);
}
LW_DEVICE int __all(int vote) { return __nvvm_vote_all(vote); }
LW_DEVICE int __any(int vote) { return __nvvm_vote_any(vote); }
LW_DEVICE unsigned __ballot(int vote) { return __nvvm_vote_ballot(vote); }

/// Exchanges a value of any type as 32-bit words. `exchange` takes a word and then the operands.
template <auto exchange, unsigned index = 0, class T, class... Operands>
LW_DEVICE T __lw_by_words(T value, Operands... operands) {
  constexpr unsigned bytes = sizeof(T) - 4 * index < 4 ? sizeof(T) - 4 * index : 4;
  int word = 0;
  __builtin_memcpy(&word, (char *)&value + 4 * index, bytes);
  word = exchange(word, operands...);
  __builtin_memcpy((char *)&value + 4 * index, &word, bytes);
  if constexpr (4 * index + 4 < sizeof(T))
    return __lw_by_words<exchange, index + 1>(value, operands...);
  return value;
}

#define LW_SHUFFLE_OF(T, name, bound)                                                              \
  LW_DEVICE T name##_sync(unsigned mask, T value, int lane, int width = warpSize) {                \
    return __lw_by_words<__lw##name##_sync>(value, mask, lane, (warpSize - width) << 8 | bound);   \
  }                                                                                                \
  LW_DEVICE T name(T value, int lane, int width = warpSize) {                                      \
    return __lw_by_words<__lw##name>(value, lane, (warpSize - width) << 8 | bound);                \
  }
#define LW_SHUFFLES_OF(T)                                                                          \
  LW_SHUFFLE_OF(T, __shfl, 31)                                                                     \
  LW_SHUFFLE_OF(T, __shfl_up, 0)                                                                   \
  LW_SHUFFLE_OF(T, __shfl_down, 31)                                                                \
  LW_SHUFFLE_OF(T, __shfl_xor, 31)
// Clang offers the forms without a mask only for processors before Volta.
#define LW_SHUFFLE(name, mode)                                                                     \
  __device__ int __lw##name(int, int, int) __asm("llvm.nvvm.shfl." #mode ".i32");                  \
  LW_DEVICE int __lw##name##_sync(int word, unsigned mask, int lane, int bounds) {                 \
    return __nvvm_shfl_sync_##mode##_i32(mask, word, lane, bounds);                                \
  }
LW_SHUFFLE(__shfl, idx)
LW_SHUFFLE(__shfl_up, up)
LW_SHUFFLE(__shfl_down, down)
LW_SHUFFLE(__shfl_xor, bfly)

#define LW_EXCHANGES_OF(T, Bits, suffix)                                                           \
  LW_SHUFFLES_OF(T)                                                                                \
  LW_DEVICE unsigned __match_any_sync(unsigned mask, T value) {                                    \
    return __nvvm_match_any_sync_##suffix(mask, __builtin_bit_cast(Bits, value));                  \
  }                                                                                                \
  LW_DEVICE unsigned __match_all_sync(unsigned mask, T value, int *agree) {                        \
    return __nvvm_match_all_sync_##suffix##p(mask, __builtin_bit_cast(Bits, value), agree);        \
  }
LW_EXCHANGES_OF(int, int, i32)
LW_EXCHANGES_OF(unsigned, int, i32)
LW_EXCHANGES_OF(float, int, i32)
LW_EXCHANGES_OF(long, long, i64)
LW_EXCHANGES_OF(unsigned long, long, i64)
LW_EXCHANGES_OF(long long, long, i64)
LW_EXCHANGES_OF(unsigned long long, long, i64)
LW_EXCHANGES_OF(double, long, i64)

// Clang offers these only from Ampere on.
#define LW_REDUCE(name, T, operation)                                                              \
  __device__ int __lw_redux_##operation##_##T(int, int) __asm("llvm.nvvm.redux.sync." #operation); \
  LW_DEVICE T __reduce_##name##_sync(unsigned mask, T value) {                                     \
    return __lw_redux_##operation##_##T(value, mask);                                              \
  }
LW_REDUCE(add, int, add)
LW_REDUCE(add, unsigned, add)
LW_REDUCE(min, int, min)
LW_REDUCE(min, unsigned, umin)
LW_REDUCE(max, int, max)
LW_REDUCE(max, unsigned, umax)
LW_REDUCE(and, unsigned, and)
LW_REDUCE(or, unsigned, or)
LW_REDUCE(xor, unsigned, xor)
