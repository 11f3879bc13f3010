// CUDA's keywords. A host compiler, which reads C or C++, sees most of them as nothing.
#pragma once

// Without this, Thrust takes the keywords for its own stand-ins and undefines them.
#define __HOST_DEFINES_H__

#ifdef __CUDA__
#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((device, annotate("managed")))
#define __grid_constant__
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))
#else
#define __host__
#define __device__
#define __global__
#define __shared__
#define __constant__
#define __managed__
#define __grid_constant__
#define __launch_bounds__(...)
#endif
#define __forceinline__ __inline__ __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __device_builtin__
#define __maxnreg__(count)
#define CUDARTAPI
#define CUDART_CB

#define __LW_DEVICE static __device__ __inline__
#define __LW_BOTH static __host__ __device__ __inline__
