// cuBLAS's routines. The parameters are those of the reference BLAS, after a handle. `P` is the
// letter of the type T in a name, and R is the type of its real part.
#pragma once

// Programs have macros of these names, which must not get into the names of the routines.
#pragma push_macro("S")
#undef S
#pragma push_macro("D")
#undef D
#pragma push_macro("C")
#undef C
#pragma push_macro("Z")
#undef Z
#pragma push_macro("H")
#undef H

#define __LW_BLAS(name, ...) cublasStatus_t cublas##name(cublasHandle_t, __VA_ARGS__);
#define __LW_IN(T) const T *, int
#define __LW_OUT(T) T *, int
#define __LW_GEMM_SHAPE cublasOperation_t, cublasOperation_t, int m, int n, int k
#define __LW_TRIANGLE cublasFillMode_t, cublasOperation_t, cublasDiagType_t

#define __LW_GEMM(P, T)                                                                            \
  __LW_BLAS(P##gemm, __LW_GEMM_SHAPE, const T *alpha, __LW_IN(T), __LW_IN(T), const T *beta,       \
            __LW_OUT(T))                                                                           \
  __LW_BLAS(P##gemmBatched, __LW_GEMM_SHAPE, const T *alpha, __LW_IN(T *const), __LW_IN(T *const), \
            const T *beta, __LW_OUT(T *const), int count)                                          \
  __LW_BLAS(P##gemmStridedBatched, __LW_GEMM_SHAPE, const T *alpha, __LW_IN(T), long long,         \
            __LW_IN(T), long long, const T *beta, __LW_OUT(T), long long, int count)

// These are symmetric for any type, or Hermitian. Then S, the type of some factors, is real.
#define __LW_SYMMETRIC(P, sy, T, S)                                                                \
  __LW_BLAS(P##sy##mm, cublasSideMode_t, cublasFillMode_t, int m, int n, const T *alpha,           \
            __LW_IN(T), __LW_IN(T), const T *beta, __LW_OUT(T))                                    \
  __LW_BLAS(P##sy##rk, cublasFillMode_t, cublasOperation_t, int n, int k, const S *alpha,          \
            __LW_IN(T), const S *beta, __LW_OUT(T))                                                \
  __LW_BLAS(P##sy##r2k, cublasFillMode_t, cublasOperation_t, int n, int k, const T *alpha,         \
            __LW_IN(T), __LW_IN(T), const S *beta, __LW_OUT(T))

#define __LW_PRODUCTS(dot, ger, T)                                                                 \
  __LW_BLAS(dot, int n, __LW_IN(T), __LW_IN(T), T *result)                                         \
  __LW_BLAS(ger, int m, int n, const T *alpha, __LW_IN(T), __LW_IN(T), __LW_OUT(T))

#define __LW_ROUTINES(P, p, T, R, realPrefix, sy)                                                  \
  __LW_BLAS(I##p##amax, int n, __LW_IN(T), int *result)                                            \
  __LW_BLAS(I##p##amin, int n, __LW_IN(T), int *result)                                            \
  __LW_BLAS(realPrefix##asum, int n, __LW_IN(T), R *result)                                        \
  __LW_BLAS(realPrefix##nrm2, int n, __LW_IN(T), R *result)                                        \
  __LW_BLAS(P##axpy, int n, const T *alpha, __LW_IN(T), __LW_OUT(T))                               \
  __LW_BLAS(P##copy, int n, __LW_IN(T), __LW_OUT(T))                                               \
  __LW_BLAS(P##scal, int n, const T *alpha, __LW_OUT(T))                                           \
  __LW_BLAS(P##swap, int n, __LW_OUT(T), __LW_OUT(T))                                              \
  __LW_BLAS(P##gemv, cublasOperation_t, int m, int n, const T *alpha, __LW_IN(T), __LW_IN(T),      \
            const T *beta, __LW_OUT(T))                                                            \
  __LW_BLAS(P##gbmv, cublasOperation_t, int m, int n, int kl, int ku, const T *alpha, __LW_IN(T),  \
            __LW_IN(T), const T *beta, __LW_OUT(T))                                                \
  __LW_BLAS(P##sy##mv, cublasFillMode_t, int n, const T *alpha, __LW_IN(T), __LW_IN(T),            \
            const T *beta, __LW_OUT(T))                                                            \
  __LW_BLAS(P##sy##r, cublasFillMode_t, int n, const R *alpha, __LW_IN(T), __LW_OUT(T))            \
  __LW_BLAS(P##sy##r2, cublasFillMode_t, int n, const T *alpha, __LW_IN(T), __LW_IN(T),            \
            __LW_OUT(T))                                                                           \
  __LW_BLAS(P##trmv, __LW_TRIANGLE, int n, __LW_IN(T), __LW_OUT(T))                                \
  __LW_BLAS(P##trsv, __LW_TRIANGLE, int n, __LW_IN(T), __LW_OUT(T))                                \
  __LW_GEMM(P, T)                                                                                  \
  __LW_SYMMETRIC(P, sy, T, R)                                                                      \
  __LW_BLAS(P##trmm, cublasSideMode_t, __LW_TRIANGLE, int m, int n, const T *alpha, __LW_IN(T),    \
            __LW_IN(T), __LW_OUT(T))                                                               \
  __LW_BLAS(P##trsm, cublasSideMode_t, __LW_TRIANGLE, int m, int n, const T *alpha, __LW_IN(T),    \
            __LW_OUT(T))                                                                           \
  __LW_BLAS(P##trsmBatched, cublasSideMode_t, __LW_TRIANGLE, int m, int n, const T *alpha,         \
            __LW_IN(T *const), __LW_OUT(T *const), int count)                                      \
  __LW_BLAS(P##geam, cublasOperation_t, cublasOperation_t, int m, int n, const T *alpha,           \
            __LW_IN(T), const T *beta, __LW_IN(T), __LW_OUT(T))                                    \
  __LW_BLAS(P##dgmm, cublasSideMode_t, int m, int n, __LW_IN(T), __LW_IN(T), __LW_OUT(T))          \
  __LW_BLAS(P##getrfBatched, int n, __LW_OUT(T *const), int *pivots, int *infos, int count)        \
  __LW_BLAS(P##getrsBatched, cublasOperation_t, int n, int columns, __LW_IN(T *const),             \
            const int *pivots, __LW_OUT(T *const), int *info, int count)                           \
  __LW_BLAS(P##getriBatched, int n, __LW_IN(T *const), const int *pivots, __LW_OUT(T *const),      \
            int *infos, int count)

__LW_ROUTINES(S, s, float, float, S, sy)
__LW_ROUTINES(D, d, double, double, D, sy)
__LW_ROUTINES(C, c, cuComplex, float, Sc, he)
__LW_ROUTINES(Z, z, cuDoubleComplex, double, Dz, he)
__LW_SYMMETRIC(C, sy, cuComplex, cuComplex)
__LW_SYMMETRIC(Z, sy, cuDoubleComplex, cuDoubleComplex)
__LW_PRODUCTS(Sdot, Sger, float)
__LW_PRODUCTS(Ddot, Dger, double)
__LW_PRODUCTS(Cdotu, Cgeru, cuComplex)
__LW_PRODUCTS(Cdotc, Cgerc, cuComplex)
__LW_PRODUCTS(Zdotu, Zgeru, cuDoubleComplex)
__LW_PRODUCTS(Zdotc, Zgerc, cuDoubleComplex)
__LW_BLAS(Csscal, int n, const float *alpha, __LW_OUT(cuComplex))
__LW_BLAS(Zdscal, int n, const double *alpha, __LW_OUT(cuDoubleComplex))
__LW_BLAS(Srot, int n, __LW_OUT(float), __LW_OUT(float), const float *cosine, const float *sine)
__LW_BLAS(Drot, int n, __LW_OUT(double), __LW_OUT(double), const double *cosine, const double *sine)
#ifdef __cplusplus
__LW_GEMM(H, __half)
#endif

#define __LW_TYPED(T) T *, cudaDataType, int
__LW_BLAS(DotEx, int n, __LW_TYPED(const void), __LW_TYPED(const void), void *result,
          cudaDataType resultType, cudaDataType executionType)
__LW_BLAS(SgemmEx, __LW_GEMM_SHAPE, const float *alpha, __LW_TYPED(const void),
          __LW_TYPED(const void), const float *beta, __LW_TYPED(void))
__LW_BLAS(GemmEx, __LW_GEMM_SHAPE, const void *alpha, __LW_TYPED(const void),
          __LW_TYPED(const void), const void *beta, __LW_TYPED(void), cublasComputeType_t,
          cublasGemmAlgo_t)
__LW_BLAS(GemmBatchedEx, __LW_GEMM_SHAPE, const void *alpha, __LW_TYPED(const void *const),
          __LW_TYPED(const void *const), const void *beta, __LW_TYPED(void *const), int count,
          cublasComputeType_t, cublasGemmAlgo_t)
__LW_BLAS(GemmStridedBatchedEx, __LW_GEMM_SHAPE, const void *alpha, __LW_TYPED(const void),
          long long, __LW_TYPED(const void), long long, const void *beta, __LW_TYPED(void),
          long long, int count, cublasComputeType_t, cublasGemmAlgo_t)

#pragma pop_macro("S")
#pragma pop_macro("D")
#pragma pop_macro("C")
#pragma pop_macro("Z")
#pragma pop_macro("H")
