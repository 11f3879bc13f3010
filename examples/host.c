// Launches saxpy.cl from plain C. docs/cpu.md has the commands.
#include "saxpy.o.h"

#include <stdio.h>

int main(void) {
  float x[4] = {0, 1, 2, 3}, y[4] = {10, 10, 10, 10};
  if (lanewise_saxpy_launch((lanewise_range){.global = {4}}, 2, x, y) != 0)
    return 1;
  printf("%g %g %g %g\n", y[0], y[1], y[2], y[3]);
  return 0;
}
