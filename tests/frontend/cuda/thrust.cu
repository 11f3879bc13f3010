// Debian's Thrust, and the device-wide algorithms of CUB under it, agree with the host's library.
// RUN: lanewise-nvcc --extended-lambda %s -o %t && %t
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <algorithm>
#include <numeric>
#include <vector>

#define CHECK(...) if (!(__VA_ARGS__)) exit(printf("line %d fails\n", __LINE__))

template <class T> bool same(const thrust::device_vector<T> &device, const std::vector<T> &host) {
  std::vector<T> copy(device.size());
  thrust::copy(device.begin(), device.end(), copy.begin());
  return copy == host;
}

int main() {
  std::vector<int> host(200000);
  for (size_t i = 0; i < host.size(); ++i)
    host[i] = i * 2654435761U % 100003 - 50000;
  thrust::device_vector<int> device = host;
  CHECK(thrust::reduce(device.begin(), device.end()) == std::accumulate(host.begin(), host.end(), 0));

  // Blocks pass each other a flag and a sum of 64 bits in one vector.
  std::vector<long long> sums(host.begin(), host.end());
  thrust::device_vector<long long> deviceSums = sums;
  thrust::inclusive_scan(deviceSums.begin(), deviceSums.end(), deviceSums.begin());
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  CHECK(same(deviceSums, sums));

  // A single block sorts this many, with a kernel that is much quicker to compile.
  host.resize(3000);
  device = host;
  thrust::sort(device.begin(), device.end());
  std::sort(host.begin(), host.end());
  CHECK(same(device, host));

  const auto isOdd = [] __host__ __device__(int x) { return x % 2 != 0; };
  thrust::device_vector<int> odd(host.size());
  CHECK(thrust::copy_if(device.begin(), device.end(), odd.begin(), isOdd) - odd.begin() ==
        std::count_if(host.begin(), host.end(), isOdd));
}
