// The tests of this folder can fail.
// RUN: %{agree} %s --global 4 --arg out=zeros:2 --print out | FileCheck %s
#include "Inputs/expect.h"

kernel void k(global int *out) {
  // CHECK: {{^}}[[#@LINE+1]] 4{{$}}
  EXPECT(get_global_id(0) != 3);
  FINISH();
}
