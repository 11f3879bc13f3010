// RUN: python3 %S/Inputs/expect.py %s -- %s --level data-race=off
// RUN: not lanewise check %s | FileCheck %s

float fade(float from, float to, float x) {
  return smoothstep(from, to, x); // expect: poison-argument
}

kernel void k(global float *f, global float4 *v, global int *i, global uint *u) {
  // CHECK: 'smoothstep' is undefined: its first edge, 0.5, is not below its second, 0.5
  // CHECK: note: in 'fade', called here
  // CHECK-NEXT: f[1] = fade
  f[0] = fade(0.0f, 1.0f, f[0]);
  f[1] = fade(0.5f, 0.5f, f[1]);

  // CHECK: 'clamp' is undefined: its minimum, 2, is above its maximum, 1
  float high = 1.0f;
  f[2] = clamp(f[2], 2.0f * high, high); // expect: poison-argument
  f[3] = clamp(f[3], high, high);
  f[4] = clamp(f[4], f[5], -1.0f);
  f[5] = clamp(f[5], NAN, 0.0f);

  // CHECK: 'clamp' is undefined in component 2: its minimum, 3, is above its maximum, 2
  v[0] = clamp(v[0], (float4)(f[0], 0.0f, 3.0f, 0.0f), (float4)(2.0f)); // expect: poison-argument
  v[1] = clamp(v[1], high, -high); // expect: poison-argument
  float4 up = (float4)(high);
  v[2] = clamp(v[2], up, -up); // expect: poison-argument
  v[3] = clamp(v[3], -up, up);

  // CHECK: its minimum, 4294967295, is above its maximum, 1
  i[0] = clamp(i[0], -1, 1);
  u[0] = clamp(u[0], -1u, 1u); // expect: poison-argument
  i[1] = clamp(i[1], 1, -1); // expect: poison-argument
  u[1] = clamp(u[1], 1u, -1u);

  // OpenCL's pow is defined for these.
  f[6] = pow(-2.0f, f[6]);
  if (high < 0.0f)
    f[7] = clamp(f[7], 1.0f, 0.0f);
  i[2] = sub_group_broadcast(i[2], 200); // expect: poison-argument
}
