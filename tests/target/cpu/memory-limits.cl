// A private array may be far larger than a thread's stack allows for 16 lanes, up to a limit.
// RUN: lanewise run %s -DN=1000000 --global 64 --local 16 --arg out=iota:64 --print out \
// RUN:   | FileCheck %s
// RUN: %{refused} lanewise run %s -DN=5000000 --global 1 --arg out=iota:1 | FileCheck %s --check-prefix=BIG

// CHECK: {{^}}189{{$}}
// BIG: memory-limits.cl:[[@LINE+1]]: error: 'k' needs 20000000 bytes of private memory; the limit is 16777216
kernel void k(global int *out) {
  int table[N];
  for (int j = 0; j < N; j++)
    table[j] = 3 * j;
  out[get_global_id(0)] = table[out[get_global_id(0)]];
}
