// The operations that reductions and scans of cooperative groups take.
#pragma once

#include "../cooperative_groups.h"

namespace cooperative_groups {
inline namespace __v1 {

// `__lw_update` applies the operation to a `cuda::atomic` or `cuda::atomic_ref`.
#define __LW_OPERATION(name, update, ...)                                                          \
  template <class _Tp> struct name {                                                               \
    __device__ _Tp operator()(_Tp x, _Tp y) const { return __VA_ARGS__; }                          \
  };                                                                                               \
  template <class _Cell, class _Tp, class _Operand>                                                \
  __LW_DEVICE _Tp __lw_update(_Cell &atomic, _Tp value, name<_Operand>) {                          \
    return atomic.update(value);                                                                   \
  }
__LW_OPERATION(plus, fetch_add, x + y)
__LW_OPERATION(less, fetch_min, y < x ? y : x)
__LW_OPERATION(greater, fetch_max, x < y ? y : x)
__LW_OPERATION(bit_and, fetch_and, (x & y))
__LW_OPERATION(bit_or, fetch_or, x | y)
__LW_OPERATION(bit_xor, fetch_xor, x ^ y)

template <class _Cell, class _Tp, class _Operation>
__LW_DEVICE _Tp __lw_update(_Cell &atomic, _Tp value, _Operation operation) {
  auto old = atomic.load();
  while (!atomic.compare_exchange_weak(old, operation(old, value))) {
  }
  return old;
}

/// The type that an operation makes of two values.
template <class _Tp, class _Operation>
using __lw_result =
    __lw_decay<decltype((*(_Operation *)nullptr)(*(_Tp *)nullptr, *(_Tp *)nullptr))>;

} // namespace __v1
} // namespace cooperative_groups
