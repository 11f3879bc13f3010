// Prefix sums over a tile or a coalesced group.
#pragma once

#ifdef __CUDA__
#include "../lanewise/GroupOperations.h"

namespace cooperative_groups {
inline namespace __v1 {

/// Hillis and Steele's scan within a warp. It recurses, because a loop around a shuffle is not
/// unrolled.
template <unsigned _Size, unsigned _Distance = 1, class _Group, class _Tp, class _Operation>
__LW_DEVICE _Tp __lw_scan_lanes(const _Group &group, _Tp value, _Operation &operation) {
  if constexpr (_Distance < _Size) {
    _Tp before = group.shfl_up(value, _Distance);
    if (group.thread_rank() >= _Distance)
      value = operation(before, value);
    return __lw_scan_lanes<_Size, 2 * _Distance>(group, value, operation);
  }
  return value;
}

/// What the first thread gets as `exclusive` is unspecified.
template <class _Tp> struct __lw_prefixes {
  _Tp inclusive, exclusive;
};

template <class _Tp, class _Operation>
__LW_DEVICE __lw_prefixes<_Tp> __lw_scan(const coalesced_group &group, _Tp value,
                                         _Operation &operation) {
  value = __lw_scan_lanes<warpSize>(group, value, operation);
  return {value, group.shfl_up(value, 1)};
}

template <unsigned _Size, class _Tp, class _Operation>
__LW_DEVICE __lw_prefixes<_Tp> __lw_scan(const __lw_tile<_Size, false> &tile, _Tp value,
                                         _Operation &operation) {
  value = __lw_scan_lanes<_Size>(tile, value, operation);
  return {value, tile.shfl_up(value, 1)};
}

template <unsigned _Size, class _Tp, class _Operation>
__LW_DEVICE __lw_prefixes<_Tp> __lw_scan(const __lw_tile<_Size, true> &tile, _Tp value,
                                         _Operation &operation) {
  __lw_prefixes<_Tp> own = __lw_scan(__lw_tile<warpSize>(0, 1), value, operation);
  const unsigned warp = __lw_warp() % tile.__warps;
  _Tp before = tile.__fold(own.inclusive, warpSize - 1, 0, warp, operation);
  if (warp == 0)
    return own;
  return {_Tp(operation(before, own.inclusive)),
          __lw_lane() == 0 ? before : _Tp(operation(before, own.exclusive))};
}

template <class _Group, class _Tp, class _Operation = plus<_Tp>>
__LW_DEVICE __lw_result<_Tp, _Operation> inclusive_scan(const _Group &group, _Tp value,
                                                        _Operation operation = {}) {
  return __lw_scan(group, __lw_result<_Tp, _Operation>(value), operation).inclusive;
}

template <class _Group, class _Tp, class _Operation = plus<_Tp>>
__LW_DEVICE __lw_result<_Tp, _Operation> exclusive_scan(const _Group &group, _Tp value,
                                                        _Operation operation = {}) {
  typedef __lw_result<_Tp, _Operation> _Result;
  const _Result before = __lw_scan(group, _Result(value), operation).exclusive;
  return group.thread_rank() == 0 ? _Result() : before;
}

/// Scans from the value of `atomic`, and leaves the total there.
template <class _Group, class _Cell, class _Tp, class _Operation>
__LW_DEVICE __lw_prefixes<_Tp> __lw_scan_from(const _Group &group, _Cell &atomic, _Tp value,
                                              _Operation &operation) {
  __lw_prefixes<_Tp> own = __lw_scan(group, value, operation);
  if (group.thread_rank() == group.size() - 1)
    value = __lw_update(atomic, own.inclusive, operation);
  _Tp start = group.shfl(value, group.size() - 1);
  return {_Tp(operation(start, own.inclusive)),
          group.thread_rank() == 0 ? start : _Tp(operation(start, own.exclusive))};
}

#define __LW_SCAN_UPDATE(kind)                                                                     \
  template <class _Group, class _Cell, class _Tp, class _Operation = plus<_Tp>>                    \
  __LW_DEVICE __lw_result<_Tp, _Operation> kind##_scan_update(                                     \
      const _Group &group, _Cell &&atomic, _Tp value, _Operation operation = {}) {                 \
    return __lw_scan_from(group, atomic, __lw_result<_Tp, _Operation>(value), operation).kind;     \
  }
__LW_SCAN_UPDATE(inclusive)
__LW_SCAN_UPDATE(exclusive)

} // namespace __v1
} // namespace cooperative_groups
#endif
