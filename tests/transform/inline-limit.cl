// A few lines that would inline to a billion instructions are refused before any is inlined.
// RUN: %{refused} lanewise compile %s --target cpu -o %t.o | FileCheck %s

#define LEVEL(name, inner) int name(int x) { return inner(inner(inner(inner(inner(inner(inner(inner(x)))))))); }
int f0(int x) { return x * x + 1; }
LEVEL(f1, f0) LEVEL(f2, f1) LEVEL(f3, f2) LEVEL(f4, f3) LEVEL(f5, f4)
LEVEL(f6, f5) LEVEL(f7, f6) LEVEL(f8, f7) LEVEL(f9, f8)

// CHECK: inline-limit.cl:[[@LINE+1]]: error: with its calls inlined, 'k' is past the limit of 4000000 instructions
kernel void k(global int *out) { out[0] = f9(out[0]); }
