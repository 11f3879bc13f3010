#version 450
// A large array is copied by a loop, and a large constant is a table.
// DEFINE: %{launch} = --global 2 --arg from=iota:1204 --arg to=zeros:302 --arg result=zeros:8
// RUN: %{agree} %s %{launch} --print result | grep -x '1196 7 8 8 1192 9 12 12'
// RUN: %{agree} %s %{launch} --print to | grep -x '0 4 8 .* 1192 1196 0 0'
// RUN: lanewise analyze %s --format llvm | wc -l > %t.short
// RUN: lanewise analyze %s -DLONG --format llvm | wc -l > %t.long
// RUN: diff %t.short %t.long
// RUN: not lanewise check %s -DLONG -DRETURNS_ALL 2>&1 | FileCheck %s
// CHECK: error: {{.*}} a value that does not stay in memory is past the limit of 16384 parts
// RUN: %{glslang} %s -o %t.spv && spirv-dis %t.spv | sed -E 's/(OpLoad %Row_0 .*)/\1 Aligned 3/' > %t.spvasm
// RUN: %{refused} lanewise check %t.spvasm | grep 'the alignment is not a power of two'
#ifdef LONG
#define COUNT 30000
#else
#define COUNT 300
#endif
#define TEN(x) x, x, x, x, x, x, x, x, x, x
layout(local_size_x = 2) in;
struct Row { uint values[COUNT]; uint last; };
layout(binding = 0, std140) buffer From { Row row; } from;
layout(binding = 1, std430) buffer To { uint values[COUNT]; uint after[2]; } to;
layout(binding = 2) buffer Result { uint values[]; } result;

const uvec3 table[] = {uvec3(7), TEN(TEN(uvec3(1))), TEN(TEN(uvec3(2))), TEN(TEN(uvec3(3))), uvec3(4, 5, 9)};

#ifdef RETURNS_ALL
#define PART COUNT
#else
#define PART 300
#endif
uint[PART] ramp() {
  uint made[PART];
  for (uint index = 0u; index < PART; ++index)
    made[index] = 4u * index;
  return made;
}

void main() {
  uint own = gl_LocalInvocationIndex;
  Row row = from.row, before = row;
  if (own == 0u)
    to.values = row.values;
  row.values[2u + own] = 0u;
  result.values[4u * own] = row.values[299u - own];
  result.values[4u * own + 1u] = table[301u * own].z;
  result.values[4u * own + 2u] = before.values[2u + own];
  result.values[4u * own + 3u] = ramp()[2u + own];
}
