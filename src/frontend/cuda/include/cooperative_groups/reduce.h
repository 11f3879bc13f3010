// Reductions over a tile or a coalesced group.
#pragma once

#ifdef __CUDA__
#include "scan.h"

namespace cooperative_groups {
inline namespace __v1 {

/// A butterfly, which leaves the result in every lane.
template <unsigned _Size, unsigned _Distance = _Size / 2, class _Tp, class _Operation>
__LW_DEVICE _Tp __lw_reduce(const __lw_tile<_Size, false> &tile, _Tp value, _Operation &operation) {
  if constexpr (_Distance != 0) {
    _Tp other = tile.shfl_xor(value, _Distance);
    return __lw_reduce<_Size, _Distance / 2>(tile, _Tp(operation(value, other)), operation);
  }
  return value;
}

template <unsigned _Size, class _Tp, class _Operation>
__LW_DEVICE _Tp __lw_reduce(const __lw_tile<_Size, true> &tile, _Tp value, _Operation &operation) {
  value = __lw_reduce(__lw_tile<warpSize>(0, 1), value, operation);
  return tile.__fold(value, 0, 0, tile.__warps, operation);
}

template <class _Tp, class _Operation>
__LW_DEVICE _Tp __lw_reduce(const coalesced_group &group, _Tp value, _Operation &operation) {
  return group.shfl(__lw_scan_lanes<warpSize>(group, value, operation), group.size() - 1);
}

template <class _Group, class _Tp, class _Operation>
__LW_DEVICE __lw_result<_Tp, _Operation> reduce(const _Group &group, _Tp value,
                                                _Operation operation) {
  return __lw_reduce(group, __lw_result<_Tp, _Operation>(value), operation);
}

template <class _Group, class _Cell, class _Tp, class _Operation>
__LW_DEVICE void reduce_update_async(const _Group &group, _Cell &&atomic, _Tp value,
                                     _Operation operation) {
  const auto total = reduce(group, value, operation);
  if (group.thread_rank() == 0)
    __lw_update(atomic, total, operation);
}

/// The target is a pointer or an atomic.
template <class _Group, class _Target, class _Tp, class _Operation>
__LW_DEVICE void reduce_store_async(const _Group &group, _Target &&target, _Tp value,
                                    _Operation operation) {
  const auto total = reduce(group, value, operation);
  if (group.thread_rank() != 0)
    return;
  if constexpr (__is_pointer(__lw_decay<_Target>))
    *target = total;
  else
    target.store(total);
}

} // namespace __v1
} // namespace cooperative_groups
#endif
