// A direct Fourier transform of scattered samples, as in MRI reconstruction: sin and cos.
// A sample's xyz is its frequency, and its w is its magnitude.
kernel void fourier(global const float *x, global const float *y, global const float *z,
                    constant float4 *samples, global float2 *out, int count, int n) {
  int i = get_global_id(0);
  if (i >= n)
    return;
  float re = 0.0f, im = 0.0f;
  for (int k = 0; k < count; k++) {
    float4 s = samples[k];
    float phase = 2.0f * M_PI_F * (s.x * x[i] + s.y * y[i] + s.z * z[i]);
    re += s.w * cos(phase);
    im += s.w * sin(phase);
  }
  out[i] = (float2)(re, im);
}
