// Of cuBLASLt there are only its handles, which many programs create and never use.
#pragma once

#include "cublas_v2.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct cublasLtContext *cublasLtHandle_t;

cublasStatus_t cublasLtCreate(cublasLtHandle_t *handle);
cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle);

#if __has_attribute(unavailable)
#define __LW_NO_LT __attribute__((unavailable("lanewise does not have cuBLASLt; use cuBLAS")))
// Every computation needs one of these first.
typedef struct cublasLtMatmulDescOpaque_t *cublasLtMatmulDesc_t __LW_NO_LT;
typedef struct cublasLtMatrixLayoutOpaque_t *cublasLtMatrixLayout_t __LW_NO_LT;
typedef struct cublasLtMatmulPreferenceOpaque_t *cublasLtMatmulPreference_t __LW_NO_LT;
typedef struct cublasLtMatrixTransformDescOpaque_t *cublasLtMatrixTransformDesc_t __LW_NO_LT;
typedef int cublasLtEpilogue_t __LW_NO_LT;
cublasStatus_t cublasLtMatmul(cublasLtHandle_t, ...) __LW_NO_LT;
cublasStatus_t cublasLtMatrixTransform(cublasLtHandle_t, ...) __LW_NO_LT;
#undef __LW_NO_LT
#endif

#ifdef __cplusplus
}
#endif
