// Dividing by zero gives some value, and takes nothing else with it.
// RUN: %{lavapipe} %s --global 1 --arg v=iota:3 --arg n=0 --print v | grep -x '0 0 -1'
// RUN: lanewise compile %s --target opencl -S -o - | grep OpIEqual
// RUN: lanewise compile %s --target amdgcn --emit-llvm -o - | grep 'store i32 -1'
kernel void k(global int *v, int n) {
  v[1] = v[0] / n;
  if (n == 0)
    v[2] = -1;
}
