// Batches of LU factorizations, and what is solved with them. The matrices are small, and the
// pivots may be left out, which LAPACK has no routine for.
#include "api/cublas/Call.h"

namespace lanewise::cublas {
namespace {

/// The measure by which LAPACK chooses a pivot.
template <class T> auto sizeOf(T number) {
  return std::abs(std::real(number)) + std::abs(std::imag(number));
}

template <class T> void swapRows(Matrix<T> matrix, int columns, int first, int second) {
  for (int column = 0; column < columns; ++column)
    std::swap(matrix(first, column), matrix(second, column));
}

/// Returns the position of the first zero on U's diagonal, counted from 1 as the pivots are, or 0.
template <class T> int factorize(Matrix<T> a, int n, int *pivots) {
  int singular = 0;
  for (int step = 0; step < n; ++step) {
    if (pivots) {
      const Number<T> *top = &a(0, step);
      pivots[step] =
          1 + (std::ranges::max_element(top + step, top + n, {}, sizeOf<Number<T>>) - top);
      swapRows(a, n, step, pivots[step] - 1);
    }
    if (a(step, step) == Number<T>()) {
      singular = singular == 0 ? step + 1 : singular;
      continue;
    }
    for (int row = step + 1; row < n; ++row)
      a(row, step) /= a(step, step);
    for (int column = step + 1; column < n; ++column)
      for (int row = step + 1; row < n; ++row)
        a(row, column) -= a(row, step) * a(step, column);
  }
  return singular;
}

/// Overwrites B with the solution of op(P L U) X = B.
template <auto trsm, class T>
void solve(CBLAS_TRANSPOSE op, int n, int columns, const T *lu, int lda, const int *pivots, T *b,
           int ldb) {
  const auto divide = [&](CBLAS_UPLO half) {
    const Number<T> unit = 1;
    const HeldFactor one(cublasContext{}, &unit);
    trsm(CblasColMajor, CblasLeft, half, op, half == CblasLower ? CblasUnit : CblasNonUnit, n,
         columns, pass(one), lu, lda, b, ldb);
  };
  const bool isPlain = op == CblasNoTrans;
  for (int row = 0; pivots && isPlain && row < n; ++row)
    swapRows(Matrix(b, ldb), columns, row, pivots[row] - 1);
  divide(isPlain ? CblasLower : CblasUpper);
  divide(isPlain ? CblasUpper : CblasLower);
  for (int row = n - 1; pivots && !isPlain && row >= 0; --row)
    swapRows(Matrix(b, ldb), columns, row, pivots[row] - 1);
}

template <class Pivot> Pivot *pivotsOf(Pivot *all, int n, ptrdiff_t index) {
  return all ? all + index * n : nullptr;
}

template <class T>
cublasStatus_t getrf(cublasHandle_t handle, int n, T *const *a, int lda, int *pivots, int *infos,
                     int count) {
  return run(handle, fits(lda, n, n) && count >= 0, [=] {
    for (int index = 0; index < count; ++index)
      if (const int info = factorize(Matrix(a[index], lda), n, pivotsOf(pivots, n, index)); infos)
        infos[index] = info;
  });
}

/// `info` is on the host. It gets minus the position of an invalid argument.
template <auto trsm, class T>
cublasStatus_t getrs(cublasHandle_t handle, cublasOperation_t op, int n, int columns,
                     const T *const *a, int lda, const int *pivots, T *const *b, int ldb, int *info,
                     int count) {
  const int invalid = !isValid(op)       ? 1
                      : n < 0            ? 2
                      : columns < 0      ? 3
                      : !fits(lda, n, n) ? 5
                      : !fits(ldb, n, n) ? 8
                      : count < 0        ? 10
                                         : 0;
  if (info)
    *info = -invalid;
  return run(handle, info && invalid == 0, [=] {
    for (int index = 0; index < count; ++index)
      solve<trsm>(pass(op), n, columns, a[index], lda, pivotsOf(pivots, n, index), b[index], ldb);
  });
}

template <auto trsm, class T>
cublasStatus_t getri(cublasHandle_t handle, int n, const T *const *a, int lda, const int *pivots,
                     T *const *c, int ldc, int *infos, int count) {
  return run(handle, fits(lda, n, n) && fits(ldc, n, n) && infos && count >= 0, [=] {
    for (int index = 0; index < count; ++index) {
      infos[index] = 0;
      for (int column = n - 1; column >= 0; --column) {
        if (Matrix(a[index], lda)(column, column) == Number<T>())
          infos[index] = column + 1;
        for (int row = 0; row < n; ++row)
          Matrix(c[index], ldc)(row, column) = row == column ? 1 : 0;
      }
      solve<trsm>(CblasNoTrans, n, n, a[index], lda, pivotsOf(pivots, n, index), c[index], ldc);
    }
  });
}

} // namespace

extern "C" {

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define FACTORIZATION(P, p, T)                                                                     \
  cublasStatus_t cublas##P##getrfBatched(cublasHandle_t handle, int n, T *const *a, int lda,       \
                                         int *pivots, int *infos, int count) {                     \
    return getrf(handle, n, a, lda, pivots, infos, count);                                         \
  }                                                                                                \
  cublasStatus_t cublas##P##getrsBatched(                                                          \
      cublasHandle_t handle, cublasOperation_t op, int n, int columns, const T *const *a, int lda, \
      const int *pivots, T *const *b, int ldb, int *info, int count) {                             \
    return getrs<cblas_##p##trsm>(handle, op, n, columns, a, lda, pivots, b, ldb, info, count);    \
  }                                                                                                \
  cublasStatus_t cublas##P##getriBatched(cublasHandle_t handle, int n, const T *const *a, int lda, \
                                         const int *pivots, T *const *c, int ldc, int *infos,      \
                                         int count) {                                              \
    return getri<cblas_##p##trsm>(handle, n, a, lda, pivots, c, ldc, infos, count);                \
  }
// NOLINTEND(bugprone-macro-parentheses)
FACTORIZATION(S, s, float)
FACTORIZATION(D, d, double)
FACTORIZATION(C, c, cuComplex)
FACTORIZATION(Z, z, cuDoubleComplex)

} // extern "C"
} // namespace lanewise::cublas
