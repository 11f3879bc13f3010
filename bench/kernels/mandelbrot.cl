// An escape-time loop. The iteration is chaotic, so all devices must round alike to agree.
#pragma OPENCL FP_CONTRACT OFF

kernel void mandelbrot(global int *counts, int width, int height, float step, int limit) {
  int px = get_global_id(0), py = get_global_id(1);
  if (px >= width || py >= height)
    return;
  float cx = -2.2f + px * step, cy = (py - height / 2) * step;
  float x = 0.0f, y = 0.0f;
  int i = 0;
  while (i < limit && x * x + y * y <= 4.0f) {
    float t = x * x - y * y + cx;
    y = 2.0f * x * y + cy;
    x = t;
    i++;
  }
  counts[py * width + px] = i;
}
