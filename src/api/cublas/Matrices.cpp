// Level 3 of the BLAS but for `gemm`, and cuBLAS's elementwise `geam` and `dgmm`. The macros have
// the parameters that Vectors.cpp explains.
#include "api/cublas/Call.h"

// NOLINTBEGIN(bugprone-macro-parentheses): the parameters are types.
namespace lanewise::cublas {
namespace {

template <class T> constexpr bool isReal = std::is_floating_point_v<T>;

/// Whether a square matrix fits on that side of one with m rows and n columns.
bool fitsBeside(int leading, cublasSideMode_t side, int m, int n) {
  return fits(leading, side == CUBLAS_SIDE_LEFT ? m : n, 0);
}

/// A complex symmetric update may only transpose, and a Hermitian one, whose beta is real, only
/// conjugate as well.
template <class T, class Beta> bool suitsUpdate(cublasOperation_t op) {
  return isReal<T> || op != (isReal<Beta> ? CUBLAS_OP_T : CUBLAS_OP_C);
}

template <class T> Number<T> numberOf(T factor) { return factor; }
template <class T> Number<T> numberOf(const T *factor) { return {factor->x, factor->y}; }

template <class T> Number<T> elementOf(Matrix<T> matrix, CBLAS_TRANSPOSE op, int row, int column) {
  if (op == CblasNoTrans)
    return matrix(row, column);
  const Number<T> mirrored = matrix(column, row);
  if constexpr (!isReal<T>)
    if (op == CblasConjTrans)
      return std::conj(mirrored);
  return mirrored;
}

/// It goes by tiles, since an input may be transposed.
template <class T, class Element> void fill(Matrix<T> matrix, int m, int n, Element element) {
  constexpr int64_t tile = 32;
  for (int64_t left = 0; left < n; left += tile)
    for (int64_t top = 0; top < m; top += tile)
      for (int column = left; column < std::min<int64_t>(n, left + tile); ++column)
        for (int row = top; row < std::min<int64_t>(m, top + tile); ++row)
          matrix(row, column) = element(row, column);
}

/// A matrix whose factor is zero is not read. One that is also the result must keep its layout.
template <class T>
cublasStatus_t geam(cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, int m,
                    int n, const T *alpha, const T *a, int lda, const T *beta, const T *b, int ldb,
                    T *c, int ldc) {
  const auto suits = [&](const T *input, int leading, cublasOperation_t op) {
    return fits(leading, m, n, op) && (input != c || (op == CUBLAS_OP_N && leading == ldc));
  };
  const auto add = [=](CBLAS_TRANSPOSE opA, CBLAS_TRANSPOSE opB, auto alpha, auto beta) {
    const auto term = [](Number<T> factor, Matrix<T> input, CBLAS_TRANSPOSE op, int row,
                         int column) {
      return factor == Number<T>() ? factor : factor * elementOf(input, op, row, column);
    };
    fill<T>({c, ldc}, m, n, [&](int row, int column) {
      return term(numberOf(alpha), {a, lda}, opA, row, column) +
             term(numberOf(beta), {b, ldb}, opB, row, column);
    });
  };
  return run(handle, suits(a, lda, opA) && suits(b, ldb, opB) && fits(ldc, m, n), add, opA, opB,
             Factor<T>{alpha}, Factor<T>{beta});
}

template <class T>
cublasStatus_t dgmm(cublasHandle_t handle, cublasSideMode_t side, int m, int n, const T *a, int lda,
                    const T *x, int incx, T *c, int ldc) {
  const auto scale = [=](CBLAS_SIDE side) {
    const int first = incx < 0 ? 1 - (side == CblasLeft ? m : n) : 0;
    fill<T>({c, ldc}, m, n, [&](int row, int column) {
      return Matrix(a, lda)(row, column) *
             Matrix(x, incx)(0, first + (side == CblasLeft ? row : column));
    });
  };
  return run(handle, fits(lda, m, n) && fits(ldc, m, n), scale, side);
}

/// cuBLAS's `trmm` has a result of its own, where that of the BLAS overwrites B.
template <class T, class Routine>
auto outOfPlace(Routine routine, int m, int n, const T *b, int ldb, T *c, int ldc) {
  return [=](auto... arguments) {
    if (b != c)
      fill<T>({c, ldc}, m, n, Matrix(b, ldb));
    routine(CblasColMajor, arguments..., c, ldc);
  };
}

template <class T, class Routine>
auto forEachPair(Routine routine, const T *const *a, int lda, T *const *b, int ldb, int count) {
  return [=](auto... arguments) {
    for (int index = 0; index < count; ++index)
      routine(CblasColMajor, arguments..., a[index], lda, b[index], ldb);
  };
}

} // namespace

extern "C" {

// S is the type of the factors that are real in a Hermitian routine.
#define SYMMETRIC(P, p, T, S, sy)                                                                  \
  cublasStatus_t cublas##P##sy##mm(                                                                \
      cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t half, int m, int n,           \
      const T *alpha, const T *a, int lda, const T *b, int ldb, const T *beta, T *c, int ldc) {    \
    return run(handle, fitsBeside(lda, side, m, n) && fits(ldb, m, n) && fits(ldc, m, n),          \
               cblas_##p##sy##mm, CblasColMajor, side, half, m, n, Factor<T>{alpha}, a, lda, b,    \
               ldb, Factor<T>{beta}, c, ldc);                                                      \
  }                                                                                                \
  cublasStatus_t cublas##P##sy##rk(cublasHandle_t handle, cublasFillMode_t half,                   \
                                   cublasOperation_t op, int n, int k, const S *alpha, const T *a, \
                                   int lda, const S *beta, T *c, int ldc) {                        \
    return run(handle, suitsUpdate<T, S>(op) && fits(lda, n, k, op) && fits(ldc, n, n),            \
               cblas_##p##sy##rk, CblasColMajor, half, op, n, k, Factor<S>{alpha}, a, lda,         \
               Factor<S>{beta}, c, ldc);                                                           \
  }                                                                                                \
  cublasStatus_t cublas##P##sy##r2k(                                                               \
      cublasHandle_t handle, cublasFillMode_t half, cublasOperation_t op, int n, int k,            \
      const T *alpha, const T *a, int lda, const T *b, int ldb, const S *beta, T *c, int ldc) {    \
    return run(handle,                                                                             \
               suitsUpdate<T, S>(op) && fits(lda, n, k, op) && fits(ldb, n, k, op) &&              \
                   fits(ldc, n, n),                                                                \
               cblas_##p##sy##r2k, CblasColMajor, half, op, n, k, Factor<T>{alpha}, a, lda, b,     \
               ldb, Factor<S>{beta}, c, ldc);                                                      \
  }

#define TRIANGLE                                                                                   \
  cublasSideMode_t side, cublasFillMode_t half, cublasOperation_t op, cublasDiagType_t diagonal,   \
      int m, int n

#define GENERAL(P, p, T)                                                                           \
  cublasStatus_t cublas##P##trmm(cublasHandle_t handle, TRIANGLE, const T *alpha, const T *a,      \
                                 int lda, const T *b, int ldb, T *c, int ldc) {                    \
    return run(handle, fitsBeside(lda, side, m, n) && fits(ldb, m, n) && fits(ldc, m, n),          \
               outOfPlace(cblas_##p##trmm, m, n, b, ldb, c, ldc), side, half, op, diagonal, m, n,  \
               Factor<T>{alpha}, a, lda);                                                          \
  }                                                                                                \
  cublasStatus_t cublas##P##trsm(cublasHandle_t handle, TRIANGLE, const T *alpha, const T *a,      \
                                 int lda, T *b, int ldb) {                                         \
    return run(handle, fitsBeside(lda, side, m, n) && fits(ldb, m, n), cblas_##p##trsm,            \
               CblasColMajor, side, half, op, diagonal, m, n, Factor<T>{alpha}, a, lda, b, ldb);   \
  }                                                                                                \
  cublasStatus_t cublas##P##trsmBatched(cublasHandle_t handle, TRIANGLE, const T *alpha,           \
                                        const T *const *a, int lda, T *const *b, int ldb,          \
                                        int count) {                                               \
    return run(handle, fitsBeside(lda, side, m, n) && fits(ldb, m, n) && count >= 0,               \
               forEachPair(cblas_##p##trsm, a, lda, b, ldb, count), side, half, op, diagonal, m,   \
               n, Factor<T>{alpha});                                                               \
  }                                                                                                \
  cublasStatus_t cublas##P##geam(cublasHandle_t handle, cublasOperation_t opA,                     \
                                 cublasOperation_t opB, int m, int n, const T *alpha, const T *a,  \
                                 int lda, const T *beta, const T *b, int ldb, T *c, int ldc) {     \
    return geam(handle, opA, opB, m, n, alpha, a, lda, beta, b, ldb, c, ldc);                      \
  }                                                                                                \
  cublasStatus_t cublas##P##dgmm(cublasHandle_t handle, cublasSideMode_t side, int m, int n,       \
                                 const T *a, int lda, const T *x, int incx, T *c, int ldc) {       \
    return dgmm(handle, side, m, n, a, lda, x, incx, c, ldc);                                      \
  }

GENERAL(S, s, float)
GENERAL(D, d, double)
GENERAL(C, c, cuComplex)
GENERAL(Z, z, cuDoubleComplex)
SYMMETRIC(S, s, float, float, sy)
SYMMETRIC(D, d, double, double, sy)
SYMMETRIC(C, c, cuComplex, cuComplex, sy)
SYMMETRIC(Z, z, cuDoubleComplex, cuDoubleComplex, sy)
SYMMETRIC(C, c, cuComplex, float, he)
SYMMETRIC(Z, z, cuDoubleComplex, double, he)

} // extern "C"
} // namespace lanewise::cublas
// NOLINTEND(bugprone-macro-parentheses)
