// Without a kernel, only what no caller can help is reported.
// RUN: python3 %S/Inputs/expect.py %s

void by_argument(int n, int *count) {
  if (n > 0 || *count > 0)
    barrier(CLK_LOCAL_MEM_FENCE);
}

void by_id(int n) {
  if (get_local_id(0) < n)
    barrier(CLK_LOCAL_MEM_FENCE); // expect: divergent-barrier
}
