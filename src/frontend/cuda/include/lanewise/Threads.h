// A thread's place in the launch, barriers, and the operations of a warp.
#pragma once

#include "Library.h"
#include "Vectors.h"

// The front end reads these from registers.
extern const __device__ uint3 threadIdx, blockIdx;
extern const __device__ dim3 blockDim, gridDim;
static constexpr int warpSize = 32;

// __syncthreads is clang's own.
__LW_DEVICE int __syncthreads_and(int condition) { return __nvvm_bar0_and(condition); }
__LW_DEVICE int __syncthreads_or(int condition) { return __nvvm_bar0_or(condition); }
__LW_DEVICE int __syncthreads_count(int condition) { return __nvvm_bar0_popc(condition); }
__LW_DEVICE void __threadfence_block() { __nvvm_membar_cta(); }
__LW_DEVICE void __threadfence() { __nvvm_membar_gl(); }
__LW_DEVICE void __threadfence_system() { __nvvm_membar_sys(); }
__LW_DEVICE void __trap() { __builtin_trap(); }
__LW_DEVICE void __brkpt() { __builtin_trap(); }
// Launches of a stream never overlap here, so a kernel has nothing to wait for or to announce.
__LW_WEAK void cudaGridDependencySynchronize() {}
__LW_WEAK void cudaTriggerProgrammaticLaunchCompletion() {}
// There are no hardware counters to raise.
__LW_WEAK void __prof_trigger(int) {}
// Any time up to twice the operand is allowed, so also none.
__LW_DEVICE void __nanosleep(unsigned) {}

__LW_DEVICE void __syncwarp(unsigned mask = ~0U) { __nvvm_bar_warp_sync(mask); }
__LW_DEVICE unsigned __activemask() { return __nvvm_activemask(); }
__LW_DEVICE int __all_sync(unsigned mask, int vote) { return __nvvm_vote_all_sync(mask, vote); }
__LW_DEVICE int __any_sync(unsigned mask, int vote) { return __nvvm_vote_any_sync(mask, vote); }
__LW_DEVICE int __uni_sync(unsigned mask, int vote) { return __nvvm_vote_uni_sync(mask, vote); }
__LW_DEVICE unsigned __ballot_sync(unsigned mask, int vote) {
  return __nvvm_vote_ballot_sync(mask, vote);
}
__LW_DEVICE int __all(int vote) { return __nvvm_vote_all(vote); }
__LW_DEVICE int __any(int vote) { return __nvvm_vote_any(vote); }
__LW_DEVICE unsigned __ballot(int vote) { return __nvvm_vote_ballot(vote); }

/// Exchanges a value of any type as 32-bit words. `_Mode::word` takes one and then the operands.
template <class _Mode, unsigned _Offset = 0, class _Tp, class... _Operands>
__LW_DEVICE _Tp __lw_by_words(_Tp value, _Operands... operands) {
  constexpr unsigned bytes = sizeof(_Tp) - _Offset < 4 ? sizeof(_Tp) - _Offset : 4;
  int word = 0;
  __builtin_memcpy(&word, (char *)&value + _Offset, bytes);
  word = _Mode::word(word, operands...);
  __builtin_memcpy((char *)&value + _Offset, &word, bytes);
  if constexpr (_Offset + 4 < sizeof(_Tp))
    return __lw_by_words<_Mode, _Offset + 4>(value, operands...);
  return value;
}

// Clang offers the forms without a mask only for processors before Volta.
#define __LW_SHUFFLE_MODE(mode, bound)                                                             \
  __device__ int __lw_unmasked_##mode(int, int, int) __asm("llvm.nvvm.shfl." #mode ".i32");        \
  struct __lw_##mode {                                                                             \
    static __device__ int word(int value, int lane, int width) {                                   \
      return __lw_unmasked_##mode(value, lane, (warpSize - width) << 8 | bound);                   \
    }                                                                                              \
    static __device__ int word(int value, int lane, int width, unsigned mask) {                    \
      return __nvvm_shfl_sync_##mode##_i32(mask, value, lane, (warpSize - width) << 8 | bound);    \
    }                                                                                              \
  };
__LW_SHUFFLE_MODE(idx, 31)
__LW_SHUFFLE_MODE(up, 0)
__LW_SHUFFLE_MODE(down, 31)
__LW_SHUFFLE_MODE(bfly, 31)

#define __LW_SHUFFLE_OF(T, name, mode)                                                             \
  __LW_WEAK T name##_sync(unsigned mask, T value, int lane, int width = warpSize) {                \
    return __lw_by_words<__lw_##mode>(value, lane, width, mask);                                   \
  }                                                                                                \
  __LW_WEAK T name(T value, int lane, int width = warpSize) {                                      \
    return __lw_by_words<__lw_##mode>(value, lane, width);                                         \
  }
#define __LW_SHUFFLES_OF(T)                                                                        \
  __LW_SHUFFLE_OF(T, __shfl, idx)                                                                  \
  __LW_SHUFFLE_OF(T, __shfl_up, up)                                                                \
  __LW_SHUFFLE_OF(T, __shfl_down, down)                                                            \
  __LW_SHUFFLE_OF(T, __shfl_xor, bfly)

#define __LW_EXCHANGES_OF(T, Bits, suffix)                                                         \
  __LW_SHUFFLES_OF(T)                                                                              \
  __LW_DEVICE unsigned __match_any_sync(unsigned mask, T value) {                                  \
    return __nvvm_match_any_sync_##suffix(mask, __builtin_bit_cast(Bits, value));                  \
  }                                                                                                \
  __LW_DEVICE unsigned __match_all_sync(unsigned mask, T value, int *agree) {                      \
    return __nvvm_match_all_sync_##suffix##p(mask, __builtin_bit_cast(Bits, value), agree);        \
  }
__LW_EXCHANGES_OF(int, int, i32)
__LW_EXCHANGES_OF(unsigned, int, i32)
__LW_EXCHANGES_OF(float, int, i32)
__LW_EXCHANGES_OF(long, long, i64)
__LW_EXCHANGES_OF(unsigned long, long, i64)
__LW_EXCHANGES_OF(long long, long, i64)
__LW_EXCHANGES_OF(unsigned long long, long, i64)
__LW_EXCHANGES_OF(double, long, i64)

// Clang offers these only from Ampere on.
#define __LW_REDUCE(name, T, operation)                                                            \
  __device__ int __lw_redux_##operation##_##T(int, int) __asm("llvm.nvvm.redux.sync." #operation); \
  __LW_DEVICE T __reduce_##name##_sync(unsigned mask, T value) {                                   \
    return __lw_redux_##operation##_##T(value, mask);                                              \
  }
__LW_REDUCE(add, int, add)
__LW_REDUCE(add, unsigned, add)
__LW_REDUCE(min, int, min)
__LW_REDUCE(min, unsigned, umin)
__LW_REDUCE(max, int, max)
__LW_REDUCE(max, unsigned, umax)
__LW_REDUCE(and, unsigned, and)
__LW_REDUCE(or, unsigned, or)
__LW_REDUCE(xor, unsigned, xor)
