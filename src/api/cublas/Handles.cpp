// Handles and their modes, the names of statuses, and copies of vectors and matrices.
#include "api/cublas/Call.h"

#include <cublasLt.h>

struct cublasLtContext {};

namespace lanewise::cublas {
namespace {

template <class T> cublasStatus_t create(T **handle) {
  if (!handle)
    return CUBLAS_STATUS_INVALID_VALUE;
  *handle = new T;
  return CUBLAS_STATUS_SUCCESS;
}

template <class T> cublasStatus_t destroy(T *handle) {
  if (!handle)
    return CUBLAS_STATUS_NOT_INITIALIZED;
  delete handle;
  return CUBLAS_STATUS_SUCCESS;
}

template <class T>
cublasStatus_t set(cublasHandle_t handle, T cublasContext::*field, T value, bool isValid) {
  const cublasStatus_t status = check(handle, isValid);
  if (!status)
    handle->*field = value;
  return status;
}

template <class T> cublasStatus_t get(cublasHandle_t handle, T cublasContext::*field, T *value) {
  const cublasStatus_t status = check(handle, value);
  if (!status)
    *value = handle->*field;
  return status;
}

/// It is asynchronous if there is a stream. A vector is a matrix of one row.
template <class... Stream>
cublasStatus_t copy(int rows, int columns, int bytes, const void *from, int fromLeading, void *to,
                    int toLeading, Stream... stream) {
  if (bytes <= 0 || !fits(fromLeading, rows, columns) || !fits(toLeading, rows, columns))
    return CUBLAS_STATUS_INVALID_VALUE;
  // A single copy is much faster than one for each element of a dense vector.
  const size_t size = bytes,
               joined = fromLeading == rows && toLeading == rows ? std::max(columns, 1) : 1;
  const auto call = [&](auto function) {
    return function(to, size * toLeading * joined, from, size * fromLeading * joined,
                    size * rows * joined, columns / joined, cudaMemcpyDefault, stream...)
               ? CUBLAS_STATUS_MAPPING_ERROR
               : CUBLAS_STATUS_SUCCESS;
  };
  if constexpr (sizeof...(Stream) == 0)
    return call(cudaMemcpy2D);
  else
    return call(cudaMemcpy2DAsync);
}

struct StatusText {
  cublasStatus_t status;
  const char *name, *description;
};

StatusText textOf(cublasStatus_t status) {
#define STATUS(name, description)                                                                  \
  {                                                                                                \
    CUBLAS_STATUS_##name, "CUBLAS_STATUS_" #name, description                                      \
  }
  constexpr StatusText texts[] = {STATUS(SUCCESS, "success"),
                                  STATUS(NOT_INITIALIZED, "there is no handle"),
                                  STATUS(ALLOC_FAILED, "an allocation failed"),
                                  STATUS(INVALID_VALUE, "an argument is invalid"),
                                  STATUS(ARCH_MISMATCH, "the device lacks a feature"),
                                  STATUS(MAPPING_ERROR, "a copy to or from the device failed"),
                                  STATUS(EXECUTION_FAILED, "the work could not be run"),
                                  STATUS(INTERNAL_ERROR, "an internal error"),
                                  STATUS(NOT_SUPPORTED, "the operation is not supported"),
                                  STATUS(LICENSE_ERROR, "a license is missing")};
#undef STATUS
  const auto *text = std::ranges::find(texts, status, &StatusText::status);
  return text == std::end(texts) ? StatusText{status, "unknown status", "unknown status"} : *text;
}

} // namespace

extern "C" {

cublasStatus_t cublasCreate(cublasHandle_t *handle) { return create(handle); }
cublasStatus_t cublasLtCreate(cublasLtHandle_t *handle) { return create(handle); }
cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) { return destroy(handle); }

/// As in NVIDIA's library, it waits for the device.
cublasStatus_t cublasDestroy(cublasHandle_t handle) {
  if (handle)
    cudaDeviceSynchronize();
  return destroy(handle);
}

cublasStatus_t cublasGetVersion(cublasHandle_t, int *version) {
  if (!version)
    return CUBLAS_STATUS_INVALID_VALUE;
  *version = CUBLAS_VERSION;
  return CUBLAS_STATUS_SUCCESS;
}

/// The memory is only an offer, and OpenBLAS has its own.
cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *workspace, size_t) {
  return check(handle, reinterpret_cast<uintptr_t>(workspace) % 256 == 0);
}

#define SETTING(Name, Type, field, isValid)                                                        \
  cublasStatus_t cublasSet##Name(cublasHandle_t handle, Type value) {                              \
    return set(handle, &cublasContext::field, value, isValid);                                     \
  }                                                                                                \
  cublasStatus_t cublasGet##Name(cublasHandle_t handle, std::add_pointer_t<Type> value) {          \
    return get(handle, &cublasContext::field, value);                                              \
  }
SETTING(Stream, cudaStream_t, stream, true)
SETTING(PointerMode, cublasPointerMode_t, pointerMode,
        unsigned(value) <= CUBLAS_POINTER_MODE_DEVICE)
SETTING(AtomicsMode, cublasAtomicsMode_t, atomicsMode, unsigned(value) <= CUBLAS_ATOMICS_ALLOWED)
SETTING(MathMode, cublasMath_t, mathMode,
        unsigned(value & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION) <=
            CUBLAS_TF32_TENSOR_OP_MATH)

const char *cublasGetStatusName(cublasStatus_t status) { return textOf(status).name; }
const char *cublasGetStatusString(cublasStatus_t status) { return textOf(status).description; }

#define TRANSFER(name, rows, ...)                                                                  \
  cublasStatus_t name(__VA_ARGS__, int bytes, const void *from, int fromStep, void *to,            \
                      int toStep) {                                                                \
    return copy(rows, n, bytes, from, fromStep, to, toStep);                                       \
  }                                                                                                \
  cublasStatus_t name##Async(__VA_ARGS__, int bytes, const void *from, int fromStep, void *to,     \
                             int toStep, cudaStream_t stream) {                                    \
    return copy(rows, n, bytes, from, fromStep, to, toStep, stream);                               \
  }
TRANSFER(cublasSetVector, 1, int n)
TRANSFER(cublasGetVector, 1, int n)
TRANSFER(cublasSetMatrix, m, int m, int n)
TRANSFER(cublasGetMatrix, m, int m, int n)

} // extern "C"
} // namespace lanewise::cublas
