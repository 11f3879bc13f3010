// The groups that a partition makes: tiles of a fixed size, and any lanes of a warp.
#pragma once

#include "Groups.h"

namespace cooperative_groups {
inline namespace __v1 {

/// A group's place among those that its parent was divided into.
class __lw_part : public thread_group {
public:
  __device__ __lw_part(const thread_group &group, unsigned rank, unsigned count)
      : thread_group(group), __rank(rank), __count(count) {}

  __device__ unsigned meta_group_rank() const { return __rank; }
  __device__ unsigned meta_group_size() const { return __count; }

private:
  unsigned __rank, __count;
};

template <unsigned _Size, bool _SpansWarps = (_Size > warpSize)> class __lw_tile;

/// A tile within a warp. For a whole warp every mask is a constant, which makes shuffles cheap.
template <unsigned _Size> class __lw_tile<_Size, false> : public __lw_part {
public:
  __device__ __lw_tile(unsigned rank, unsigned count)
      : __lw_part({__lw_lanes, __mask()}, rank, count) {}

  static __device__ void sync() { __syncwarp(__mask()); }
  static __device__ unsigned thread_rank() { return __lw_lane() % _Size; }

#define __LW_TILE_SHUFFLE(name, mode)                                                              \
  template <class _Tp> static __device__ _Tp name(_Tp value, int operand) {                        \
    return __lw_by_words<__lw_##mode>(value, operand, int(_Size), __mask());                       \
  }
  __LW_TILE_SHUFFLE(shfl, idx)
  __LW_TILE_SHUFFLE(shfl_up, up)
  __LW_TILE_SHUFFLE(shfl_down, down)
  __LW_TILE_SHUFFLE(shfl_xor, bfly)
  static __device__ int any(int vote) { return __any_sync(__mask(), vote); }
  static __device__ int all(int vote) { return __all_sync(__mask(), vote); }
  static __device__ unsigned ballot(int vote) { return __ballot_sync(__mask(), vote) >> __first(); }
  template <class _Tp> static __device__ unsigned match_any(_Tp value) {
    return __match_any_sync(__mask(), value) >> __first();
  }
  template <class _Tp> static __device__ unsigned match_all(_Tp value, int &agree) {
    return __match_all_sync(__mask(), value, &agree) >> __first();
  }

private:
  static __device__ unsigned __first() { return _Size == warpSize ? 0 : __lw_lane() & -_Size; }
  static __device__ unsigned __mask() { return ~0U >> (warpSize - _Size) << __first(); }
};

/// The counters of the barriers of all tiles of several warps. Those of size S start at 1024 / S.
inline __device__ unsigned *__lw_tile_arrivals() {
  __shared__ unsigned arrivals[warpSize];
  return arrivals;
}

/// A tile of several warps, which exchange values through shared memory.
template <unsigned _Size> class __lw_tile<_Size, true> : public __lw_part {
public:
  __device__ __lw_tile(unsigned rank, unsigned count)
      : __lw_part({__lw_warps, _Size, __counter()}, rank, count) {}

  static __device__ void sync() { __lw_sync_warps(__counter(), _Size); }
  static __device__ unsigned thread_rank() { return __lw_block_rank() % _Size; }

  /// Every thread must name the same rank.
  template <class _Tp> static __device__ _Tp shfl(_Tp value, unsigned rank) {
    const unsigned warp = rank % _Size / warpSize;
    return __fold(value, rank % warpSize, warp, warp + 1, [](_Tp first, _Tp) { return first; });
  }
  static __device__ int any(int vote) {
    return __fold(__any_sync(~0U, vote), 0, 0, __warps, [](int a, int b) { return a | b; });
  }
  static __device__ int all(int vote) { return !any(!vote); }

  static constexpr unsigned __warps = _Size / warpSize;

  /// Combines the values that `lane` has in the tile's warps from `first` up to `end`. If there are
  /// none, it gives that of `first`.
  template <class _Tp, class _Operation>
  static __device__ _Tp __fold(_Tp value, unsigned lane, unsigned first, unsigned end,
                               _Operation &&operation) {
    alignas(_Tp) __shared__ char bytes[warpSize * sizeof(_Tp)];
    _Tp *const values = (_Tp *)bytes + (__lw_warp() & -__warps);
    if (__lw_lane() == lane)
      values[__lw_warp() % __warps] = value;
    sync();
    value = values[first];
    for (unsigned warp = first + 1; warp < end; ++warp)
      value = operation(value, values[warp]);
    sync();
    return value;
  }

private:
  static __device__ unsigned *__counter() {
    return __lw_tile_arrivals() + 1024 / _Size + __lw_warp() / __warps;
  }
};

template <unsigned _Size, class _Parent = void> class thread_block_tile;

template <unsigned _Size> class thread_block_tile<_Size, void> : public __lw_tile<_Size> {
  static_assert(_Size != 0 && _Size <= 1024 && (_Size & (_Size - 1)) == 0,
                "the size of a tile is a power of two, up to 1024");

public:
  __device__ thread_block_tile(unsigned rank, unsigned count) : __lw_tile<_Size>(rank, count) {}

  static __host__ __device__ constexpr unsigned num_threads() { return _Size; }
  static __host__ __device__ constexpr unsigned size() { return _Size; }
};

template <unsigned _Size, class _Parent> class thread_block_tile : public thread_block_tile<_Size> {
public:
  __device__ thread_block_tile(unsigned rank, unsigned count)
      : thread_block_tile<_Size>(rank, count) {}
};

class coalesced_group : public __lw_part {
public:
  __device__ explicit coalesced_group(unsigned lanes, unsigned rank = 0, unsigned count = 1)
      : __lw_part({__lw_lanes, lanes}, rank, count) {}

  __device__ void sync() const { __syncwarp(__members); }
  __device__ unsigned num_threads() const { return __popc(__members); }
  __device__ unsigned size() const { return __popc(__members); }
  __device__ unsigned thread_rank() const { return __lw_rank_among(__members); }

  template <class _Tp> __device__ _Tp shfl(_Tp value, unsigned rank) const {
    const int lane = __lw_find_bit(__members, rank < size() ? rank : rank % size());
    return __lw_by_words<__lw_idx>(value, lane, warpSize, __members);
  }
  template <class _Tp> __device__ _Tp shfl_up(_Tp value, unsigned distance) const {
    return shfl(value, thread_rank() - (distance <= thread_rank() ? distance : 0));
  }
  template <class _Tp> __device__ _Tp shfl_down(_Tp value, unsigned distance) const {
    return shfl(value, thread_rank() + (distance < size() - thread_rank() ? distance : 0));
  }
  __device__ int any(int vote) const { return __any_sync(__members, vote); }
  __device__ int all(int vote) const { return __all_sync(__members, vote); }
  __device__ unsigned ballot(int vote) const { return __by_rank(__ballot_sync(__members, vote)); }
  template <class _Tp> __device__ unsigned match_any(_Tp value) const {
    return __by_rank(__match_any_sync(__members, value));
  }
  template <class _Tp> __device__ unsigned match_all(_Tp value, int &agree) const {
    return __by_rank(__match_all_sync(__members, value, &agree));
  }

private:
  /// Moves the bit of each member from its lane to its rank.
  __device__ unsigned __by_rank(unsigned lanes) const {
    unsigned ranks = 0;
    for (unsigned lane = 0; lane < warpSize; ++lane)
      ranks |= (lanes >> lane & 1) << __popc(__members & ~(~0U << lane));
    return ranks;
  }
};

} // namespace __v1
} // namespace cooperative_groups
