// A cast from a float saturates, but not to fewer than 32 bits.
// RUN: %{agree} %s --global 1 --arg out=zeros:8 --arg small=-2.5 --arg large=5e9 --print out \
// RUN:   | grep -x '0 2147483647 -2 -2147483648 44 0 -1 32767'
#include <cuda_fp16.h>

__global__ void k(int *out, float small, float large) {
  out[0] = (unsigned)small;
  out[1] = (int)large;
  out[2] = (int)small;
  out[3] = (int)-large;
  out[4] = (unsigned char)(small * -120);
  out[5] = (unsigned char)small;
  out[6] = (short)large;
  out[7] = __half2short_rz(__float2half(small * -20000));
}
