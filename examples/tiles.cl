// Reverses each tile of a buffer. `lanewise check` finds its bug.
kernel void reverse_tiles(global float *data, local float *tile, int n) {
  int i = get_global_id(0), slot = get_local_id(0);
  if (i >= n)
    return;
  tile[slot] = data[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  data[i] = tile[get_local_size(0) - 1 - slot];
}
