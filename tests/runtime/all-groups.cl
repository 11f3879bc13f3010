// Each work-group runs exactly once, however many threads share them.
// RUN: for threads in 1 2 7; do \
// RUN:   lanewise run %s --global 37,5,3 --local 1,1,1 --threads $threads --arg runs=zeros:555 \
// RUN:     --print runs | uniq -c | FileCheck %s || exit 1; done

// CHECK: 555 1{{$}}
kernel void k(global int *runs) {
  atomic_inc(&runs[(get_group_id(2) * 5 + get_group_id(1)) * 37 + get_group_id(0)]);
}
