// The groups of threads that exist without a partition: the block and the grid.
#pragma once

extern "C" __device__ void __lanewise_grid_sync();

namespace cooperative_groups {
// Other libraries declare the groups ahead in this namespace.
inline namespace __v1 {

__LW_DEVICE unsigned __lw_block_size() { return blockDim.x * blockDim.y * blockDim.z; }
__LW_DEVICE unsigned __lw_block_rank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
__LW_DEVICE unsigned long long __lw_block_count() {
  return 1ULL * gridDim.x * gridDim.y * gridDim.z;
}
__LW_DEVICE unsigned long long __lw_block_number() {
  return (1ULL * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}
__LW_DEVICE unsigned __lw_lane() { return __nvvm_read_ptx_sreg_laneid(); }
/// Unlike a quotient of thread indices, this is known to be uniform.
__LW_DEVICE unsigned __lw_warp() { return __nvvm_read_ptx_sreg_warpid(); }
__LW_DEVICE unsigned __lw_rank_among(unsigned lanes) {
  return __popc(lanes & __nvvm_read_ptx_sreg_lanemask_lt());
}

/// The barrier of a tile of several warps. `arrivals` counts the warps that have ever come to it.
__LW_WEAK void __lw_sync_warps(unsigned *arrivals, unsigned size) {
  __syncwarp();
  if (__lw_lane() == 0) {
    const unsigned last = __atomic_fetch_add(arrivals, 1, __ATOMIC_ACQ_REL) | (size / warpSize - 1);
    while (int(__atomic_load_n(arrivals, __ATOMIC_ACQUIRE) - last) <= 0) {
    }
  }
  __syncwarp();
}

/// Any group. The classes derived from it hide its functions with ones that need no dispatch.
class thread_group {
public:
  enum __lw_kinds { __lw_lanes, __lw_warps, __lw_block, __lw_grid };

  __device__ thread_group(__lw_kinds kind, unsigned members = ~0U, unsigned *arrivals = nullptr)
      : __isGrid(kind == __lw_grid), __isBlock(kind == __lw_block), __isWarps(kind == __lw_warps),
        __members(members), __arrivals(arrivals) {}

  __device__ void sync() const {
    if (__isGrid)
      __lanewise_grid_sync();
    else if (__isWarps)
      __lw_sync_warps(__arrivals, __members);
    else if (__isBlock)
      __syncthreads();
    else
      __syncwarp(__members);
  }
  __device__ unsigned long long num_threads() const {
    return __isGrid    ? __lw_block_count() * __lw_block_size()
           : __isWarps ? __members
           : __isBlock ? __lw_block_size()
                       : __popc(__members);
  }
  __device__ unsigned long long size() const { return num_threads(); }
  __device__ unsigned long long thread_rank() const {
    return __isGrid    ? __lw_block_number() * __lw_block_size() + __lw_block_rank()
           : __isWarps ? __lw_block_rank() & (__members - 1)
           : __isBlock ? __lw_block_rank()
                       : __lw_rank_among(__members);
  }

  /// With a flag for each kind, a choice between two kinds still rules out the others at compile
  /// time. Not every target has their barriers.
  bool __isGrid, __isBlock, __isWarps;
  /// The mask of a group of lanes, or the number of threads in a tile of several warps.
  unsigned __members;
  unsigned *__arrivals;
};

// A barrier in two halves does all its waiting in the second.
#define __LW_SPLIT_BARRIER                                                                         \
  struct arrival_token {};                                                                         \
  static __device__ arrival_token barrier_arrive() { return {}; }                                  \
  static __device__ void barrier_wait(arrival_token &&) { sync(); }

class thread_block : public thread_group {
public:
  __device__ thread_block() : thread_group(__lw_block) {}

  static __device__ void sync() { __syncthreads(); }
  __LW_SPLIT_BARRIER
  static __device__ unsigned num_threads() { return __lw_block_size(); }
  static __device__ unsigned size() { return __lw_block_size(); }
  static __device__ unsigned thread_rank() { return __lw_block_rank(); }
  static __device__ dim3 group_index() { return blockIdx; }
  static __device__ dim3 thread_index() { return threadIdx; }
  static __device__ dim3 dim_threads() { return blockDim; }
  static __device__ dim3 group_dim() { return blockDim; }
};

class grid_group : public thread_group {
public:
  __device__ grid_group() : thread_group(__lw_grid) {}

  static __device__ bool is_valid() { return true; }
  static __device__ void sync() { __lanewise_grid_sync(); }
  __LW_SPLIT_BARRIER
  static __device__ dim3 dim_blocks() { return gridDim; }
  static __device__ dim3 group_dim() { return gridDim; }
  static __device__ dim3 block_index() { return blockIdx; }
  static __device__ dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
  }
  static __device__ dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }
  static __device__ unsigned long long num_blocks() { return __lw_block_count(); }
  static __device__ unsigned long long block_rank() { return __lw_block_number(); }
  static __device__ unsigned long long num_threads() { return num_blocks() * __lw_block_size(); }
  static __device__ unsigned long long size() { return num_threads(); }
  static __device__ unsigned long long thread_rank() {
    return block_rank() * __lw_block_size() + __lw_block_rank();
  }
};

/// Before sm_80 a program lends large tiles their shared memory. Here they have their own.
template <unsigned _LargestBlock = 1024> struct block_tile_memory {};

__LW_DEVICE grid_group this_grid() { return {}; }
__LW_DEVICE thread_block this_thread_block() { return {}; }
template <unsigned _Size> __LW_DEVICE thread_block this_thread_block(block_tile_memory<_Size> &) {
  return {};
}

template <class _Group> __LW_DEVICE void sync(const _Group &group) { group.sync(); }
template <class _Group> __LW_DEVICE void synchronize(const _Group &group) { group.sync(); }
template <class _Group>
__LW_DEVICE auto thread_rank(const _Group &group) -> decltype(group.thread_rank()) {
  return group.thread_rank();
}
template <class _Group> __LW_DEVICE auto group_size(const _Group &group) -> decltype(group.size()) {
  return group.size();
}

} // namespace __v1
} // namespace cooperative_groups
