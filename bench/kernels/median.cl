// A 3x3 median filter on 8-bit grey pixels, with the edge pixels repeated outwards.
uchar middle(uchar a, uchar b, uchar c) { return max(min(a, b), min(max(a, b), c)); }

kernel void median(global const uchar *in, global uchar *out, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height)
    return;

  uchar window[3][3];
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++) {
      int row = clamp(y + dy, 0, height - 1), column = clamp(x + dx, 0, width - 1);
      window[dy + 1][dx + 1] = in[row * width + column];
    }

  // The median is the middle of the rows' largest minimum, middle middle and smallest maximum.
  uchar low = 0, high = 255, middles[3];
  for (int r = 0; r < 3; r++) {
    uchar a = window[r][0], b = window[r][1], c = window[r][2];
    low = max(low, min(min(a, b), c));
    high = min(high, max(max(a, b), c));
    middles[r] = middle(a, b, c);
  }
  out[y * width + x] = middle(low, middle(middles[0], middles[1], middles[2]), high);
}
