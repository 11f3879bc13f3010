// All-pairs gravity, with bodies staged through local memory. A body's w is its mass.
kernel void nbody(global const float4 *bodies, global float4 *acceleration, local float4 *tile,
                  int n, float softening) {
  int i = get_global_id(0), lid = get_local_id(0), size = get_local_size(0);
  float3 position = bodies[i].xyz;
  float3 sum = (float3)(0.0f);
  for (int base = 0; base < n; base += size) {
    tile[lid] = bodies[base + lid];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < size; j++) {
      float4 other = tile[j];
      float3 d = other.xyz - position;
      float inverse = rsqrt(dot(d, d) + softening);
      sum += d * (other.w * inverse * inverse * inverse);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  acceleration[i] = (float4)(sum / n, 0.0f);
}
