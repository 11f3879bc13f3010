#version 450
// An invocation's place in its work-group drops out of these bounds and quotients.
// RUN: python3 %S/Inputs/expect.py %s
layout(local_size_x = 48, local_size_y = 2) in;
layout(push_constant) uniform P { uint rows, pitch; };

void main() {
  uint me = gl_LocalInvocationID.x;
  for (uint i = me; i < rows * pitch + me; i += pitch)
    barrier();
  for (uint i = gl_LocalInvocationIndex; i < rows * 96; i += 96)
    barrier();
  for (uint i = gl_GlobalInvocationID.x; i < rows * 48; i += gl_NumWorkGroups.x * gl_WorkGroupSize.x)
    barrier();
  for (int i = int(me); i < (int(rows) + 63 & ~63); i += 64)
    barrier();
  if ((gl_WorkGroupID.x * 64 + me) >> 6 < rows)
    barrier();
  for (uint i = gl_LocalInvocationIndex; i < rows * 48; i += 48)
    barrier(); // expect: divergent-barrier
  for (uint i = me; i < rows * pitch; i += pitch)
    barrier(); // expect: divergent-barrier
  if ((gl_WorkGroupID.x * 48 + me) >> 6 < rows)
    barrier(); // expect: divergent-barrier
}
