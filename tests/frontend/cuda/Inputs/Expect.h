// What the programs that test the device library share.
#pragma once

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>

/// Prints the line of a test that fails, on the host or the device.
#define EXPECT(...) ((__VA_ARGS__) ? 0 : printf("line %d fails\n", __LINE__))

template <class T> T *managed(size_t count) {
  T *elements = nullptr;
  if (cudaMallocManaged(&elements, count * sizeof(T)) != cudaSuccess)
    abort();
  return elements;
}

inline void finish() {
  if (cudaDeviceSynchronize() != cudaSuccess || cudaGetLastError() != cudaSuccess)
    abort();
}

/// Tells the zeros apart, but not the NaNs.
inline __host__ __device__ bool same(double x, double y) {
  return x != x ? y != y : x == y && signbit(x) == signbit(y);
}
