// An exclusive prefix sum, with an up-sweep and a down-sweep in each block (Blelloch).
kernel void scan_blocks(global uint *data, global uint *totals, local uint *temp, int n) {
  int lid = get_local_id(0);
  int block = 2 * get_local_size(0);
  int i = 2 * get_global_id(0);
  temp[2 * lid] = i < n ? data[i] : 0;
  temp[2 * lid + 1] = i + 1 < n ? data[i + 1] : 0;

  int offset = 1;
  for (int d = block >> 1; d > 0; d >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < d)
      temp[offset * (2 * lid + 2) - 1] += temp[offset * (2 * lid + 1) - 1];
    offset <<= 1;
  }
  if (lid == 0) {
    totals[get_group_id(0)] = temp[block - 1];
    temp[block - 1] = 0;
  }
  for (int d = 1; d < block; d <<= 1) {
    offset >>= 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < d) {
      int left = offset * (2 * lid + 1) - 1;
      int right = offset * (2 * lid + 2) - 1;
      uint t = temp[left];
      temp[left] = temp[right];
      temp[right] += t;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  if (i < n)
    data[i] = temp[2 * lid];
  if (i + 1 < n)
    data[i + 1] = temp[2 * lid + 1];
}

kernel void add_totals(global uint *data, global const uint *totals, int n) {
  int i = 2 * get_global_id(0);
  uint total = totals[get_group_id(0)];
  if (i < n)
    data[i] += total;
  if (i + 1 < n)
    data[i + 1] += total;
}
