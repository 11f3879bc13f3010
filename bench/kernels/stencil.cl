// One step of heat diffusion on a grid whose border is held fixed.
kernel void stencil(global const float *in, global float *out, int width, int height, float rate) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height)
    return;
  int i = y * width + x;
  float value = in[i];
  if (x > 0 && x < width - 1 && y > 0 && y < height - 1)
    value += rate * (in[i - 1] + in[i + 1] + in[i - width] + in[i + width] - 4.0f * value);
  out[i] = value;
}
