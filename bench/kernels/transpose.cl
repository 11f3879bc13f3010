// Transposes a matrix a tile at a time, so that both reads and writes run along rows.
#define TILE 32
#define ROWS 8

kernel void transpose(global const float *in, global float *out, int width, int height) {
  // The extra column avoids bank conflicts.
  local float tile[TILE][TILE + 1];
  int tx = get_local_id(0), ty = get_local_id(1);
  int left = get_group_id(0) * TILE, top = get_group_id(1) * TILE;

  for (int j = ty; j < TILE; j += ROWS)
    if (left + tx < width && top + j < height)
      tile[j][tx] = in[(top + j) * width + left + tx];
  barrier(CLK_LOCAL_MEM_FENCE);

  for (int j = ty; j < TILE; j += ROWS)
    if (top + tx < height && left + j < width)
      out[(left + j) * height + top + tx] = tile[tx][j];
}
