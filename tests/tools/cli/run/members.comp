#version 450
/* Members are set by name, and land where the shader reads them, under std140 and std430.
DEFINE: %{run} = lanewise run %s --global 1 --arg seen=zeros:12 --arg bias=-3 --arg turn=1,2,3,4
DEFINE: %{scene} = --arg scene.count=7 --arg scene.weights=0.5,1.5 --arg scene.columns=iota:2 \
DEFINE:   --arg scene.rows=10,11,12,13,14,15 --arg scene.lights[0]=zeros \
DEFINE:   --arg scene.lights[1].kind=9 --arg scene.lights[1].colour=0.25,0.5,0.75
DEFINE: %{list} = --arg list.used=2 --arg list.points=1,2,3,4,5,6
RUN: for device in interp cpu vulkan; do %{run} %{scene} %{list} --on $device --print seen | xargs \
RUN:   | grep -x '7 1.5 5 12 9 0.75 -3 3 2 2 6 0' || exit 1; done

A list for a whole block leaves the padding out, and a member wins over it.
RUN: %{run} --arg scene.count=1 --arg scene=zeros --arg list=5,1,2,3 --print list.points --print seen[0] \
RUN:   --expect list=6,1,2,3 --expect used=6 | xargs | grep -x '1 2 3 1'

RUN: %{refused} %{run} %{list} --arg scene.count=1 --arg scene.lights[1].kind=1 > %t
CHECK: missing an --arg for 'scene.weights', 'scene.columns', 'scene.rows', 'scene.lights[0]', 'scene.lights[1].colour'
RUN: for flag in scene.cuont=1 scene.lights[2]=1 scene.count[0]=1 scene.weights[x]=1 scene.weights=1 \
RUN:   scene.count=-1 scene.lights=iota:2 scene.weights=iota:3 list.used=1 list.points[2]=1,2,3 list=1,2; do \
RUN:   %{refused} %{run} --arg scene=zeros --arg list.used=2 --arg list.points[0]=1,2,3 --arg $flag || exit 1; done >> %t
CHECK-NEXT: 'scene' has no member 'cuont'; did you mean 'count'?
CHECK-NEXT: 'scene.lights' has only 2 elements
CHECK-NEXT: 'scene.count' is not an array
CHECK-NEXT: '[x]' after 'scene.weights' is not .MEMBER or [INDEX]
CHECK-NEXT: argument 'scene.weights': expected 2 numbers, not 1
CHECK-NEXT: argument 'scene.count': '-1' is out of range for uint
CHECK-NEXT: argument 'scene.lights': expected numbers or zeros, as its members differ in type
CHECK-NEXT: expected 2 numbers, not 3
CHECK-NEXT: argument 'list.used' is given twice
CHECK-NEXT: missing an --arg for 'list.points[1]'
CHECK-NEXT: expected 1 and then a multiple of 3 numbers, not 2
RUN: %{refused} %{run} %{list} --arg scene=zeros:2 --arg scene.weights=1,2 >> %t
CHECK-NEXT: argument 'scene.weights': it does not fit in the argument's 8 bytes
RUN: %{refused} %{run} %{list} --arg scene=zeros --arg spare=1 -DTWICE >> %t
CHECK-NEXT: 'spare' could be 'Extra.spare' or 'other.spare'
RUN: FileCheck %s < %t
*/

layout(local_size_x = 1) in;
struct Light { int kind; vec3 colour; };
layout(binding = 0) buffer Seen { float seen[]; };
layout(binding = 1, std140) uniform Scene {
  uint count;
  float weights[2];
  mat2x3 columns;
  layout(row_major) mat3x2 rows;
  Light lights[2];
} scene;
layout(binding = 2, std430) buffer List { uint used; vec3 points[]; } list;
layout(push_constant) uniform Push { mat2 turn; };
#ifdef TWICE
layout(binding = 3) uniform Extra { int bias, spare; };
layout(binding = 4) uniform Other { int spare; } other;
#else
layout(binding = 3) uniform Extra { int bias; };
#endif

void main() {
  seen[0] = scene.count;
  seen[1] = scene.weights[1];
  seen[2] = scene.columns[1][2];
  seen[3] = scene.rows[1][0];
  seen[4] = scene.lights[1].kind;
  seen[5] = scene.lights[1].colour.z;
  seen[6] = bias;
  seen[7] = turn[1][0];
  seen[8] = list.used++;
  seen[9] = list.points.length();
  seen[10] = list.points[list.points.length() - 1].z;
  seen[11] = scene.lights[0].colour.x;
}
