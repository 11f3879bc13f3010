// Sorts each block of twice the local size with a bitonic network in local memory.
kernel void bitonic(global uint *keys, local uint *block) {
  int lid = get_local_id(0), half_size = get_local_size(0);
  int base = get_group_id(0) * 2 * half_size;
  block[lid] = keys[base + lid];
  block[lid + half_size] = keys[base + lid + half_size];

  for (int size = 2; size <= 2 * half_size; size <<= 1) {
    bool ascending = (lid & (size / 2)) == 0;
    for (int stride = size / 2; stride > 0; stride >>= 1) {
      barrier(CLK_LOCAL_MEM_FENCE);
      int i = 2 * lid - (lid & (stride - 1));
      uint a = block[i], b = block[i + stride];
      if ((a > b) == ascending) {
        block[i] = b;
        block[i + stride] = a;
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  keys[base + lid] = block[lid];
  keys[base + lid + half_size] = block[lid + half_size];
}
