// Each active lane prints, also when all print the same.
// RUN: %{agree} %s --global 3 | FileCheck %s

// CHECK: 1: 0.5 and 1,2 2: 1.0 and 2,4 done done done
kernel void k() {
  int i = get_global_id(0);
  if (i > 0)
    printf("%d: %.1f %s %v2hld\n", i, i * 0.5f, "and", (int2)(i, 2 * i));
  barrier(CLK_LOCAL_MEM_FENCE);
  printf("done\n");
}
