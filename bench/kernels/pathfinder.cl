// The cheapest path down a grid to each cell of its last row, moving at most one column a row.
#define GROUP 256
#define FAR (INT_MAX / 2)

// Each row spoils one more column at either end of a group, so groups overlap by 2 * rows.
kernel void pathfinder(global const uchar *costs, global const int *start, global int *totals,
                       int columns, int rows) {
  local int best[2][GROUP];
  int lid = get_local_id(0);
  int x = (int)get_group_id(0) * (GROUP - 2 * rows) - rows + lid;
  bool inside = x >= 0 && x < columns;

  best[0][lid] = inside ? start[x] : FAR;
  best[1][lid] = FAR;
  barrier(CLK_LOCAL_MEM_FENCE);

  int from = 0;
  for (int row = 0; row < rows; row++) {
    if (inside && lid > row && lid < GROUP - 1 - row) {
      int above = min(best[from][lid], min(best[from][lid - 1], best[from][lid + 1]));
      best[1 - from][lid] = above + costs[row * columns + x];
    }
    from = 1 - from;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (inside && lid >= rows && lid < GROUP - rows)
    totals[x] = best[from][lid];
}
