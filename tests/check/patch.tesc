#version 450
// RUN: python3 %S/Inputs/expect.py %s
#extension GL_EXT_nonuniform_qualifier : require
layout(vertices = 3) out;
layout(binding = 0) uniform Levels { float level; } levels[];

void main() {
  gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
  barrier();
  gl_TessLevelInner[0] = levels[gl_PatchVerticesIn].level;
  gl_TessLevelOuter[0] = levels[gl_PrimitiveID].level; // expect: missing-nonuniform
}
