// The parts of the runtime API that are out of scope. A call of one is an error at build time.
#pragma once

#include "Errors.h"

#define cudaIpcMemLazyEnablePeerAccess 1
typedef struct cudaIpcMemHandle_st {
  char reserved[64];
} cudaIpcMemHandle_t;
typedef struct cudaIpcEventHandle_st {
  char reserved[64];
} cudaIpcEventHandle_t;

typedef struct cudaGraphicsResource *cudaGraphicsResource_t;
typedef struct CUexternalMemory_st *cudaExternalMemory_t;
typedef struct CUexternalSemaphore_st *cudaExternalSemaphore_t;
enum cudaGraphicsMapFlags {
  cudaGraphicsMapFlagsNone,
  cudaGraphicsMapFlagsReadOnly,
  cudaGraphicsMapFlagsWriteDiscard
};
enum cudaGraphicsRegisterFlags {
  cudaGraphicsRegisterFlagsNone,
  cudaGraphicsRegisterFlagsReadOnly,
  cudaGraphicsRegisterFlagsWriteDiscard,
  cudaGraphicsRegisterFlagsSurfaceLoadStore = 4,
  cudaGraphicsRegisterFlagsTextureGather = 8
};

#define __LW_IPC(name) cudaError_t __LW_REFUSED(name, "sharing memory or events between processes")
__LW_IPC(cudaIpcGetMemHandle);
__LW_IPC(cudaIpcOpenMemHandle);
__LW_IPC(cudaIpcCloseMemHandle);
__LW_IPC(cudaIpcGetEventHandle);
__LW_IPC(cudaIpcOpenEventHandle);
__LW_IPC(cudaMemPoolExportToShareableHandle);
__LW_IPC(cudaMemPoolImportFromShareableHandle);
__LW_IPC(cudaMemPoolExportPointer);
__LW_IPC(cudaMemPoolImportPointer);
#undef __LW_IPC

#define __LW_GRAPHICS(name) cudaError_t __LW_REFUSED(name, "graphics interop")
__LW_GRAPHICS(cudaGraphicsGLRegisterBuffer);
__LW_GRAPHICS(cudaGraphicsGLRegisterImage);
__LW_GRAPHICS(cudaGraphicsUnregisterResource);
__LW_GRAPHICS(cudaGraphicsMapResources);
__LW_GRAPHICS(cudaGraphicsUnmapResources);
__LW_GRAPHICS(cudaGraphicsResourceSetMapFlags);
__LW_GRAPHICS(cudaGraphicsResourceGetMappedPointer);
__LW_GRAPHICS(cudaGraphicsSubResourceGetMappedArray);
__LW_GRAPHICS(cudaGLSetGLDevice);
__LW_GRAPHICS(cudaGLRegisterBufferObject);
__LW_GRAPHICS(cudaGLUnregisterBufferObject);
__LW_GRAPHICS(cudaGLMapBufferObject);
__LW_GRAPHICS(cudaGLUnmapBufferObject);
__LW_GRAPHICS(cudaImportExternalMemory);
__LW_GRAPHICS(cudaImportExternalSemaphore);
#undef __LW_GRAPHICS

cudaError_t __LW_REFUSED(cudaGetDriverEntryPoint, "CUDA's driver API");

// Thrust and CUB name these in functions that they use only for launches from the device.
#ifdef __CUDA__
#define __LW_DEVICE_LAUNCH                                                                         \
  __attribute__((error("lanewise does not support launches from the device")))
__device__ void *cudaGetParameterBuffer(size_t alignment, size_t bytes) __LW_DEVICE_LAUNCH;
__device__ cudaError_t cudaLaunchDevice(void *kernel, void *parameters, dim3 grid, dim3 block,
                                        unsigned sharedBytes,
                                        cudaStream_t stream) __LW_DEVICE_LAUNCH;
__device__ cudaError_t __cudaDeviceSynchronizeDeprecationAvoidance() __LW_DEVICE_LAUNCH;
#undef __LW_DEVICE_LAUNCH
#endif
