// Debian's libcu++, and the block-wide algorithms of its CUB.
// RUN: lanewise-nvcc %s -o %t && %t
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cuda/annotated_ptr>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda/std/complex>
#include <cuda/std/tuple>

#include <cooperative_groups/reduce.h>

constexpr int threads = 96;

#define CHECK(...) if (!(__VA_ARGS__)) atomicMax(failedLine, __LINE__)

__global__ void blockAlgorithms(int *failedLine) {
  const int id = threadIdx.x;
  const double sum = cub::BlockReduce<double, threads>().Sum(id);
  CHECK(id != 0 || sum == threads * (threads - 1) / 2);
  float before;
  cub::BlockScan<float, threads>().ExclusiveSum(2, before);
  CHECK(before == 2 * id);
  int keys[2] = {id * 7 % threads * 2, id * 5 % threads * 2 + 1};
  cub::BlockRadixSort<int, threads, 2>().Sort(keys);
  CHECK(keys[0] == 2 * id && keys[1] == 2 * id + 1);
}

// As in libcu++, a definition need not repeat its execution space.
struct Twice {
  __device__ int of(int x);
};
int Twice::of(int x) { return 2 * x; }

__global__ void atomics(int *failedLine, int *counter) {
  cuda::atomic_ref<int, cuda::thread_scope_device> turn(*counter);
  // The threads take turns, from the last to the first.
  while (turn.load(cuda::memory_order_acquire) != threads - 1 - threadIdx.x) {}
  CHECK(turn.fetch_add(1, cuda::memory_order_release) == threads - 1 - threadIdx.x);
  CHECK(Twice().of(3) == 6);
  const auto pair = cuda::std::make_tuple(cuda::std::complex<float>(0, 2), 1);
  CHECK((cuda::std::get<0>(pair) * cuda::std::get<0>(pair)).real() == -4);
}

__global__ void copies(int *failedLine, const int *numbers) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  __shared__ alignas(16) int tile[threads];
  const auto block = cooperative_groups::this_thread_block();
  const int id = threadIdx.x, other = threads - 1 - id;
  if (id == 0)
    init(&barrier, threads);
  block.sync();
  CHECK(cuda::annotated_ptr<const int, cuda::access_property::streaming>(numbers)[id] == id);
  for (int round = 0; round < 3; ++round) {
    cuda::memcpy_async(block, tile, numbers + round * threads, sizeof tile, barrier);
    barrier.arrive_and_wait();
    CHECK(tile[other] == round * threads + other);
    barrier.wait(barrier.arrive());
  }
  auto pipeline = cuda::make_pipeline(block, &state);
  for (int round = 0; round < 3; ++round) {
    pipeline.producer_acquire();
    cuda::memcpy_async(block, tile, numbers + round * threads, cuda::aligned_size_t<16>(sizeof tile), pipeline);
    pipeline.producer_commit();
    pipeline.consumer_wait();
    CHECK(tile[other] == round * threads + other);
    block.sync();
    pipeline.consumer_release();
  }
}

int main() {
  int *data;
  cudaMallocManaged(&data, (4 + 3 * threads) * sizeof(int));
  for (int i = 0; i < 4 + 3 * threads; ++i)
    data[i] = max(i - 4, 0);
  blockAlgorithms<<<1, threads>>>(data);
  atomics<<<1, threads>>>(data, data + 1);
  copies<<<1, threads>>>(data, data + 4);
  const cudaError_t error = cudaDeviceSynchronize();
  printf("%s, failed line %d\n", cudaGetErrorName(error), data[0]);
  return error != cudaSuccess || data[0] != 0 || data[1] != threads;
}
