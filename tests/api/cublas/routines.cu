// cuBLAS's routines on small matrices, in streams and graphs, and with invalid arguments.
// RUN: lanewise-nvcc %s -lcublas -lcublasLt -o %t && %t
// RUN: not lanewise-nvcc -DUSES_LT -c %s -o %t.o 2>&1 | grep 'does not have cuBLASLt'
#ifdef USES_LT
#include <cublasLt.h>
cublasLtMatmulDesc_t description;
#else
#include <cublasLt.h>

#include <algorithm>

#define CHECK(...) if (!(__VA_ARGS__)) exit(printf("line %d fails\n", __LINE__))
#define RUNS(...) CHECK((__VA_ARGS__) == CUBLAS_STATUS_SUCCESS && !cudaDeviceSynchronize())

constexpr cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;
cublasHandle_t handle;

template <class Type> Type *array(std::initializer_list<Type> values) {
  Type *data;
  cudaMallocManaged(&data, values.size() * sizeof(Type));
  std::copy(values.begin(), values.end(), data);
  return data;
}

template <class Type> bool holds(const Type *data, std::initializer_list<double> values) {
  for (const double value : values)
    if (!(fabs(float(*data++) - value) < 1e-5))
      return false;
  return true;
}

void vectors() {
  float *x = array<float>({1, -4, 3, 0}), *y = array<float>({1, 1, 1, 1}), two = 2, result;
  int index;
  CHECK(!cublasSdot(handle, 2, x, 2, x, -1, &result) && result == -1);
  // A running sum of floats would be off by more than 10.
  CHECK(!cublasSdot(handle, 1 << 20, array<float>({0.1f}), 0, y, 0, &result) && fabs(result - 104857.6) < 0.1);
  CHECK(!cublasSnrm2(handle, 2, x + 1, 1, &result) && result == 5);
  CHECK(!cublasIsamax(handle, 4, x, 1, &index) && index == 2);
  CHECK(!cublasIsamin(handle, 4, x, 1, &index) && index == 4);
  CHECK(!cublasIsamax(handle, 0, x, 1, &index) && index == 0);
  RUNS(cublasSaxpy(handle, 3, &two, x, 1, y, 1));
  CHECK(holds(y, {3, -7, 7, 1}));
  float host[] = {5, 6};
  RUNS(cublasSetVector(2, sizeof(float), host, 1, y, 3));
  RUNS(cublasGetMatrix(1, 2, sizeof(float), y + 2, 1, host, 1));
  CHECK(holds(y, {5, -7, 7, 6}) && holds(host, {7, 6}));
  cuComplex *z = array<cuComplex>({{1, 2}, {3, 4}}), sum;
  CHECK(!cublasCdotc(handle, 1, z, 1, z + 1, 1, &sum) && sum.x == 11 && sum.y == -2);
  __half *halves = array<__half>({3, 4}), square;
  RUNS(cublasDotEx(handle, 2, halves, CUDA_R_16F, 1, halves, CUDA_R_16F, 1, &square, CUDA_R_16F, CUDA_R_32F));
  CHECK(float(square) == 25);
}

void matrices() {
  const double one = 1, two = 2, zero = 0;
  double *a = array<double>({1, 2, 3, 4}), *c = array<double>({NAN, NAN, NAN, NAN});
  RUNS(cublasDgemv(handle, T, 2, 2, &one, a, 2, a, 1, &zero, c, 1));
  CHECK(holds(c, {5, 11}));
  RUNS(cublasDgeam(handle, T, N, 2, 2, &two, a, 2, &zero, nullptr, 2, c, 2));
  CHECK(holds(c, {2, 6, 4, 8}));
  RUNS(cublasDdgmm(handle, CUBLAS_SIDE_RIGHT, 2, 2, a, 2, a, -1, c, 2));
  CHECK(holds(c, {2, 4, 3, 4}));
  RUNS(cublasDtrmm(handle, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, N, CUBLAS_DIAG_NON_UNIT, 2, 2, &one, a, 2, a, 2, c, 2));
  CHECK(holds(c, {1, 10, 3, 22}));
  RUNS(cublasDtrsm(handle, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, N, CUBLAS_DIAG_NON_UNIT, 2, 2, &one, a, 2, c, 2));
  CHECK(holds(c, {1, 2, 3, 4}));
  RUNS(cublasDsyrk(handle, CUBLAS_FILL_MODE_UPPER, N, 2, 2, &one, a, 2, &zero, c, 2));
  CHECK(holds(c, {10, 2, 14, 20}));
  cuDoubleComplex *z = array<cuDoubleComplex>({{1, 2}, {0, 0}}), i = {0, 1}, none = {};
  RUNS(cublasZgemm(handle, CUBLAS_OP_C, N, 1, 1, 1, &i, z, 1, z, 1, &none, z + 1, 1));
  CHECK(z[1].x == 0 && z[1].y == 5);
}

void factorizations() {
  double *a = array<double>({1, 2, 3, 4}), *singular = array<double>({1, 2, 2, 4});
  double *b = array<double>({5, 11}), *inverse = array<double>({0, 0, 0, 0});
  double **list = array({a, singular, b, inverse});
  int *pivots = array({0, 0, 0, 0}), *infos = array({9, 9}), info;
  RUNS(cublasDgetrfBatched(handle, 2, list, 2, pivots, infos, 2));
  CHECK(holds(a, {2, 0.5, 4, 1}) && holds(pivots, {2, 2}) && holds(infos, {0, 2}));
  RUNS(cublasDgetrsBatched(handle, T, 2, 1, list, 2, pivots, list + 2, 2, &info, 1));
  CHECK(holds(b, {1, 2}) && info == 0);
  RUNS(cublasDgetriBatched(handle, 2, list, 2, pivots, list + 3, 2, infos, 1));
  CHECK(holds(inverse, {-2, 1, 1.5, -0.5}));
}

// Multiplies the transpose of a 2 by 2 matrix with padded columns by two vectors.
template <class In, class Out, class Scale, class Compute>
void mixed(cudaDataType in, cudaDataType out, Compute compute) {
  In *a = array<In>({1, 2, 99, 3, -4}), *b = array<In>({1, 1, 2, 0});
  Out *c = array<Out>({1, 1, 1, 1});
  const Scale two = 2, one = 1;
  RUNS(cublasGemmStridedBatchedEx(handle, T, N, 2, 1, 2, &two, a, in, 3, 0, b, in, 2, 2, &one, c, out, 2, 2, 2, compute, CUBLAS_GEMM_DEFAULT));
  CHECK(holds(c, {7, -1, 5, 13}));
  void **list = array<void *>({a, b, c + 2});
  RUNS(cublasGemmBatchedEx(handle, N, T, 2, 1, 2, &one, list, in, 3, list + 1, in, 1, &two, list + 2, out, 2, 1, compute, CUBLAS_GEMM_DEFAULT));
  CHECK(holds(c, {7, -1, 14, 24}));
}

__global__ void increment(float *x) { ++*x; }

void streams() {
  cudaStream_t stream;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cublasSetStream(handle, stream);
  float *x = array<float>({1, 1, 0});
  // A factor on the host is read at the call, and one on the device each time the graph runs.
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  float factor = 10;
  CHECK(!cublasSscal(handle, 1, &factor, x + 1, 1));
  factor = 0;
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_DEVICE);
  increment<<<1, 1, 0, stream>>>(x);
  CHECK(!cublasSscal(handle, 1, x, x + 1, 1) && !cublasSasum(handle, 2, x, 1, x + 2));
  CHECK(!cudaStreamEndCapture(stream, &graph) && !cudaGraphInstantiate(&executable, graph, 0));
  CHECK(!cudaGraphLaunch(executable, stream) && !cudaGraphLaunch(executable, stream));
  CHECK(!cudaStreamSynchronize(stream) && holds(x, {3, 600, 603}));
}

void errors() {
  float one = 1, *x = array<float>({0, 0, 0, 0});
  CHECK(cublasSscal(nullptr, 1, &one, x, 1) == CUBLAS_STATUS_NOT_INITIALIZED);
  CHECK(cublasSgemm(handle, N, N, 2, 2, 1, &one, x, 1, x, 1, &one, x, 2) == CUBLAS_STATUS_INVALID_VALUE);
  CHECK(cublasSgemv(handle, N, 1, 1, &one, x, 1, x, 0, &one, x, 1) == CUBLAS_STATUS_INVALID_VALUE);
  CHECK(cublasSgeam(handle, T, N, 2, 2, &one, x, 2, &one, x, 2, x, 2) == CUBLAS_STATUS_INVALID_VALUE);
  CHECK(cublasGemmEx(handle, N, N, 1, 1, 1, &one, x, CUDA_R_16F, 1, x, CUDA_R_32F, 1, &one, x, CUDA_R_32F, 1, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT) == CUBLAS_STATUS_NOT_SUPPORTED);
  CHECK(!strcmp(cublasGetStatusName(CUBLAS_STATUS_NOT_SUPPORTED), "CUBLAS_STATUS_NOT_SUPPORTED"));
}

int main() {
  cublasLtHandle_t light;
  CHECK(!cublasCreate(&handle) && !cublasLtCreate(&light));
  vectors();
  matrices();
  factorizations();
  mixed<float, float, float>(CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32);
  mixed<__half, __half, __half>(CUDA_R_16F, CUDA_R_16F, CUDA_R_16F);
  mixed<__nv_bfloat16, float, float>(CUDA_R_16BF, CUDA_R_32F, CUBLAS_COMPUTE_32F_PEDANTIC);
  mixed<signed char, int, int>(CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I);
  errors();
  streams();
  CHECK(!cublasDestroy(handle) && !cublasLtDestroy(light));
}
#endif
