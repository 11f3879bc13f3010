// A program that does not link with the runtime opens a library twice. The library launches while
// it is being opened and closed, when that thread holds the loader's lock.
// RUN: lanewise-nvcc -shared %s -o %t.so
// RUN: gcc %S/Inputs/open.c -o %t && timeout 30 %t %t.so | FileCheck %s
#include "Inputs/expect.h"

static __managed__ int count = 10;

// The code of this kernel calls the C library, and it has enough blocks for several threads.
static __global__ void countBlocks() {
  int *own = (int *)malloc(sizeof *own);
  *(volatile int *)own = 1;
  atomicAdd(&count, *(volatile int *)own);
  free(own);
}

static __global__ void report() { printf("counted %d\n", count); }

static struct Launcher {
  Launcher() {
    countBlocks<<<10000, 1>>>();
    OK(cudaDeviceSynchronize());
  }
  ~Launcher() { report<<<1, 1>>>(); }
} launcher;

// CHECK: counted 10010
// CHECK-NEXT: closed
// CHECK-NEXT: counted 10010
// CHECK-NEXT: closed
