#version 450
// Lavapipe's subgroups have 8 lanes or fewer, so it differs from ours with 32.
// DEFINE: %{run} = lanewise run %s --global 2 --arg sizes=zeros:2 --arg picture=rgba8:zeros:2x1 --subgroup 32
// RUN: %{run} --on cpu,interp --expect sizes=32,32 --expect picture[1]=255,0,0,255 --out picture=%t.png
// RUN: %{run} --on vulkan,cpu --tolerance 31 --expect picture=rgba8:@%t.png
// RUN: { %{run} --on interp,cpu,vulkan --print sizes --expect sizes[0]=32 2>&1; echo status $?; } | FileCheck %s
// CHECK:      32
// CHECK-NEXT: 32
// CHECK-NEXT: sizes[0]: 1 of 1 value differs on vulkan
// CHECK-NEXT:   sizes[0]: got [[LANES:[0-9]+]], expected 32
// CHECK-NEXT: sizes: 2 of 2 values differ between interp and vulkan
// CHECK-NEXT:   sizes[0]: interp 32, vulkan [[LANES]]
// CHECK-NEXT:   sizes[1]: interp 32, vulkan [[LANES]]
// CHECK-NEXT:   the worst is sizes[0]
// CHECK-NEXT: status 1
// RUN: %{refused} %{run} --expect picture=rgba8:zeros:1x2 | grep 'another format or size'
// RUN: %{refused} %{run} --on cpu,interp --sanitize | grep 'needs --on cpu or --on interp'
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 2) in;
layout(binding = 0) buffer Sizes { uint sizes[]; };
layout(binding = 1, rgba8) uniform image2D picture;

void main() {
  uint i = gl_GlobalInvocationID.x;
  sizes[i] = gl_SubgroupSize;
  imageStore(picture, ivec2(i, 0), vec4(i, 0, 0, 1));
}
