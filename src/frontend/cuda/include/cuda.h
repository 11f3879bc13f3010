// The driver API is out of scope, but many programs include its header and use none of it. A call
// is an error at build time.
#pragma once

#include "lanewise/api/Common.h"

#include <stdint.h>
#include <stdlib.h>

#define CUDA_VERSION 12000

typedef enum cudaError_enum { CUDA_SUCCESS } CUresult;
typedef uint32_t cuuint32_t;
typedef uint64_t cuuint64_t;
typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef cudaStream_t CUstream;
typedef cudaEvent_t CUevent;

#define __LW_DRIVER(name) CUresult __LW_REFUSED(name, "CUDA's driver API")
__LW_DRIVER(cuInit);
__LW_DRIVER(cuDriverGetVersion);
__LW_DRIVER(cuGetErrorName);
__LW_DRIVER(cuGetErrorString);
__LW_DRIVER(cuGetProcAddress);
__LW_DRIVER(cuDeviceGet);
__LW_DRIVER(cuDeviceGetCount);
__LW_DRIVER(cuDeviceGetName);
__LW_DRIVER(cuDeviceGetAttribute);
__LW_DRIVER(cuDeviceTotalMem);
__LW_DRIVER(cuDevicePrimaryCtxRetain);
__LW_DRIVER(cuCtxCreate);
__LW_DRIVER(cuCtxDestroy);
__LW_DRIVER(cuCtxGetCurrent);
__LW_DRIVER(cuCtxSetCurrent);
__LW_DRIVER(cuCtxSynchronize);
__LW_DRIVER(cuModuleLoad);
__LW_DRIVER(cuModuleLoadData);
__LW_DRIVER(cuModuleLoadDataEx);
__LW_DRIVER(cuModuleGetFunction);
__LW_DRIVER(cuModuleGetGlobal);
__LW_DRIVER(cuModuleUnload);
__LW_DRIVER(cuMemAlloc);
__LW_DRIVER(cuMemFree);
__LW_DRIVER(cuMemGetInfo);
__LW_DRIVER(cuMemcpyHtoD);
__LW_DRIVER(cuMemcpyDtoH);
__LW_DRIVER(cuMemCreate);
__LW_DRIVER(cuMemMap);
__LW_DRIVER(cuMemAddressReserve);
__LW_DRIVER(cuStreamCreate);
__LW_DRIVER(cuStreamSynchronize);
__LW_DRIVER(cuLaunchKernel);
#undef __LW_DRIVER
