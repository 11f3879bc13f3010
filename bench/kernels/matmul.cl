// The product of two square matrices, with tiles in local memory.
#define TILE 16

kernel void matmul(global const float *a, global const float *b, global float *c, int n) {
  local float tile_a[TILE][TILE];
  local float tile_b[TILE][TILE];
  int tx = get_local_id(0), ty = get_local_id(1);
  int col = get_global_id(0), row = get_global_id(1);

  float sum = 0.0f;
  for (int t = 0; t < n; t += TILE) {
    tile_a[ty][tx] = row < n && t + tx < n ? a[row * n + t + tx] : 0.0f;
    tile_b[ty][tx] = col < n && t + ty < n ? b[(t + ty) * n + col] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; k++)
      sum += tile_a[ty][k] * tile_b[k][tx];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row < n && col < n)
    c[row * n + col] = sum;
}
