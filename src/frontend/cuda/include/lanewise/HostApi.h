// The common part of the runtime API. Host code is parsed only to find the templates that it
// instantiates and is never compiled, so these have names but no meaning, and take any operands.
#pragma once

#include "Vectors.h"

#include <stddef.h>

// clang-format off
typedef enum cudaError {
  cudaSuccess, cudaErrorInvalidValue, cudaErrorMemoryAllocation, cudaErrorInitializationError,
  cudaErrorCudartUnloading, cudaErrorInvalidConfiguration, cudaErrorInvalidSymbol,
  cudaErrorInvalidDevicePointer, cudaErrorInvalidMemcpyDirection, cudaErrorInsufficientDriver,
  cudaErrorInvalidDeviceFunction, cudaErrorNoDevice, cudaErrorInvalidDevice, cudaErrorNotReady,
  cudaErrorIllegalAddress, cudaErrorLaunchOutOfResources, cudaErrorLaunchTimeout, cudaErrorAssert,
  cudaErrorPeerAccessAlreadyEnabled, cudaErrorLaunchFailure, cudaErrorNotSupported, cudaErrorUnknown
} cudaError_t;
enum cudaMemcpyKind {
  cudaMemcpyHostToHost, cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost, cudaMemcpyDeviceToDevice,
  cudaMemcpyDefault
};
enum cudaFuncCache {
  cudaFuncCachePreferNone, cudaFuncCachePreferShared, cudaFuncCachePreferL1, cudaFuncCachePreferEqual
};
enum cudaSharedMemConfig {
  cudaSharedMemBankSizeDefault, cudaSharedMemBankSizeFourByte, cudaSharedMemBankSizeEightByte
};
enum cudaFuncAttribute {
  cudaFuncAttributeMaxDynamicSharedMemorySize, cudaFuncAttributePreferredSharedMemoryCarveout
};
enum cudaLimit { cudaLimitStackSize, cudaLimitPrintfFifoSize, cudaLimitMallocHeapSize };
enum cudaComputeMode {
  cudaComputeModeDefault, cudaComputeModeExclusive, cudaComputeModeProhibited,
  cudaComputeModeExclusiveProcess
};
enum cudaMemoryAdvise {
  cudaMemAdviseSetReadMostly, cudaMemAdviseSetPreferredLocation, cudaMemAdviseSetAccessedBy
};
enum cudaStreamCaptureMode {
  cudaStreamCaptureModeGlobal, cudaStreamCaptureModeThreadLocal, cudaStreamCaptureModeRelaxed
};
enum cudaDeviceAttr {
  cudaDevAttrMaxThreadsPerBlock, cudaDevAttrMaxBlockDimX, cudaDevAttrMaxBlockDimY,
  cudaDevAttrMaxBlockDimZ, cudaDevAttrMaxGridDimX, cudaDevAttrMaxGridDimY, cudaDevAttrMaxGridDimZ,
  cudaDevAttrMaxSharedMemoryPerBlock, cudaDevAttrMaxSharedMemoryPerBlockOptin, cudaDevAttrWarpSize,
  cudaDevAttrClockRate, cudaDevAttrMemoryClockRate, cudaDevAttrGlobalMemoryBusWidth,
  cudaDevAttrMultiProcessorCount, cudaDevAttrMaxThreadsPerMultiProcessor, cudaDevAttrIntegrated,
  cudaDevAttrComputeMode, cudaDevAttrL2CacheSize, cudaDevAttrComputeCapabilityMajor,
  cudaDevAttrComputeCapabilityMinor, cudaDevAttrCooperativeLaunch, cudaDevAttrManagedMemory,
  cudaDevAttrConcurrentManagedAccess, cudaDevAttrMaxSharedMemoryPerMultiprocessor
};
enum : int {
  cudaStreamDefault, cudaStreamNonBlocking, cudaEventDefault, cudaEventBlockingSync,
  cudaEventDisableTiming, cudaEventInterprocess, cudaHostAllocDefault, cudaHostAllocPortable,
  cudaHostAllocMapped, cudaHostAllocWriteCombined, cudaHostRegisterDefault, cudaHostRegisterPortable,
  cudaHostRegisterMapped, cudaMemAttachGlobal, cudaMemAttachHost, cudaMemAttachSingle,
  cudaDeviceScheduleAuto, cudaDeviceScheduleSpin, cudaDeviceScheduleYield,
  cudaDeviceScheduleBlockingSync, cudaDeviceBlockingSync, cudaDeviceMapHost, cudaCpuDeviceId,
  cudaSharedmemCarveoutMaxShared
};

typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
typedef struct CUgraph_st *cudaGraph_t;
typedef struct CUgraphExec_st *cudaGraphExec_t;
typedef struct CUgraphNode_st *cudaGraphNode_t;
typedef struct cudaArray *cudaArray_t;
typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;
#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)

struct cudaDeviceProp {
  char name[256];
  size_t totalGlobalMem, sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor,
      totalConstMem, memPitch, textureAlignment;
  int major, minor, multiProcessorCount, warpSize, regsPerBlock, regsPerMultiprocessor,
      maxThreadsPerBlock, maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor, maxThreadsDim[3],
      maxGridSize[3], clockRate, memoryClockRate, memoryBusWidth, l2CacheSize, deviceOverlap,
      asyncEngineCount, concurrentKernels, kernelExecTimeoutEnabled, integrated, canMapHostMemory,
      computeMode, ECCEnabled, pciBusID, pciDeviceID, pciDomainID, tccDriver, unifiedAddressing,
      managedMemory, concurrentManagedAccess, pageableMemoryAccess, cooperativeLaunch,
      streamPrioritiesSupported, isMultiGpuBoard;
};
struct cudaFuncAttributes {
  size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, maxDynamicSharedSizeBytes;
};
struct cudaExtent { size_t width, height, depth; };
struct cudaPos { size_t x, y, z; };
struct cudaPitchedPtr { void *ptr; size_t pitch, xsize, ysize; };

cudaError_t
    cudaMalloc(...), cudaMallocHost(...), cudaMallocManaged(...), cudaMallocPitch(...),
    cudaMalloc3D(...), cudaMallocAsync(...), cudaHostAlloc(...), cudaHostRegister(...),
    cudaHostUnregister(...), cudaHostGetDevicePointer(...), cudaFree(...), cudaFreeHost(...),
    cudaFreeAsync(...), cudaMemGetInfo(...), cudaMemAdvise(...), cudaMemPrefetchAsync(...),
    cudaMemcpy(...), cudaMemcpyAsync(...), cudaMemcpy2D(...), cudaMemcpy2DAsync(...),
    cudaMemcpyPeer(...), cudaMemcpyPeerAsync(...), cudaMemset(...), cudaMemsetAsync(...),
    cudaMemset2D(...), cudaGetDevice(...), cudaSetDevice(...), cudaSetDeviceFlags(...),
    cudaChooseDevice(...), cudaGetDeviceCount(...), cudaGetDeviceProperties(...),
    cudaDeviceGetAttribute(...), cudaDeviceSynchronize(), cudaDeviceReset(), cudaThreadSynchronize(),
    cudaThreadExit(), cudaDeviceSetLimit(...), cudaDeviceGetLimit(...), cudaDeviceSetCacheConfig(...),
    cudaDeviceSetSharedMemConfig(...), cudaDeviceCanAccessPeer(...), cudaDeviceEnablePeerAccess(...),
    cudaDeviceDisablePeerAccess(...), cudaDeviceGetStreamPriorityRange(...), cudaDriverGetVersion(...),
    cudaRuntimeGetVersion(...), cudaGetLastError(), cudaPeekAtLastError(), cudaStreamCreate(...),
    cudaStreamCreateWithFlags(...), cudaStreamCreateWithPriority(...), cudaStreamDestroy(...),
    cudaStreamSynchronize(...), cudaStreamQuery(...), cudaStreamWaitEvent(...),
    cudaStreamAddCallback(...), cudaStreamAttachMemAsync(...), cudaStreamBeginCapture(...),
    cudaStreamEndCapture(...), cudaLaunchHostFunc(...), cudaGraphInstantiate(...),
    cudaGraphLaunch(...), cudaGraphDestroy(...), cudaGraphExecDestroy(...), cudaEventCreate(...),
    cudaEventCreateWithFlags(...), cudaEventDestroy(...), cudaEventRecord(...), cudaEventQuery(...),
    cudaEventSynchronize(...), cudaEventElapsedTime(...), cudaFuncSetCacheConfig(...),
    cudaFuncSetAttribute(...), cudaFuncGetAttributes(...), cudaOccupancyMaxPotentialBlockSize(...),
    cudaOccupancyMaxActiveBlocksPerMultiprocessor(...), cudaProfilerStart(), cudaProfilerStop(),
    cudaMemcpyToSymbol(...), cudaMemcpyToSymbolAsync(...), cudaMemcpyFromSymbol(...),
    cudaMemcpyFromSymbolAsync(...), cudaGetSymbolAddress(...), cudaGetSymbolSize(...),
    cudaLaunchKernel(...), cudaLaunchCooperativeKernel(...);
// clang-format on

const char *cudaGetErrorName(cudaError_t), *cudaGetErrorString(cudaError_t);
cudaExtent make_cudaExtent(size_t, size_t, size_t);
// What clang turns `<<<...>>>` into.
extern "C" cudaError_t cudaConfigureCall(dim3, dim3, size_t = 0, cudaStream_t = nullptr);
extern "C" unsigned __cudaPushCallConfiguration(dim3, dim3, size_t = 0, void * = nullptr);

