#include "polynomial.h"

__constant__ int leading;
__device__ int polynomial(int x) { return leading * x * x + x; }

// The other file has the same instance, and a static kernel of the same name.
static __global__ void kernel(int *values) { *values = -1; }
void unused(int *values) {
  clear<<<1, 1>>>(values);
  kernel<<<1, 1>>>(values);
}
