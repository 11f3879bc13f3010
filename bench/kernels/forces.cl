// The Lennard-Jones force on each atom from its listed neighbours, with its energy in w.
#pragma OPENCL FP_CONTRACT OFF

// Neighbour k of atom i is neighbours[k * n + i].
kernel void forces(global const float4 *positions, global const int *counts,
                   global const int *neighbours, global float4 *out, float cutoff, float sigma,
                   float epsilon, int n) {
  int i = get_global_id(0);
  if (i >= n)
    return;
  float4 own = positions[i];
  float3 force = (float3)(0.0f);
  float energy = 0.0f;
  int count = counts[i];
  for (int k = 0; k < count; k++) {
    float4 other = positions[neighbours[k * n + i]];
    float3 d = own.xyz - other.xyz;
    float r2 = d.x * d.x + d.y * d.y + d.z * d.z;
    if (r2 < cutoff * cutoff) {
      float inverse = 1.0f / r2;
      float s2 = sigma * sigma * inverse;
      float s6 = s2 * s2 * s2;
      force += d * (24.0f * epsilon * s6 * (2.0f * s6 - 1.0f) * inverse);
      energy += 2.0f * epsilon * s6 * (s6 - 1.0f);
    }
  }
  out[i] = (float4)(force, energy);
}
