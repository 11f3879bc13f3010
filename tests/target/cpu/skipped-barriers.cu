// Regions that overlap much share one loop over the vectors. Threads may exit between the barriers,
// in whole vectors or in part, and values of every kind cross from that loop to the others.
// RUN: %{agree} %s --global 96 --local 48 --arg on=2863311530 --arg out=zeros:96 --print out
// RUN: %{agree} %s --global 96 --local 48 --arg on=4294967295 --arg out=zeros:96 --print out
// RUN: %{agree} %s --global 96 --local 48 --arg on=0 --arg out=zeros:96 --print out

#define STAGE(k)                                                                                   \
  if (on >> (k) & 1) {                                                                             \
    tile[me] = value;                                                                              \
    __syncthreads();                                                                               \
    value = value * 3 + tile[(me + (k) + 1) % 48];                                                 \
    common += tile[k];                                                                             \
    __syncthreads();                                                                               \
  }                                                                                                \
  if (((k) == 5 && me >= 32) || ((k) == 14 && me < 19))                                            \
    return;                                                                                        \
  out[blockIdx.x * 48 + me] = value + common + first;
#define FOUR(k) STAGE(k) STAGE(k + 1) STAGE(k + 2) STAGE(k + 3)

__global__ void k(unsigned on, unsigned *out) {
  __shared__ unsigned tile[48];
  unsigned me = threadIdx.x, first = out[blockIdx.x * 48 + me] + me, value = me, common = on;
  tile[me] = 1;
  __syncthreads();
  FOUR(0) FOUR(4) FOUR(8) FOUR(12) FOUR(16) FOUR(20)
}
