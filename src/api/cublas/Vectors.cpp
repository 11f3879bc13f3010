// Levels 1 and 2 of the BLAS. In each macro, P and p are the letter of the type T in cuBLAS's and
// in CBLAS's names, and R is the type of its real part.
#include "api/cublas/Call.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the parameters are types.
namespace lanewise::cublas {
namespace {

template <class Result, class Compute>
cublasStatus_t reduce(cublasHandle_t handle, Result *result, Compute compute) {
  if (const cublasStatus_t status = check(handle, result))
    return status;
  return enqueueResult(*handle, [=] { *result = compute(); });
}

/// The result is 0 for a vector that is empty or has no positive increment. Otherwise `first` is
/// added, since cuBLAS counts indices from 1.
template <class T, class Result, class Routine>
cublasStatus_t measure(cublasHandle_t handle, Routine routine, int n, const T *x, int incx,
                       Result *result, int first) {
  return reduce(handle, result,
                [=] { return n > 0 && incx > 0 ? routine(n, x, incx) + first : 0; });
}

template <class T, class Routine>
cublasStatus_t dot(cublasHandle_t handle, [[maybe_unused]] Routine routine, int n, const T *x,
                   int incx, const T *y, int incy, T *result) {
  return reduce(handle, result, [=] {
    T sum{};
    // cuBLAS sums in a tree. A running sum of floats would lose far more in a long vector.
    if constexpr (std::is_same_v<T, float>)
      sum = float(cblas_dsdot(n, x, incx, y, incy));
    else if constexpr (std::is_floating_point_v<T>)
      sum = routine(n, x, incx, y, incy);
    else
      routine(n, x, incx, y, incy, &sum);
    return sum;
  });
}

/// For floats of 16 bits.
template <class T>
cublasStatus_t dotWidened(cublasHandle_t handle, int n, const T *x, int incx, const T *y, int incy,
                          T *result) {
  return reduce(handle, result, [=] {
    const auto at = [n](ptrdiff_t index, int step) {
      return (step < 0 ? index + 1 - n : index) * step;
    };
    double sum = 0;
    for (int index = 0; index < n; ++index)
      sum += double(float(x[at(index, incx)])) * float(y[at(index, incy)]);
    return T(float(sum));
  });
}

} // namespace

extern "C" {

#define MEASURE(name, routine, T, Result, first)                                                   \
  cublasStatus_t cublas##name(cublasHandle_t handle, int n, const T *x, int incx,                  \
                              Result *result) {                                                    \
    return measure(handle, cblas_##routine, n, x, incx, result, first);                            \
  }

#define SCALE(name, routine, T, S)                                                                 \
  cublasStatus_t cublas##name(cublasHandle_t handle, int n, const S *alpha, T *x, int incx) {      \
    return run(handle, true, cblas_##routine, n, Factor<S>{alpha}, x, incx);                       \
  }

#define LEVEL_1(P, p, T, R, Real, real)                                                            \
  MEASURE(I##p##amax, i##p##amax, T, int, 1)                                                       \
  MEASURE(I##p##amin, i##p##amin, T, int, 1)                                                       \
  MEASURE(Real##asum, real##asum, T, R, 0)                                                         \
  MEASURE(Real##nrm2, real##nrm2, T, R, 0)                                                         \
  SCALE(P##scal, p##scal, T, T)                                                                    \
  cublasStatus_t cublas##P##axpy(cublasHandle_t handle, int n, const T *alpha, const T *x,         \
                                 int incx, T *y, int incy) {                                       \
    return run(handle, true, cblas_##p##axpy, n, Factor<T>{alpha}, x, incx, y, incy);              \
  }                                                                                                \
  cublasStatus_t cublas##P##copy(cublasHandle_t handle, int n, const T *x, int incx, T *y,         \
                                 int incy) {                                                       \
    return run(handle, true, cblas_##p##copy, n, x, incx, y, incy);                                \
  }                                                                                                \
  cublasStatus_t cublas##P##swap(cublasHandle_t handle, int n, T *x, int incx, T *y, int incy) {   \
    return run(handle, true, cblas_##p##swap, n, x, incx, y, incy);                                \
  }

#define ROTATE(P, p, T)                                                                            \
  cublasStatus_t cublas##P##rot(cublasHandle_t handle, int n, T *x, int incx, T *y, int incy,      \
                                const T *cosine, const T *sine) {                                  \
    return run(handle, true, cblas_##p##rot, n, x, incx, y, incy, Factor<T>{cosine},               \
               Factor<T>{sine});                                                                   \
  }

// The inner and the outer product. A complex one has `u` or `c` in its name.
#define PRODUCTS(P, p, T, conjugation, sub)                                                        \
  cublasStatus_t cublas##P##dot##conjugation(cublasHandle_t handle, int n, const T *x, int incx,   \
                                             const T *y, int incy, T *result) {                    \
    return dot(handle, cblas_##p##dot##conjugation##sub, n, x, incx, y, incy, result);             \
  }                                                                                                \
  cublasStatus_t cublas##P##ger##conjugation(cublasHandle_t handle, int m, int n, const T *alpha,  \
                                             const T *x, int incx, const T *y, int incy, T *a,     \
                                             int lda) {                                            \
    return run(handle, fits(lda, m, n) && incx && incy, cblas_##p##ger##conjugation,               \
               CblasColMajor, m, n, Factor<T>{alpha}, x, incx, y, incy, a, lda);                   \
  }

#define TRIANGULAR(name, routine, T)                                                               \
  cublasStatus_t cublas##name(cublasHandle_t handle, cublasFillMode_t fill, cublasOperation_t op,  \
                              cublasDiagType_t diagonal, int n, const T *a, int lda, T *x,         \
                              int incx) {                                                          \
    return run(handle, fits(lda, n, n) && incx, cblas_##routine, CblasColMajor, fill, op,          \
               diagonal, n, a, lda, x, incx);                                                      \
  }

// `sy` is `he` for a complex type.
#define LEVEL_2(P, p, T, R, sy)                                                                    \
  TRIANGULAR(P##trmv, p##trmv, T)                                                                  \
  TRIANGULAR(P##trsv, p##trsv, T)                                                                  \
  cublasStatus_t cublas##P##gemv(cublasHandle_t handle, cublasOperation_t op, int m, int n,        \
                                 const T *alpha, const T *a, int lda, const T *x, int incx,        \
                                 const T *beta, T *y, int incy) {                                  \
    return run(handle, fits(lda, m, n) && incx && incy, cblas_##p##gemv, CblasColMajor, op, m, n,  \
               Factor<T>{alpha}, a, lda, x, incx, Factor<T>{beta}, y, incy);                       \
  }                                                                                                \
  cublasStatus_t cublas##P##gbmv(cublasHandle_t handle, cublasOperation_t op, int m, int n,        \
                                 int kl, int ku, const T *alpha, const T *a, int lda, const T *x,  \
                                 int incx, const T *beta, T *y, int incy) {                        \
    return run(handle, std::min({m, n, kl, ku}) >= 0 && lda > int64_t(kl) + ku && incx && incy,    \
               cblas_##p##gbmv, CblasColMajor, op, m, n, kl, ku, Factor<T>{alpha}, a, lda, x,      \
               incx, Factor<T>{beta}, y, incy);                                                    \
  }                                                                                                \
  cublasStatus_t cublas##P##sy##mv(cublasHandle_t handle, cublasFillMode_t fill, int n,            \
                                   const T *alpha, const T *a, int lda, const T *x, int incx,      \
                                   const T *beta, T *y, int incy) {                                \
    return run(handle, fits(lda, n, n) && incx && incy, cblas_##p##sy##mv, CblasColMajor, fill, n, \
               Factor<T>{alpha}, a, lda, x, incx, Factor<T>{beta}, y, incy);                       \
  }                                                                                                \
  cublasStatus_t cublas##P##sy##r(cublasHandle_t handle, cublasFillMode_t fill, int n,             \
                                  const R *alpha, const T *x, int incx, T *a, int lda) {           \
    return run(handle, fits(lda, n, n) && incx, cblas_##p##sy##r, CblasColMajor, fill, n,          \
               Factor<R>{alpha}, x, incx, a, lda);                                                 \
  }                                                                                                \
  cublasStatus_t cublas##P##sy##r2(cublasHandle_t handle, cublasFillMode_t fill, int n,            \
                                   const T *alpha, const T *x, int incx, const T *y, int incy,     \
                                   T *a, int lda) {                                                \
    return run(handle, fits(lda, n, n) && incx && incy, cblas_##p##sy##r2, CblasColMajor, fill, n, \
               Factor<T>{alpha}, x, incx, y, incy, a, lda);                                        \
  }

LEVEL_1(S, s, float, float, S, s)
LEVEL_1(D, d, double, double, D, d)
LEVEL_1(C, c, cuComplex, float, Sc, sc)
LEVEL_1(Z, z, cuDoubleComplex, double, Dz, dz)
SCALE(Csscal, csscal, cuComplex, float)
SCALE(Zdscal, zdscal, cuDoubleComplex, double)
ROTATE(S, s, float)
ROTATE(D, d, double)
PRODUCTS(S, s, float, , )
PRODUCTS(D, d, double, , )
PRODUCTS(C, c, cuComplex, u, _sub)
PRODUCTS(C, c, cuComplex, c, _sub)
PRODUCTS(Z, z, cuDoubleComplex, u, _sub)
PRODUCTS(Z, z, cuDoubleComplex, c, _sub)
LEVEL_2(S, s, float, float, sy)
LEVEL_2(D, d, double, double, sy)
LEVEL_2(C, c, cuComplex, float, he)
LEVEL_2(Z, z, cuDoubleComplex, double, he)

cublasStatus_t cublasDotEx(cublasHandle_t handle, int n, const void *x, cudaDataType typeX,
                           int incx, const void *y, cudaDataType typeY, int incy, void *result,
                           cudaDataType type, cudaDataType execution) {
  const auto call = [&]<class T>(cublasStatus_t (*routine)(cublasHandle_t, int, const T *, int,
                                                           const T *, int, T *)) {
    if (typeX != type || typeY != type || execution != (sizeof(T) == 2 ? CUDA_R_32F : type))
      return CUBLAS_STATUS_NOT_SUPPORTED;
    return routine(handle, n, static_cast<const T *>(x), incx, static_cast<const T *>(y), incy,
                   static_cast<T *>(result));
  };
  switch (type) {
  case CUDA_R_16F:
    return call(dotWidened<__half>);
  case CUDA_R_16BF:
    return call(dotWidened<__nv_bfloat16>);
  case CUDA_R_32F:
    return call(cublasSdot);
  case CUDA_R_64F:
    return call(cublasDdot);
  case CUDA_C_32F:
    return call(cublasCdotu);
  case CUDA_C_64F:
    return call(cublasZdotu);
  default:
    return CUBLAS_STATUS_NOT_SUPPORTED;
  }
}

} // extern "C"
} // namespace lanewise::cublas
// NOLINTEND(bugprone-macro-parentheses)
