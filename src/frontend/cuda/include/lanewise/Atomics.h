// The atomic functions. Every scope runs as the widest. A pass knows the `_block` functions by
// their names, for the race detectors.
#pragma once

#include "Library.h"
#include "Vectors.h"

// The classic functions are relaxed.
#define __LW_ATOMIC(name, T, parameters, ...)                                                      \
  __LW_WEAK T name parameters { __VA_ARGS__; }                                                     \
  __LW_WEAK T name##_block parameters { __VA_ARGS__; }                                             \
  __LW_WEAK T name##_system parameters { __VA_ARGS__; }
#define __LW_ATOMIC_UPDATE(name, T, ...)                                                           \
  __LW_ATOMIC(name, T, (T * address, T value), return __VA_ARGS__)
#define __LW_UPDATE(name, T, builtin)                                                              \
  __LW_ATOMIC_UPDATE(name, T, builtin(address, value, __ATOMIC_RELAXED))
#define __LW_COMPARE_AND_SWAP(T)                                                                   \
  __LW_ATOMIC(atomicCAS, T, (T * address, T expected, T value),                                    \
              __atomic_compare_exchange_n(address, &expected, value, false, __ATOMIC_RELAXED,      \
                                          __ATOMIC_RELAXED);                                       \
              return expected)
#define __LW_INTEGER_ATOMICS(T)                                                                    \
  __LW_UPDATE(atomicAdd, T, __atomic_fetch_add)                                                    \
  __LW_UPDATE(atomicSub, T, __atomic_fetch_sub)                                                    \
  __LW_UPDATE(atomicMin, T, __atomic_fetch_min)                                                    \
  __LW_UPDATE(atomicMax, T, __atomic_fetch_max)                                                    \
  __LW_UPDATE(atomicAnd, T, __atomic_fetch_and)                                                    \
  __LW_UPDATE(atomicOr, T, __atomic_fetch_or)                                                      \
  __LW_UPDATE(atomicXor, T, __atomic_fetch_xor)                                                    \
  __LW_UPDATE(atomicExch, T, __atomic_exchange_n)                                                  \
  __LW_COMPARE_AND_SWAP(T)

__LW_INTEGER_ATOMICS(int)
__LW_INTEGER_ATOMICS(unsigned)
__LW_INTEGER_ATOMICS(long long)
__LW_INTEGER_ATOMICS(unsigned long long)
__LW_COMPARE_AND_SWAP(unsigned short)
__LW_UPDATE(atomicAdd, float, __atomic_fetch_add)
__LW_UPDATE(atomicAdd, double, __atomic_fetch_add)
__LW_ATOMIC_UPDATE(atomicExch, float,
                   __lw_bits_as<float>(atomicExch((int *)address, __lw_bits_as<int>(value))))
__LW_ATOMIC_UPDATE(atomicInc, unsigned,
                   __scoped_atomic_fetch_uinc(address, value, __ATOMIC_RELAXED,
                                              __MEMORY_SCOPE_SYSTEM))
__LW_ATOMIC_UPDATE(atomicDec, unsigned,
                   __scoped_atomic_fetch_udec(address, value, __ATOMIC_RELAXED,
                                              __MEMORY_SCOPE_SYSTEM))
// As on a GPU, each component is atomic by itself.
__LW_ATOMIC_UPDATE(atomicAdd, float2,
                   {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y)})
__LW_ATOMIC_UPDATE(atomicAdd, float4,
                   {atomicAdd(&address->x, value.x), atomicAdd(&address->y, value.y),
                    atomicAdd(&address->z, value.z), atomicAdd(&address->w, value.w)})

// The functions with an order are GCC's builtins, with a scope as one more operand.
enum {
  __NV_ATOMIC_RELAXED = __ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME = __ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE = __ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE = __ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL = __ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST = __ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};

#define __LW_ORDERED(Result, name, builtin, parameters, ...)                                       \
  template <class _Tp>                                                                             \
  __LW_DEVICE Result __nv_atomic_##name(_Tp *address, __LW_LIST parameters,                        \
                                        int = __NV_THREAD_SCOPE_SYSTEM) {                          \
    return (Result)__atomic_##builtin(address, __VA_ARGS__);                                       \
  }
#define __LW_PLAIN __lw_same<__remove_cv(_Tp)>
#define __LW_ORDERED_UPDATE(name)                                                                  \
  __LW_ORDERED(__LW_PLAIN, fetch_##name, fetch_##name, (__LW_PLAIN value, int order), value,       \
               order)                                                                              \
  __LW_ORDERED(void, name, fetch_##name, (__LW_PLAIN value, int order), value, order)
__LW_ORDERED_UPDATE(add)
__LW_ORDERED_UPDATE(sub)
__LW_ORDERED_UPDATE(and)
__LW_ORDERED_UPDATE(or)
__LW_ORDERED_UPDATE(xor)
__LW_ORDERED_UPDATE(min)
__LW_ORDERED_UPDATE(max)
__LW_ORDERED(void, load, load, (__LW_PLAIN * result, int order), result, order)
__LW_ORDERED(__LW_PLAIN, load_n, load_n, (int order), order)
__LW_ORDERED(void, store, store, (__LW_PLAIN * value, int order), value, order)
__LW_ORDERED(void, store_n, store_n, (__LW_PLAIN value, int order), value, order)
__LW_ORDERED(void, exchange, exchange, (__LW_PLAIN * value, __LW_PLAIN *result, int order), value,
             result, order)
__LW_ORDERED(__LW_PLAIN, exchange_n, exchange_n, (__LW_PLAIN value, int order), value, order)
__LW_ORDERED(bool, compare_exchange, compare_exchange,
             (__LW_PLAIN * expected, __LW_PLAIN *value, bool, int success, int failure), expected,
             value, false, success, failure)
__LW_ORDERED(bool, compare_exchange_n, compare_exchange_n,
             (__LW_PLAIN * expected, __LW_PLAIN value, bool, int success, int failure), expected,
             value, false, success, failure)

__LW_WEAK void __nv_atomic_thread_fence(int order, int = __NV_THREAD_SCOPE_SYSTEM) {
  if (order != __NV_ATOMIC_RELAXED)
    __nvvm_membar_sys();
}
