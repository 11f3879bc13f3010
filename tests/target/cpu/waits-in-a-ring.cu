// A search for a free slot looks like an insertion into a hash table, but here it has to wait.
// RUN: timeout 60 %{agree} %s --global 64 --local 64 --arg slots=zeros:4 --arg sum=zeros:1 --print sum | grep -x 2080
__global__ void k(int *slots, int *sum) {
  const int own = threadIdx.x + 1;
  int slot = own % 4;
  while (atomicCAS(&slots[slot], 0, own) != 0)
    slot = (slot + 1) % 4;
  atomicAdd(sum, own);
  atomicExch(&slots[slot], 0);
}
