// Every form of `gemm`: single, batched and strided, with one type or with mixed ones.
#include "api/cublas/Call.h"

#include <cmath>
#include <optional>
#include <vector>

namespace lanewise::cublas {
namespace {

/// The matrices of one operand: at a stride of elements from `start` or, without a stride, at the
/// addresses that are listed there.
struct Batch {
  const void *start;
  int leading;
  std::optional<long long> stride;

  template <class T> T *at(int index) const {
    void *base = const_cast<void *>(start);
    return stride ? static_cast<T *>(base) + index * *stride : static_cast<T **>(base)[index];
  }
};

struct Product {
  cublasOperation_t opA, opB;
  int m, n, k;
  const void *alpha;
  Batch a, b;
  const void *beta;
  Batch c;
  int count;
};

template <class... Arguments> void gemm(float *, Arguments... all) { cblas_sgemm(all...); }
template <class... Arguments> void gemm(double *, Arguments... all) { cblas_dgemm(all...); }
template <class... Arguments> void gemm(cuComplex *, Arguments... all) { cblas_cgemm(all...); }
template <class... Arguments> void gemm(cuDoubleComplex *, Arguments... all) {
  cblas_zgemm(all...);
}

/// The overload is chosen by the type of C.
template <class T, class Scale>
void multiply(const Product &p, Scale alpha, const T *a, int lda, const T *b, int ldb, Scale beta,
              T *c, int ldc) {
  gemm(c, CblasColMajor, pass(p.opA), pass(p.opB), p.m, p.n, p.k, alpha, a, lda, b, ldb, beta, c,
       ldc);
}

/// A dense copy of a matrix that has that size after the operation.
template <class Wide, class T> struct Widened {
  Widened(Matrix<T> matrix, int m, int n, cublasOperation_t op)
      : rows(op == CUBLAS_OP_N ? m : n), elements(size_t(m) * n) {
    Wide *next = elements.data();
    for (int column = 0; column < (op == CUBLAS_OP_N ? n : m); ++column)
      next = std::transform(&matrix(0, column), &matrix(rows, column), next,
                            [](T element) { return Wide(element); });
  }
  int leading() const { return std::max(rows, 1); }

  int rows;
  std::vector<Wide> elements;
};

/// For the types that the BLAS lacks. Doubles hold the sums of bytes exactly.
template <class In, class Out, class Scale>
void multiplyWidened(const Product &p, int index, Scale alpha, Scale beta) {
  using Wide = std::conditional_t<std::is_integral_v<Out>, double, float>;
  const Widened<Wide, In> a({p.a.at<In>(index), p.a.leading}, p.m, p.k, p.opA);
  const Widened<Wide, In> b({p.b.at<In>(index), p.b.leading}, p.k, p.n, p.opB);
  const Matrix<Out> c(p.c.at<Out>(index), p.c.leading);
  Widened<Wide, Out> sums(c, p.m, p.n, CUBLAS_OP_N);
  multiply(p, Wide(alpha), a.elements.data(), a.leading(), b.elements.data(), b.leading(),
           Wide(beta), sums.elements.data(), sums.leading());
  const Wide *next = sums.elements.data();
  for (int column = 0; column < p.n; ++column)
    for (int row = 0; row < p.m; ++row)
      if constexpr (std::is_integral_v<Out>)
        c(row, column) = Out(std::llrint(*next++));
      else
        c(row, column) = Out(*next++);
}

/// `Scale` is the type of alpha and beta.
template <class In, class Out = In, class Scale = Out>
cublasStatus_t submit(cublasHandle_t handle, const Product &p) {
  if (const cublasStatus_t status =
          check(handle, isValid(p.opA) && isValid(p.opB) && p.alpha && p.beta && p.count >= 0 &&
                            fits(p.a.leading, p.m, p.k, p.opA) &&
                            fits(p.b.leading, p.k, p.n, p.opB) && fits(p.c.leading, p.m, p.n)))
    return status;
  const HeldFactor alpha(*handle, static_cast<const Scale *>(p.alpha));
  const HeldFactor beta(*handle, static_cast<const Scale *>(p.beta));
  return enqueue(*handle, [=] {
    for (int index = 0; index < p.count; ++index)
      if constexpr (sizeof(In) < sizeof(float))
        multiplyWidened<In, Out>(p, index, *alpha, *beta);
      else
        multiply<In>(p, pass(alpha), p.a.at<In>(index), p.a.leading, p.b.at<In>(index), p.b.leading,
                     pass(beta), p.c.at<In>(index), p.c.leading);
  });
}

struct Combination {
  cublasComputeType_t compute;
  cudaDataType inputs, output;
  cublasStatus_t (*submit)(cublasHandle_t, const Product &);
};

constexpr Combination combinations[] = {
    {CUBLAS_COMPUTE_16F, CUDA_R_16F, CUDA_R_16F, submit<__half>},
    {CUBLAS_COMPUTE_32I, CUDA_R_8I, CUDA_R_32I, submit<int8_t, int32_t>},
    {CUBLAS_COMPUTE_32F, CUDA_R_8I, CUDA_R_32F, submit<int8_t, float>},
    {CUBLAS_COMPUTE_32F, CUDA_R_16F, CUDA_R_16F, submit<__half, __half, float>},
    {CUBLAS_COMPUTE_32F, CUDA_R_16F, CUDA_R_32F, submit<__half, float>},
    {CUBLAS_COMPUTE_32F, CUDA_R_16BF, CUDA_R_16BF, submit<__nv_bfloat16, __nv_bfloat16, float>},
    {CUBLAS_COMPUTE_32F, CUDA_R_16BF, CUDA_R_32F, submit<__nv_bfloat16, float>},
    {CUBLAS_COMPUTE_32F, CUDA_R_32F, CUDA_R_32F, submit<float>},
    {CUBLAS_COMPUTE_32F, CUDA_C_32F, CUDA_C_32F, submit<cuComplex>},
    {CUBLAS_COMPUTE_64F, CUDA_R_64F, CUDA_R_64F, submit<double>},
    {CUBLAS_COMPUTE_64F, CUDA_C_64F, CUDA_C_64F, submit<cuDoubleComplex>}};

/// We always compute in full precision, so the fast and the pedantic types are the plain ones. A
/// pedantic type has the odd number after its plain one.
cublasComputeType_t plainFormOf(cublasComputeType_t type) {
  const bool isFast = type == CUBLAS_COMPUTE_32F_FAST_16F || type == CUBLAS_COMPUTE_32F_FAST_16BF ||
                      type == CUBLAS_COMPUTE_32F_FAST_TF32;
  return isFast ? CUBLAS_COMPUTE_32F : cublasComputeType_t(type & ~1);
}

cublasStatus_t submitMixed(cublasHandle_t handle, const Product &product, cudaDataType a,
                           cudaDataType b, cudaDataType c, cublasComputeType_t compute) {
  for (const Combination &entry : combinations)
    if (entry.compute == plainFormOf(compute) && entry.inputs == a && a == b && entry.output == c)
      return entry.submit(handle, product);
  return handle ? CUBLAS_STATUS_NOT_SUPPORTED : CUBLAS_STATUS_NOT_INITIALIZED;
}

} // namespace

extern "C" {

#define SHAPE                                                                                      \
  cublasHandle_t handle, cublasOperation_t opA, cublasOperation_t opB, int m, int n, int k
#define SINGLE {opA, opB, m, n, k, alpha, {a, lda, 0}, {b, ldb, 0}, beta, {c, ldc, 0}, 1}
#define LISTED {opA, opB, m, n, k, alpha, {a, lda, {}}, {b, ldb, {}}, beta, {c, ldc, {}}, count}
#define STRIDED                                                                                    \
  {opA, opB, m, n, k, alpha, {a, lda, strideA}, {b, ldb, strideB}, beta, {c, ldc, strideC}, count}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type.
#define GEMM(P, T)                                                                                 \
  cublasStatus_t cublas##P##gemm(SHAPE, const T *alpha, const T *a, int lda, const T *b, int ldb,  \
                                 const T *beta, T *c, int ldc) {                                   \
    return submit<T>(handle, SINGLE);                                                              \
  }                                                                                                \
  cublasStatus_t cublas##P##gemmBatched(SHAPE, const T *alpha, const T *const *a, int lda,         \
                                        const T *const *b, int ldb, const T *beta, T *const *c,    \
                                        int ldc, int count) {                                      \
    return submit<T>(handle, LISTED);                                                              \
  }                                                                                                \
  cublasStatus_t cublas##P##gemmStridedBatched(                                                    \
      SHAPE, const T *alpha, const T *a, int lda, long long strideA, const T *b, int ldb,          \
      long long strideB, const T *beta, T *c, int ldc, long long strideC, int count) {             \
    return submit<T>(handle, STRIDED);                                                             \
  }
// NOLINTEND(bugprone-macro-parentheses)
GEMM(H, __half)
GEMM(S, float)
GEMM(D, double)
GEMM(C, cuComplex)
GEMM(Z, cuDoubleComplex)

cublasStatus_t cublasSgemmEx(SHAPE, const float *alpha, const void *a, cudaDataType typeA, int lda,
                             const void *b, cudaDataType typeB, int ldb, const float *beta, void *c,
                             cudaDataType typeC, int ldc) {
  return typeC == CUDA_C_32F ? CUBLAS_STATUS_NOT_SUPPORTED
                             : submitMixed(handle, SINGLE, typeA, typeB, typeC, CUBLAS_COMPUTE_32F);
}

cublasStatus_t cublasGemmEx(SHAPE, const void *alpha, const void *a, cudaDataType typeA, int lda,
                            const void *b, cudaDataType typeB, int ldb, const void *beta, void *c,
                            cudaDataType typeC, int ldc, cublasComputeType_t compute,
                            cublasGemmAlgo_t) {
  return submitMixed(handle, SINGLE, typeA, typeB, typeC, compute);
}

cublasStatus_t cublasGemmBatchedEx(SHAPE, const void *alpha, const void *const *a,
                                   cudaDataType typeA, int lda, const void *const *b,
                                   cudaDataType typeB, int ldb, const void *beta, void *const *c,
                                   cudaDataType typeC, int ldc, int count,
                                   cublasComputeType_t compute, cublasGemmAlgo_t) {
  return submitMixed(handle, LISTED, typeA, typeB, typeC, compute);
}

cublasStatus_t cublasGemmStridedBatchedEx(SHAPE, const void *alpha, const void *a,
                                          cudaDataType typeA, int lda, long long strideA,
                                          const void *b, cudaDataType typeB, int ldb,
                                          long long strideB, const void *beta, void *c,
                                          cudaDataType typeC, int ldc, long long strideC, int count,
                                          cublasComputeType_t compute, cublasGemmAlgo_t) {
  return submitMixed(handle, STRIDED, typeA, typeB, typeC, compute);
}

} // extern "C"
} // namespace lanewise::cublas
