#version 450
// RUN: python3 %S/Inputs/expect.py %s
// RUN: %{glslang} -g %s -o %t.spv && python3 %S/Inputs/expect.py %s -- %t.spv
layout(location = 0) in vec4 v;
layout(location = 0) out vec4 colour;
layout(constant_id = 0) const float open = 2.0;
const vec2 range = vec2(0.25, 0.75);

float ramp(vec2 edges, float x) {
  return smoothstep(edges.x, edges.y, x); // expect: poison-argument
}

void main() {
  colour.x = pow(-2.0, v.x);                                   // expect: poison-argument
  colour.xy += pow(vec2(2.0, -1.0), v.xy);                     // expect: poison-argument
  colour += clamp(v, vec4(0.0), vec4(1.0, 1.0, -1.0, 1.0));    // expect: poison-argument
  colour += smoothstep(1.0, 1.0, v);                           // expect: poison-argument
  colour.x += clamp(int(v.x), 4, -4);                          // expect: poison-argument
  colour.x += clamp(uint(v.x), 4u, 3u);                        // expect: poison-argument
  colour.x += ldexp(v.x, 200);                                 // expect: poison-argument
  colour.x += ramp(range, v.x) + ramp(range.yx, v.y);
  float zero = 0.0;
  colour.x += atan(zero, zero);                                // expect: poison-argument
  colour.x += pow(zero, -1.0);                                 // expect: poison-argument
  colour.x += pow(0.0, v.x) + pow(v.x, -2.0) + atan(0.0, v.x) + ldexp(v.x, -200);
  colour.x += clamp(v.x, open, 1.0) + clamp(v.x, 1.0, 1.0) + smoothstep(v.y, 0.0, v.x);
}
