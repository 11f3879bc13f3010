// A pointer that may name either of two private arrays still reaches the lane's own copy.
// RUN: %{agree} %s --global 4 --arg n=2 --arg out=zeros:4 --print out | FileCheck %s

// CHECK: 2 13 4 15
kernel void k(int n, global int *out) {
  int i = get_global_id(0);
  int low[8], high[8];
  int *rows[2] = {low, high};
  for (int j = 0; j <= n; j++) {
    low[j] = i + j;
    high[j] = 10 + i + j;
  }
  out[i] = rows[i & 1][n];
}
