// Cooperative groups of every kind: their ranks, partitions, collectives and barriers.
// RUN: lanewise-nvcc %s -o %t && %t | diff - <(echo done)
#include "Inputs/Expect.h"

#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

namespace cg = cooperative_groups;

/// Has what the collectives use of `cuda::atomic_ref`.
struct Counter {
  int *address;
  __device__ int fetch_add(int value) { return atomicAdd(address, value); }
};

/// `id` grows by `stride` from one rank to the next.
template <class Group> __device__ void collectives(const Group &group, int id, int stride) {
  const int rank = group.thread_rank(), size = group.size(), first = id - rank * stride;
  const auto sumOf = [&](int count) { return count * first + count * (count - 1) / 2 * stride; };
  EXPECT(cg::reduce(group, id, cg::plus<int>()) == sumOf(size));
  EXPECT(cg::reduce(group, -0.5 * id, cg::greater<double>()) == -0.5 * first);
  EXPECT(cg::inclusive_scan(group, id) == sumOf(rank + 1));
  EXPECT(cg::exclusive_scan(group, id) == sumOf(rank));
  // A scan keeps the order of its operands.
  EXPECT(cg::inclusive_scan(group, id, [](int left, int) { return left; }) == first);
  EXPECT(group.shfl(id, size - 1) == first + (size - 1) * stride);
  EXPECT(group.any(rank == size - 1) && !group.all(rank != 0));
  EXPECT(cg::invoke_one_broadcast(group, [&](int more) { return id + more; }, 3) == first + 3);
}

template <unsigned size> __global__ void tiles(int *total) {
  __shared__ cg::block_tile_memory<256> memory;
  const cg::thread_block block = cg::this_thread_block(memory);
  const cg::thread_block_tile<size> tile = cg::tiled_partition<size>(block);
  const unsigned id = block.thread_rank();
  EXPECT(tile.thread_rank() == id % size && tile.meta_group_rank() == id / size);
  EXPECT(tile.meta_group_size() == 256 / size);
  EXPECT(cg::tiled_partition<size / 2>(tile).meta_group_rank() == id / (size / 2) % 2);
  // Tiles do not wait for each other.
  if (tile.meta_group_rank() != 1)
    collectives(tile, id, 1);
  const int place = cg::exclusive_scan_update(tile, Counter{total}, 2);
  EXPECT(place - tile.shfl(place, 0) == 2 * tile.thread_rank());
}

__global__ void partitions() {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const int id = threadIdx.x;
  const cg::coalesced_group third = cg::labeled_partition(warp, id % 3);
  EXPECT(third.meta_group_size() == 3 && third.meta_group_rank() == id % 32 % 3);
  collectives(third, id, 3);
  const cg::coalesced_group four = cg::tiled_partition(third, 4);
  EXPECT(four.size() == min(4, third.size() - 4 * four.meta_group_rank()));
  EXPECT(four.shfl(id, 0) == id - third.thread_rank() % 4 * 3);
  const cg::coalesced_group half = cg::binary_partition(warp, id % 2);
  EXPECT(half.match_any(id % 4) == 0x5555 << id / 2 % 2 && half.meta_group_rank() == id % 2);
}

__device__ int neighbor(cg::thread_group group, int *values) {
  values[group.thread_rank()] = group.thread_rank();
  group.sync();
  return values[group.size() - 1 - group.thread_rank()];
}

__global__ void grid(int *values) {
  const cg::grid_group grid = cg::this_grid();
  EXPECT(neighbor(grid, values) == 127 - grid.thread_rank() && grid.num_blocks() == 2);
  __shared__ int copy[100];
  const cg::thread_block block = cg::this_thread_block();
  cg::memcpy_async(block, copy, 100, values + 8, 120);
  cg::wait(block);
  EXPECT(copy[99 - threadIdx.x] == 107 - threadIdx.x);
}

int main() {
  int *values = managed<int>(128);
  *values = 0;
  tiles<8><<<2, dim3(16, 16)>>>(values);
  tiles<32><<<2, 256>>>(values);
  tiles<64><<<2, dim3(16, 16)>>>(values);
  tiles<256><<<2, 256>>>(values);
  partitions<<<1, 64>>>();
  finish();
  EXPECT(*values == 4 * 512 * 2);
  void *arguments[] = {&values};
  EXPECT(cudaLaunchCooperativeKernel((void *)grid, 2, 64, arguments) == cudaSuccess);
  finish();
  puts("done");
}
