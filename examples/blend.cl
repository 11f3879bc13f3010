// Halves every other sample until it fits, and adds a colour for how long that took.
// `lanewise analyze` finds each kind of value and of memory access in it.
kernel void blend(global const float *signal, global const float *gains,
                  global const float *palette, global float *out, int n) {
  float limit = 0.5f * n;
  float gain = gains[get_group_id(0)];
  int i = get_global_id(0);
  if (i >= n)
    return;

  float x = gain * signal[2 * i];
  int halvings = 0;
  while (x > limit) {
    x *= 0.5f;
    halvings++;
  }
  out[i] = x + palette[halvings];
}
