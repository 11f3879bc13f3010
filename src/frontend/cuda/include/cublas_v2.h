// cuBLAS's common calls. This is C as well as C++.
#ifndef CUBLAS_V2_H_
#define CUBLAS_V2_H_
// Code tests this to learn whether it has the types.
#define CUBLAS_API_H_

#include "cuComplex.h"
#include "cuda_bf16.h"
#include "cuda_fp16.h"
#include "cuda_runtime.h"
#include "library_types.h"

#include "lanewise/blas/Types.h"

#define CUBLAS_VER_MAJOR 12
#define CUBLAS_VER_MINOR 0
#define CUBLAS_VER_PATCH 0
#define CUBLAS_VERSION 120000

#ifdef __cplusplus
extern "C" {
#endif

cublasStatus_t cublasCreate(cublasHandle_t *handle);
cublasStatus_t cublasDestroy(cublasHandle_t handle);
cublasStatus_t cublasGetVersion(cublasHandle_t handle, int *version);
cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *workspace, size_t bytes);
cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream);
cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t *stream);
cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode);
cublasStatus_t cublasGetPointerMode(cublasHandle_t handle, cublasPointerMode_t *mode);
cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode);
cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t *mode);
cublasStatus_t cublasSetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode);
cublasStatus_t cublasGetAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t *mode);
const char *cublasGetStatusName(cublasStatus_t status);
const char *cublasGetStatusString(cublasStatus_t status);

#define __LW_TRANSFER(name, ...)                                                                   \
  cublasStatus_t name(__VA_ARGS__, int elementBytes, const void *from, int, void *to, int);        \
  cublasStatus_t name##Async(__VA_ARGS__, int elementBytes, const void *from, int, void *to, int,  \
                             cudaStream_t);
__LW_TRANSFER(cublasSetVector, int n)
__LW_TRANSFER(cublasGetVector, int n)
__LW_TRANSFER(cublasSetMatrix, int rows, int columns)
__LW_TRANSFER(cublasGetMatrix, int rows, int columns)

#include "lanewise/blas/Routines.h"

#ifdef __cplusplus
} // extern "C"

// In C++, a data type may stand for the type of the computation.
inline cublasComputeType_t __lw_compute_type(cudaDataType type) {
  return type == CUDA_R_16F                         ? CUBLAS_COMPUTE_16F
         : type == CUDA_R_32I                       ? CUBLAS_COMPUTE_32I
         : type == CUDA_R_32F || type == CUDA_C_32F ? CUBLAS_COMPUTE_32F
         : type == CUDA_R_64F || type == CUDA_C_64F ? CUBLAS_COMPUTE_64F
                                                    : cublasComputeType_t();
}

inline cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t opA,
                                   cublasOperation_t opB, int m, int n, int k, const void *alpha,
                                   const void *a, cudaDataType typeA, int lda, const void *b,
                                   cudaDataType typeB, int ldb, const void *beta, void *c,
                                   cudaDataType typeC, int ldc, cudaDataType compute,
                                   cublasGemmAlgo_t algorithm) {
  return cublasGemmEx(handle, opA, opB, m, n, k, alpha, a, typeA, lda, b, typeB, ldb, beta, c,
                      typeC, ldc, __lw_compute_type(compute), algorithm);
}

inline cublasStatus_t cublasGemmBatchedEx(cublasHandle_t handle, cublasOperation_t opA,
                                          cublasOperation_t opB, int m, int n, int k,
                                          const void *alpha, const void *const *a,
                                          cudaDataType typeA, int lda, const void *const *b,
                                          cudaDataType typeB, int ldb, const void *beta,
                                          void *const *c, cudaDataType typeC, int ldc, int count,
                                          cudaDataType compute, cublasGemmAlgo_t algorithm) {
  return cublasGemmBatchedEx(handle, opA, opB, m, n, k, alpha, a, typeA, lda, b, typeB, ldb, beta,
                             c, typeC, ldc, count, __lw_compute_type(compute), algorithm);
}

inline cublasStatus_t cublasGemmStridedBatchedEx(
    cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, int m, int n, int k,
    const void *alpha, const void *a, cudaDataType typeA, int lda, long long strideA, const void *b,
    cudaDataType typeB, int ldb, long long strideB, const void *beta, void *c, cudaDataType typeC,
    int ldc, long long strideC, int count, cudaDataType compute, cublasGemmAlgo_t algorithm) {
  return cublasGemmStridedBatchedEx(handle, opA, opB, m, n, k, alpha, a, typeA, lda, strideA, b,
                                    typeB, ldb, strideB, beta, c, typeC, ldc, strideC, count,
                                    __lw_compute_type(compute), algorithm);
}
#endif

// These are the symbols in NVIDIA's library, and some code calls them by those names.
#define cublasCreate_v2 cublasCreate
#define cublasDestroy_v2 cublasDestroy
#define cublasSetStream_v2 cublasSetStream
#define cublasSgemm_v2 cublasSgemm
#define cublasDgemm_v2 cublasDgemm
#define cublasCgemm_v2 cublasCgemm
#define cublasZgemm_v2 cublasZgemm

#endif
