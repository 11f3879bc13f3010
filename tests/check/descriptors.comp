#version 460
// RUN: python3 %S/Inputs/expect.py %s -- %s --level data-race=off
// RUN: %{glslang} -DCOMPILED -g %s -o %t.spv && python3 %S/Inputs/expect.py %s -- %t.spv --level data-race=off
// RUN: %{glslang} --target-env spirv1.0 -DCOMPILED -g %s -DOLD -o %t.spv && python3 %S/Inputs/expect.py %s -- %t.spv --level data-race=off
#extension GL_EXT_nonuniform_qualifier : require
#ifndef OLD
#extension GL_KHR_shader_subgroup_ballot : require
#endif
layout(local_size_x = 64) in;
layout(binding = 0) buffer Pool { uint count; uint data[]; } pools[];
layout(binding = 1) uniform Table { uint entry; } tables[4];
layout(binding = 2, r32ui) uniform uimage2D images[];
layout(binding = 3) uniform usampler2D maps[];
layout(binding = 4) buffer Plain { uint plain[]; };
layout(push_constant) uniform Push { uint first; };

uint read(uint pool) { return pools[pool].count; }
uint readAny(uint pool) { return pools[nonuniformEXT(pool)].count; }
uint readWrongly(uint pool) { return pools[pool].count; } // expect: missing-nonuniform

void main() {
  uint own = gl_LocalInvocationID.x, sum = plain[own];
  pools[own].data[0] = 1u;                             // expect: missing-nonuniform
  sum += atomicAdd(pools[own].count, 1u);              // expect: missing-nonuniform
  sum += pools[own].data.length();                     // expect: missing-nonuniform
  sum += tables[own & 3u].entry;                       // expect: missing-nonuniform
  sum += imageLoad(images[own], ivec2(0)).x;           // expect: missing-nonuniform
  imageStore(images[own], ivec2(0), uvec4(1));         // expect: missing-nonuniform
  sum += imageAtomicAdd(images[own], ivec2(0), 1u);    // expect: missing-nonuniform
  sum += textureLod(maps[own], vec2(0.0), 0.0).x;      // expect: missing-nonuniform
  sum += texelFetch(maps[own], ivec2(0), 0).x;         // expect: missing-nonuniform
  sum += textureSize(maps[own], 0).x;                  // expect: missing-nonuniform

  pools[nonuniformEXT(own)].data[0] = 1u;
#ifndef COMPILED // For these two, glslang 12 decorates only the index.
  sum += atomicAdd(pools[nonuniformEXT(own)].count, 1u);
  sum += pools[nonuniformEXT(own)].data.length();
#endif
  sum += imageLoad(images[nonuniformEXT(own)], ivec2(0)).x;
  sum += imageAtomicAdd(images[nonuniformEXT(own)], ivec2(0), 1u);
  sum += texelFetch(maps[nonuniformEXT(own)], ivec2(0), 0).x;
  nonuniformEXT uint marked = own;
  sum += pools[marked].count;

  sum += pools[first].data[own] + pools[gl_WorkGroupID.x].data[nonuniformEXT(own)];
  sum += read(first) + readAny(first) + readAny(own) + readWrongly(first) + readWrongly(own);
  sum += pools[nonuniformEXT(gl_WorkGroupID.y)].count; // expect: needless-nonuniform
  sum += pools[nonuniformEXT(plain[first])].count;     // expect: needless-nonuniform
  sum += imageLoad(images[nonuniformEXT(first)], ivec2(own)).x; // expect: needless-nonuniform

  uint found = 0u;
  while (pools[found].data[own] != 0u)
    found++;
  sum += pools[found].count; // expect: missing-nonuniform
#ifndef OLD
  sum += pools[subgroupBroadcastFirst(own)].count + pools[nonuniformEXT(gl_SubgroupID)].count;
  for (;;)
    if (own == subgroupBroadcastFirst(own)) {
      sum += pools[own].count;
      break;
    }
#endif
  plain[own] = sum;
}
