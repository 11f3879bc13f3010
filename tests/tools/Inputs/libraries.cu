// Uses each library that the toolkit takes from another project.
#include <cublas_v2.h>
#include <omp.h>
#include <thrust/pair.h>

__global__ void fill(float *out) { out[threadIdx.x] = thrust::make_pair(3.f, 0).first; }

int main() {
  int threads = 0;
#pragma omp parallel num_threads(3)
#pragma omp single
  threads = omp_get_num_threads();

  float *numbers, product = 0;
  cudaMalloc(&numbers, 4 * sizeof(float));
  fill<<<1, 4>>>(numbers);
  cublasHandle_t handle;
  cublasCreate(&handle);
  cublasSdot(handle, 4, numbers, 1, numbers, 1, &product);
  printf("%d threads, %g\n", threads, product);
}
