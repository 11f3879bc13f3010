#version 450
// RUN: python3 %S/Inputs/expect.py %s
// RUN: %{glslang} -g %s -o %t.spv && python3 %S/Inputs/expect.py %s -- %t.spv
// RUN: %{glslang} -gVS %s -o %t.spv && python3 %S/Inputs/expect.py %s -- %t.spv
// RUN: not lanewise check %s | FileCheck %s
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_quad : require
layout(binding = 0) uniform sampler2D map;
layout(binding = 1) uniform sampler2DShadow shadow;
layout(binding = 2) uniform Scene { int lights; int kinds[8]; } scene;
layout(constant_id = 0) const bool fancy = false;
layout(location = 0) in vec2 uv;
layout(location = 1) flat in int kind;
layout(location = 2) in Block { flat int perFace; float perPixel; } block;
layout(location = 0) out vec4 colour;

// CHECK: warning: this implicit level of detail needs neighbouring fragments
// CHECK: note: fragments may go different ways here
// CHECK: note: the input 'uv' differs between fragments
void eachOperation() {
  if (uv.x > 0.5) {
    colour += texture(map, uv);                   // expect: divergent-derivative
    colour += texture(map, uv, 1.0);              // expect: divergent-derivative
    colour += textureProj(map, colour.xyz);       // expect: divergent-derivative
    colour += textureOffset(map, uv, ivec2(1));   // expect: divergent-derivative
    colour += texture(shadow, colour.xyz);        // expect: divergent-derivative
    colour += textureQueryLod(map, uv).x;         // expect: divergent-derivative
    colour += fwidth(uv.y);                       // expect: divergent-derivative
    colour += dFdyFine(uv.y);                     // expect: divergent-derivative
    colour += textureLod(map, uv, 0.0) + texelFetch(map, ivec2(uv), 0) + textureGather(map, uv);
    colour += textureGrad(map, uv, uv, uv) + textureSize(map, 0).x;
  }
}

void agreement() {
  if (kind == 1 || block.perFace == 2 || gl_FrontFacing || gl_PrimitiveID == 3)
    colour += texture(map, uv);
  for (int i = 0; i < scene.kinds[kind]; i++)
    colour += texture(map, uv);
  switch (kind) {
  case 0:
    colour += texture(map, uv);
  }
  if (texelFetch(map, ivec2(kind), 0).r > 0.5 && textureSize(map, 0).x > 1)
    colour += texture(map, uv);
  if (subgroupAny(uv.x > 0.5))
    colour += texture(map, uv);
  if (block.perPixel > 0.5)
    colour += texture(map, uv); // expect: divergent-derivative
  if (gl_FragCoord.x < 100.0)
    colour += texture(map, uv); // expect: divergent-derivative
  if (fancy && uv.x > 0.5)
    colour += texture(map, uv); // expect: divergent-derivative
}

void hiddenBranches() {
  colour += uv.x > 0.5 ? texture(map, uv) : vec4(0.0); // expect: divergent-derivative
  if (uv.x > 0.5 && texture(map, uv).r > 0.5)          // expect: divergent-derivative
    colour.r = 0.0;
  for (int i = 0; i < scene.lights; i++) {
    colour += texture(map, uv);
    if (colour.r > 1.0)
      continue;
    colour += texture(map, uv); // expect: divergent-derivative
  }
}

vec4 sampleIf(bool wanted) { return wanted ? texture(map, uv) : vec4(0.0); }

float returnsEarly(float x) {
  if (x < 0.0)
    return 0.0;
  return sqrt(x);
}

void main() {
  eachOperation();
  agreement();
  hiddenBranches();
  colour += returnsEarly(uv.x) * sampleIf(kind > 0);
  if (uv.y > 0.5)
    colour += sampleIf(false);
  if (kind < 0)
    discard;
  if (colour.a < 0.5)
    demote;
  colour += texture(map, uv);
  if (colour.a < 0.6)
    discard;
  colour += texture(map, uv); // expect: divergent-derivative
}
