#version 450
// RUN: python3 %S/Inputs/verify.py %s lanewise run %s --global 64 --arg data=zeros:128
// RUN: not lanewise run %s --sanitize --global 64 --arg data=zeros:128 2>&1 | grep -F "'tile[64]' out"
// RUN: sed '/o[u]t-of-bounds/d; /d[a]ta-race/d' %s > %t.comp
// RUN: lanewise run %t.comp --on interp --sanitize --global 64 --arg data=zeros:128
layout(local_size_x = 64) in;
layout(binding = 0) coherent buffer Data { uint v[]; } data;
shared uint tile[64];

void main() {
  uint me = gl_LocalInvocationID.x;
  data.v[me] = me;
  memoryBarrierBuffer();
  barrier();
  tile[me] = data.v[63u - me];
  barrier();
  data.v[64u + me] = tile[63u - me]; // data-race
  tile[me] = 0u;                     // data-race
  tile[me + 1u * (me / 63u)] = 0u;   // out-of-bounds data-race
}
