// A histogram of bytes: atomics on a copy in local memory, which is then added to the result.
#define BINS 256

kernel void histogram(global const uchar *data, global uint *bins, int n) {
  local uint counts[BINS];
  int lid = get_local_id(0), size = get_local_size(0);
  for (int b = lid; b < BINS; b += size)
    counts[b] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int i = get_global_id(0); i < n; i += get_global_size(0))
    atomic_inc(&counts[data[i]]);
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int b = lid; b < BINS; b += size)
    if (counts[b] > 0)
      atomic_add(&bins[b], counts[b]);
}
