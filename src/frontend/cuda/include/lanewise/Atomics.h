// The atomic functions. All are relaxed, and `_block` and `_system` change nothing.
#pragma once

#define LW_ATOMIC(name, T, parameters, ...)                                                        \
  LW_DEVICE T name parameters { __VA_ARGS__; }                                                     \
  LW_DEVICE T name##_block parameters { __VA_ARGS__; }                                             \
  LW_DEVICE T name##_system parameters { __VA_ARGS__; }
#define LW_UPDATE(name, T, builtin)                                                                \
  LW_ATOMIC(name, T, (T * address, T value), return builtin(address, value, __ATOMIC_RELAXED))
#define LW_COMPARE_AND_SWAP(T)                                                                     \
  LW_ATOMIC(atomicCAS, T, (T * address, T expected, T value),                                      \
            __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED,        \
                                        __ATOMIC_RELAXED);                                         \
            return expected)
#define LW_INTEGER_ATOMICS(T)                                                                      \
  LW_UPDATE(atomicAdd, T, __atomic_fetch_add)                                                      \
  LW_UPDATE(atomicSub, T, __atomic_fetch_sub)                                                      \
  LW_UPDATE(atomicMin, T, __atomic_fetch_min)                                                      \
  LW_UPDATE(atomicMax, T, __atomic_fetch_max)                                                      \
  LW_UPDATE(atomicAnd, T, __atomic_fetch_and)                                                      \
  LW_UPDATE(atomicOr, T, __atomic_fetch_or)                                                        \
  LW_UPDATE(atomicXor, T, __atomic_fetch_xor)                                                      \
  LW_UPDATE(atomicExch, T, __atomic_exchange_n)                                                    \
  LW_COMPARE_AND_SWAP(T)

LW_INTEGER_ATOMICS(int)
LW_INTEGER_ATOMICS(unsigned)
LW_INTEGER_ATOMICS(long long)
LW_INTEGER_ATOMICS(unsigned long long)
LW_COMPARE_AND_SWAP(unsigned short)
LW_UPDATE(atomicAdd, float, __atomic_fetch_add)
LW_UPDATE(atomicAdd, double, __atomic_fetch_add)
LW_ATOMIC(atomicExch, float, (float *address, float value),
          return __builtin_bit_cast(float,
                                    atomicExch((int *)address, __builtin_bit_cast(int, value))))
LW_ATOMIC(atomicInc, unsigned, (unsigned *address, unsigned last),
          return __scoped_atomic_fetch_uinc(address, last, __ATOMIC_RELAXED, __MEMORY_SCOPE_SYSTEM))
LW_ATOMIC(atomicDec, unsigned, (unsigned *address, unsigned last),
          return __scoped_atomic_fetch_udec(address, last, __ATOMIC_RELAXED, __MEMORY_SCOPE_SYSTEM))
