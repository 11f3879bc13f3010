// How a call of cuBLAS becomes work in a stream. Device memory is the host's, so OpenBLAS can use
// it from a host function.
#pragma once

#include <cblas.h>
#include <cublas_v2.h>

#include <algorithm>
#include <complex>
#include <functional>

struct cublasContext {
  cudaStream_t stream = nullptr;
  cublasPointerMode_t pointerMode = CUBLAS_POINTER_MODE_HOST;
  /// These only permit shortcuts, which we do not take.
  cublasMath_t mathMode = CUBLAS_DEFAULT_MATH;
  cublasAtomicsMode_t atomicsMode = CUBLAS_ATOMICS_NOT_ALLOWED;
};

namespace lanewise::cublas {

/// Checks the handle, and then whether the arguments were valid.
cublasStatus_t check(cublasHandle_t handle, bool isValid);

cublasStatus_t enqueue(cublasContext &context, std::function<void()> work);
/// For work that writes a scalar result. The host waits for it, unless the pointer mode says that
/// the result is on the device.
cublasStatus_t enqueueResult(cublasContext &context, std::function<void()> work);

/// Marks a pointer to a scalar, such as alpha, which follows the handle's pointer mode.
template <class T> struct Factor {
  const T *pointer;
};

/// A scalar on the host is read during the call, and one on the device when the work runs.
template <class T> class HeldFactor {
public:
  HeldFactor(const cublasContext &context, const T *pointer) {
    if (context.pointerMode == CUBLAS_POINTER_MODE_HOST)
      copy = *pointer;
    else
      onDevice = pointer;
  }
  const T &operator*() const { return onDevice ? *onDevice : copy; }

private:
  T copy{};
  const T *onDevice = nullptr;
};

/// Whether the argument is valid by itself.
template <class T> bool isValid(T) { return true; }
template <class T> bool isValid(Factor<T> factor) { return factor.pointer; }
inline bool isValid(cublasOperation_t value) { return unsigned(value) <= CUBLAS_OP_C; }
inline bool isValid(cublasFillMode_t value) { return unsigned(value) <= CUBLAS_FILL_MODE_UPPER; }
inline bool isValid(cublasDiagType_t value) { return unsigned(value) <= CUBLAS_DIAG_UNIT; }
inline bool isValid(cublasSideMode_t value) { return unsigned(value) <= CUBLAS_SIDE_RIGHT; }

/// What the work keeps of an argument.
template <class T> T hold(const cublasContext &, T value) { return value; }
template <class T> HeldFactor<T> hold(const cublasContext &context, Factor<T> factor) {
  return {context, factor.pointer};
}

/// What CBLAS takes for that. It takes a complex factor by its address.
template <class T> T pass(T value) { return value; }
template <class T> auto pass(const HeldFactor<T> &factor) {
  if constexpr (std::is_floating_point_v<T>)
    return *factor;
  else
    return &*factor;
}
inline CBLAS_TRANSPOSE pass(cublasOperation_t value) {
  return value == CUBLAS_OP_N ? CblasNoTrans : value == CUBLAS_OP_T ? CblasTrans : CblasConjTrans;
}
inline CBLAS_UPLO pass(cublasFillMode_t value) {
  return value == CUBLAS_FILL_MODE_LOWER ? CblasLower : CblasUpper;
}
inline CBLAS_DIAG pass(cublasDiagType_t value) {
  return value == CUBLAS_DIAG_UNIT ? CblasUnit : CblasNonUnit;
}
inline CBLAS_SIDE pass(cublasSideMode_t value) {
  return value == CUBLAS_SIDE_LEFT ? CblasLeft : CblasRight;
}

/// Checks the arguments, and calls a routine with CBLAS's conventions in the handle's stream.
template <class Routine, class... Arguments>
cublasStatus_t run(cublasHandle_t handle, bool fits, Routine routine, Arguments... arguments) {
  if (const cublasStatus_t status = check(handle, fits && (isValid(arguments) && ...)))
    return status;
  return enqueue(*handle,
                 [routine, ... held = hold(*handle, arguments)] { routine(pass(held)...); });
}

/// Whether a matrix with that leading dimension can have the size, after the operation.
inline bool fits(int leading, int rows, int columns, cublasOperation_t operation = CUBLAS_OP_N) {
  return rows >= 0 && columns >= 0 &&
         leading >= std::max(1, operation == CUBLAS_OP_N ? rows : columns);
}

/// The type with C++'s operators for one of cuBLAS's.
template <class T> struct NumberFor {
  using Type = T;
};
template <> struct NumberFor<cuComplex> {
  using Type = std::complex<float>;
};
template <> struct NumberFor<cuDoubleComplex> {
  using Type = std::complex<double>;
};
template <class T> using Number = typename NumberFor<T>::Type;

/// A matrix in column-major order.
template <class T> struct Matrix {
  Matrix(const T *data, int leading)
      : data(reinterpret_cast<Number<T> *>(const_cast<T *>(data))), leading(leading) {}
  Number<T> &operator()(int row, int column) const { return data[column * leading + row]; }

  Number<T> *data;
  ptrdiff_t leading;
};

} // namespace lanewise::cublas
