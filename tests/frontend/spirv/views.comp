#version 450
// Blocks on one binding share a buffer, and a mask covers a whole subgroup though this one is short.
// RUN: %{agree} %s --global 1 --subgroup 8 --arg head=zeros:3 --print head | grep -x '7 3 255'
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 1) in;
layout(binding = 0) buffer Head { uint count; } head;
layout(binding = 0) buffer All { uint values[]; } whole;

void main() {
  head.count = 7u;
  whole.values[1] = whole.values.length();
  whole.values[2] = gl_SubgroupGeMask.x;
}
