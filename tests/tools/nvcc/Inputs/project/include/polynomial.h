#pragma once

/// Evaluates `3 x^2 + x` at 0 to `count - 1` on the device.
void evaluate(int *results, int count);

#ifdef __CUDACC__
extern __constant__ int leading;
__device__ int polynomial(int x);

template <class T> __global__ void clear(T *values) { values[threadIdx.x] = 0; }
#endif
