// Each operation of a warp gives what CUDA defines, also for some of the lanes. A kernel counts the
// threads that have run, and sets bit N of the second number if its Nth test fails in any of them.
// RUN: for kernel in shuffles votes divergent groups inStep; do %S/Inputs/agree.sh %s --kernel $kernel \
// RUN:   --global 16,4 --local 16,4 --arg out=zeros:2 --print out | grep -x '64 0' || exit 1; done
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

namespace cg = cooperative_groups;

struct Tests {
  unsigned *out;
  unsigned failed = 0, next = 1;
  const int id = threadIdx.y * blockDim.x + threadIdx.x, lane = id % 32, first = id - lane;

  __device__ void operator()(bool holds) {
    failed |= holds ? 0 : next;
    next *= 2;
  }
  __device__ ~Tests() {
    atomicAdd(out, 1);
    atomicOr(out + 1, failed);
  }
};

__global__ void shuffles(unsigned *out) {
  Tests test{out};
  const int id = test.id, lane = test.lane;
  test(__shfl_sync(~0U, id, 37) == test.first + 5);
  test(__shfl_sync(~0U, id, 11, 8) == id / 8 * 8 + 3);
  test(__shfl_up_sync(~0U, id, 3) == (lane < 3 ? id : id - 3));
  test(__shfl_up_sync(~0U, id, 1, 4) == (id % 4 == 0 ? id : id - 1));
  test(__shfl_down_sync(~0U, id + 0.1, 9, 16) == (id % 16 < 7 ? id + 9 : id) + 0.1);
  test(__shfl_xor_sync(~0U, 1LL << id, 17) == 1LL << (id ^ 17));
  // A lane may read an earlier segment, but not a later one.
  test(__shfl_xor_sync(~0U, id, 8, 8) == (id & ~8));
  test(__shfl_down(float(id), 31) == (lane == 0 ? id + 31 : id));
}

__global__ void votes(unsigned *out) {
  Tests test{out};
  const int id = test.id, lane = test.lane;
  const unsigned half = 0xffffU << (lane & 16);
  test(__ballot_sync(~0U, id % 3 == 0) == (id < 32 ? 0x49249249 : 0x92492492));
  test(__any_sync(half, id == 20) == (id / 16 == 1));
  test(__all_sync(half, id != 40) == (id / 16 != 2));
  test(__uni_sync(~0U, id < 40) == (id < 32));
  test(__match_any_sync(~0U, id % 2) == 0x55555555U << id % 2);
  int agree;
  test(__match_all_sync(half, id > 20, &agree) == (id / 16 == 1 ? 0 : half));
  test(agree == (id / 16 != 1));
  test(__reduce_add_sync(half, id) == id / 16 * 256 + 120);
  test(__reduce_min_sync(~0U, -id) == -test.first - 31);
}

__global__ void divergent(unsigned *out) {
  Tests test{out};
  const int lane = test.lane;
  unsigned own;
  asm("mov.u32 %0, %%laneid;" : "=r"(own));
  test(own == lane);
  if (lane % 4 == 1)
    test(__activemask() == 0x22222222 && __shfl_xor_sync(0x22222222, lane, 4) == (lane ^ 4));
  else
    test(__activemask() == 0xdddddddd);
  // Lanes that skip part of an iteration do not run ahead into the next.
  unsigned seen = 0;
  for (int round = 0; round <= lane % 3; ++round) {
    seen += __popc(__activemask());
    if (lane % 2)
      seen += 100 * __popc(__activemask());
  }
  const unsigned all[] = {32, 53, 63}, odd[] = {1600, 2700, 3200};
  test(seen == all[lane % 3] + (lane % 2 ? odd[lane % 3] : 0));
  test(__activemask() == ~0U);
  test(__syncthreads_count(test.id % 5 == 0) == 13);
  test(__syncthreads_or(test.id == 63) && !__syncthreads_and(test.id != 40));
}

__device__ unsigned rankIn(cg::thread_group group) {
  group.sync();
  return group.thread_rank();
}

__global__ void groups(unsigned *out) {
  Tests test{out};
  const int id = test.id;
  const cg::thread_block block = cg::this_thread_block();
  const cg::thread_block_tile<8> tile = cg::tiled_partition<8>(block);
  test(rankIn(block) == id && rankIn(tile) == id % 8 && cg::this_grid().thread_rank() == id);
  test(rankIn(cg::tiled_partition(block, 4)) == id % 4);
  test(tile.meta_group_rank() == id / 8 && tile.meta_group_size() == 8);
  test(tile.ballot(id % 8 > 5) == 0xc0 && tile.shfl(make_int3(0, 0, id), 2).z == id / 8 * 8 + 2);
  test(cg::reduce(tile, id, cg::greater<int>()) == (id | 7));
  if (id % 4 == 2) {
    const cg::coalesced_group active = cg::coalesced_threads();
    test(active.size() == 8 && active.shfl(id, 3) == test.first + 14);
    test(cg::exclusive_scan(active, 2) == test.lane / 2 - 1 && active.ballot(id % 8 == 6) == 0xaa);
  }
}

// The classic end of a reduction, which counts on a warp running in step.
__global__ void inStep(unsigned *out) {
  Tests test{out};
  __shared__ volatile int sums[64];
  const int id = test.id;
  sums[id] = id;
  __syncthreads();
  if (id < 32)
    for (int distance = 32; distance > 0; distance /= 2)
      sums[id] += sums[id + distance];
  __syncthreads();
  test(sums[0] == 63 * 32);
}
