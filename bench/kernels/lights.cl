// Deferred shading: a uniform loop over the lights, under a divergent test for the background.
// A light's xyz is its position, and its w is its power.
kernel void lights(global const float *depths, constant float4 *lamps, global float *brightness,
                   int count, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height)
    return;
  float depth = depths[y * width + x];
  float sum = 0.05f;
  if (depth < 1.0f) {
    float3 position = (float3)((float)x / width, (float)y / height, depth);
    for (int l = 0; l < count; l++) {
      float3 d = lamps[l].xyz - position;
      sum += lamps[l].w * fmax(-d.z, 0.0f) / (0.01f + dot(d, d));
    }
  }
  brightness[y * width + x] = sum;
}
