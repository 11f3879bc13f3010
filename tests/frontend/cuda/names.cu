// Kernels have the names of the source, and --kernel can instantiate a template.
// RUN: %{refused} lanewise run %s --global 1 2>&1 | FileCheck %s
// CHECK-DAG: fill<int, 2>
// CHECK-DAG: maths::scale(float3 *, float3)
// CHECK-DAG: maths::scale(unsigned char *)
// RUN: lanewise run %s --kernel 'fill<int, 2>' --global 2 --arg out=zeros:2 --print out | xargs | grep -x '0 0'
// RUN: lanewise run %s --kernel 'fill<double,8>' --global 2 --arg out=zeros:2 --print out | xargs | grep -x '0 0.125'
// RUN: %{refused} lanewise run %s --kernel 'fill<int>' --global 1 | grep -e '--kernel:1:[0-9]*: error'

// A float3 has no padding.
// RUN: %S/Inputs/agree.sh %s --kernel 'maths::scale(float3 *, float3)' --global 2 --arg points=iota:2 \
// RUN:   --arg by=1,10,100 --print points | grep -x '0 10 200 3 40 500'

template <class T, int Parts> __global__ void fill(T *out) { out[threadIdx.x] = T(threadIdx.x) / Parts; }

namespace maths {
static __global__ void scale(float3 *points, float3 by) {
  float3 &point = points[threadIdx.x];
  point = make_float3(point.x * by.x, point.y * by.y, point.z * by.z);
}
__global__ void scale(unsigned char *bytes) { bytes[threadIdx.x] *= 2; }
} // namespace maths

void launch(int *out) { fill<int, 2><<<1, 2>>>(out); }
