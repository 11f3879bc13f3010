// A value leaves a loop whose merge block heads the next one.
// RUN: %{lavapipe} %s --global 2 --arg out=iota:2 --arg n=3 --print out | grep -x '34 28'

kernel void k(global int *out, int n) {
  int x = out[get_global_id(0)], y = 0;
  do
    x = 2 * x + 1;
  while (++y < n);
  y = 1;
  do
    y = y * 3 + get_global_id(0);
  while (y < 10);
  out[get_global_id(0)] = x + y;
}
