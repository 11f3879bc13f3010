#version 450
// RUN: python3 %S/Inputs/expect.py %s -- %s --level data-race=off
// RUN: %{glslang} -g %s -o %t.spv && python3 %S/Inputs/expect.py %s -- %t.spv --level data-race=off
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) buffer Data { uint count; uint data[]; };
layout(binding = 1, rgba8) uniform readonly image2D picture;
layout(constant_id = 0) const uint rounds = 0u;
shared uint flag;
uint global;

void remember(out uint to, uint value) { to = value; }

void main() {
  uint own = gl_LocalInvocationIndex;
  if (gl_LocalInvocationID.z == 0u && own < 64u && gl_GlobalInvocationID.z < count)
    barrier();
  if (gl_GlobalInvocationID.x / 8u < data.length() && gl_NumWorkGroups.x > gl_NumSubgroups)
    barrier();
  if (imageSize(picture).x > 8 && imageLoad(picture, ivec2(gl_WorkGroupID)).r > 0.5)
    barrier();
  if (gl_LocalInvocationID.y == 0u)
    barrier(); // expect: divergent-barrier
  for (uint i = 0u; i < rounds; i++)
    if (own == i)
      barrier(); // expect: divergent-barrier
  if (own == 0u) {
    flag = atomicAdd(count, 1u);
    memoryBarrierShared();
    groupMemoryBarrier();
  }
  barrier();
  if (flag == 0u)
    barrier();
  remember(global, count);
  if (global == 0u)
    barrier();
  remember(global, own);
  if (global == 0u)
    barrier(); // expect: divergent-barrier
  uvec2 pair = uvec2(own, count);
  if (pair.y == 0u)
    barrier();
  uint bounds[2] = {count, own};
  if (bounds[0] == 0u)
    barrier();
  if (bounds[count] == 0u)
    barrier(); // expect: divergent-barrier
  uvec3 origin = gl_GlobalInvocationID - gl_LocalInvocationID;
  if (any(greaterThanEqual(origin.xy, uvec2(count))))
    return;
  barrier();
  if (any(greaterThanEqual(gl_GlobalInvocationID.xy, uvec2(count))))
    return;
  barrier(); // expect: divergent-barrier
}
