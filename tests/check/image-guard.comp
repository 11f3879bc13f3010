#version 450
// The size of an image is chosen like an argument, so a guard on it hides no race.
// RUN: python3 %S/Inputs/expect.py %s
// RUN: not lanewise check %s | FileCheck %s
// CHECK: note: this happens in 3x3x3 work-groups of 8x8 invocations, with size 0 of picture = size 1 of picture = 256
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, r32f) uniform image2D picture;
shared float tile[8][8];

void main() {
  const ivec2 place = ivec2(gl_GlobalInvocationID.xy), own = ivec2(gl_LocalInvocationID.xy);
  tile[own.y][own.x] = imageLoad(picture, place).x;
  if (any(greaterThanEqual(place, imageSize(picture))))
    return;
  imageStore(picture, place, vec4(tile[own.x][own.y])); // expect: data-race
}
