// All that device code can use without an include of its own.
#pragma once

#define __CUDACC__ 1
#define __CUDA_BUILTIN_VARS_H

// NVIDIA's compiler gives the host a stand-in for an extended lambda, which libcu++ tests for. Here
// both sides have the lambda itself.
#define __nv_is_extended_device_lambda_closure_type(...) false
#define __nv_is_extended_host_device_lambda_closure_type(...) false
#define __nv_is_extended_device_lambda_with_preserved_return_type(...) false
// CUB's ranges for NVIDIA's profiler need more of NVTX than we have.
#ifndef CCCL_DISABLE_NVTX
#define CCCL_DISABLE_NVTX
#endif

// This comes before <cmath>, whose constexpr functions would otherwise claim the device too.
#include "Math.h"

#include <assert.h>
#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "Accesses.h"
#include "Atomics.h"
#include "ExtraMath.h"
#include "Intrinsics.h"
#include "Rounding.h"
#include "Simd.h"
#include "Threads.h"
#include "Vectors.h"

extern "C" {
__device__ int printf(const char *, ...);
// The importer makes builtins of these.
__device__ void *malloc(size_t);
__device__ void free(void *);
__device__ clock_t clock();
__device__ long long clock64();

// The importer makes this a trap that remembers the assertion.
__device__ __attribute__((noreturn)) void __assert_fail(const char *, const char *, unsigned,
                                                        const char *);
}

__LW_DEVICE void *memcpy(void *to, const void *from, size_t bytes) {
  return __builtin_memcpy(to, from, bytes);
}
__LW_DEVICE void *memset(void *to, int value, size_t bytes) {
  return __builtin_memset(to, value, bytes);
}

namespace std {
using ::clock;
using ::free;
using ::malloc;
using ::memcpy;
using ::memset;
using ::printf;
} // namespace std

#include <new>
#include <utility>
