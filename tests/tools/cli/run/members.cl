// The members of OpenCL C's structs, in a value and behind pointers.
// RUN: lanewise run %s --on cpu,interp,opencl,vulkan --global 2 --arg step.by=-1 --arg step.scale=2,3,4 \
// RUN:   --arg step.bits=1,1 --arg limit.by=5 --arg limit.scale=zeros --arg limit.bits=0,0 \
// RUN:   --arg pairs=1,0.5,2,0.25 --expect pairs=262,2,263,1 --print pairs[1].weight | grep -x 1
// RUN: lanewise run %s --global 1 --arg step=0,1,1,1,0,0 --arg limit=zeros:1 --arg pairs=zeros:3 \
// RUN:   --arg pairs[2].count=7 --print pairs[2] | xargs | grep -x '7 0'

typedef struct {
  short count;
  double weight;
} Pair;

typedef struct {
  char by;
  float3 scale;
  union {
    ushort whole;
    uchar halves[2];
  } bits;
} Step;

kernel void k(Step step, constant Step *limit, global Pair *pairs) {
  global Pair *pair = pairs + get_global_id(0);
  pair->count += step.by + step.bits.whole + limit->by;
  pair->weight *= step.scale.z;
}
