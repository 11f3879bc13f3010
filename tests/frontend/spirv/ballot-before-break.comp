#version 450
// The merge block decides where lanes rejoin, so a ballot before a `break` stays in its iteration.
// RUN: %{agree} %s --global 4 --arg result=zeros:8 --print result | grep -x '3 3 12 12 15 15 15 15'
// RUN: lanewise analyze %s | FileCheck %s
// CHECK: branches 1 of 1 divergent
// CHECK: loops 1 of 1 divergent
#extension GL_KHR_shader_subgroup_ballot : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Result { uint values[]; } result;

void main() {
  uint own = gl_LocalInvocationIndex;
  for (uint round = 0u;; ++round)
    if (round == own / 2u) {
      result.values[own] = subgroupBallot(true).x;
      break;
    }
  result.values[4u + own] = subgroupBallot(true).x;
}
