// Cooperative groups: how a program gets one from another.
#ifndef _COOPERATIVE_GROUPS_H_
#define _COOPERATIVE_GROUPS_H_

#ifdef __CUDA__
#include "lanewise/Tiles.h"

namespace cooperative_groups {
inline namespace __v1 {

__LW_DEVICE thread_block_tile<1> this_thread() { return {0, 1}; }
__LW_DEVICE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

template <class _Group> struct __lw_tile_size {
  static constexpr unsigned value = 0;
};
template <unsigned _Size, class _Parent> struct __lw_tile_size<thread_block_tile<_Size, _Parent>> {
  static constexpr unsigned value = _Size;
};

template <unsigned _Size, class _Parent>
__LW_DEVICE thread_block_tile<_Size, _Parent> tiled_partition(const _Parent &parent) {
  static_assert(__is_same(_Parent, thread_block) || __lw_tile_size<_Parent>::value >= _Size,
                "the parent of a tile is a block, or a tile that is at least as large");
  const unsigned count = (parent.size() + _Size - 1) / _Size;
  if constexpr (!__is_same(_Parent, thread_block) || _Size < warpSize)
    return {unsigned(parent.thread_rank() / _Size), count};
  if constexpr (__is_same(_Parent, thread_block) && _Size > warpSize) {
    // Shared memory starts with any contents. No older tile is at its barrier between these two.
    __syncthreads();
    if (__lw_warp() == 0)
      __lw_tile_arrivals()[__lw_lane()] = 0;
    __syncthreads();
  }
  return {__lw_warp() * warpSize / _Size, count};
}

/// `size` is a power of two, up to a warp's.
__LW_WEAK coalesced_group tiled_partition(const thread_group &parent, unsigned size) {
  const unsigned rank = parent.thread_rank() / size, count = (parent.size() + size - 1) / size;
  if (parent.__isGrid || parent.__isBlock || parent.__isWarps)
    return coalesced_group(size == warpSize ? ~0U : ~(~0U << size) << (__lw_lane() & -size), rank,
                           count);
  const unsigned lanes = parent.__members;
  // The members of a tile are consecutive among those of its parent.
  const unsigned first = __lw_rank_among(lanes) & -size;
  const unsigned last = min(first + size, unsigned(__popc(lanes))) - 1;
  return coalesced_group(lanes & ~0U << __lw_find_bit(lanes, first) &
                             ~(~1U << __lw_find_bit(lanes, last)),
                         rank, count);
}

/// Only a group within a warp can be partitioned by a value.
__LW_DEVICE unsigned __lw_lanes_of(const coalesced_group &group) { return group.__members; }
template <unsigned _Size> __LW_DEVICE unsigned __lw_lanes_of(const __lw_tile<_Size, false> &tile) {
  return tile.__members;
}

template <class _Parent, class _Label>
__LW_DEVICE coalesced_group labeled_partition(const _Parent &parent, _Label label) {
  const unsigned members = __lw_lanes_of(parent);
  const unsigned lanes = __match_any_sync(members, (unsigned long long)label);
  const unsigned leaders = __ballot_sync(members, __lw_rank_among(lanes) == 0);
  return coalesced_group(lanes, __popc(leaders & ((lanes & -lanes) - 1)), __popc(leaders));
}

template <class _Parent>
__LW_DEVICE coalesced_group binary_partition(const _Parent &parent, bool side) {
  const unsigned members = __lw_lanes_of(parent);
  const unsigned chosen = __ballot_sync(members, side);
  if (chosen == 0 || chosen == members)
    return coalesced_group(members);
  return coalesced_group(side ? chosen : members & ~chosen, side, 2);
}

template <class _Group, class _Function, class... _Operands>
__LW_DEVICE void invoke_one(const _Group &group, _Function &&function, _Operands &&...operands) {
  if (group.thread_rank() == 0)
    function(static_cast<_Operands &&>(operands)...);
}

template <class _Group, class _Function, class... _Operands>
__LW_DEVICE auto invoke_one_broadcast(const _Group &group, _Function &&function,
                                      _Operands &&...operands)
    -> __lw_decay<decltype(function(static_cast<_Operands &&>(operands)...))> {
  typedef __lw_decay<decltype(function(static_cast<_Operands &&>(operands)...))> _Result;
  // The result need not have a default constructor.
  struct alignas(_Result) {
    char bytes[sizeof(_Result)];
  } result = {};
  if (group.thread_rank() == 0) {
    const _Result value = function(static_cast<_Operands &&>(operands)...);
    __builtin_memcpy(&result, &value, sizeof value);
  }
  return __builtin_bit_cast(_Result, group.shfl(result, 0));
}

} // namespace __v1
} // namespace cooperative_groups

#endif
#endif
