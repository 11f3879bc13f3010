// On Vulkan, printf writes its operands into a buffer, and the host formats them.
// RUN: for driver in %{lavapipe} %{swiftshader}; do \
// RUN:   $driver %s --kernel kinds --global 1 --arg n=1 --arg x=0.25 | FileCheck %s || exit 1; done
// RUN: %{lavapipe} %s --kernel doubles --global 1 --arg x=0.1 | grep -x '0.10000000000000001 0.5,0.1'
// RUN: lanewise run %s --kernel many --global 3000 --on vulkan | sort -n | diff - <(seq 0 2999)
// RUN: lanewise compile %s --kernel described --target vulkan -o %t
// RUN: tr -d ' \n' < %t.json | FileCheck %s --check-prefix=JSON
// RUN: %{refused} lanewise compile %s --kernel text --target vulkan -o %t \
// RUN:   | FileCheck %s --check-prefix=TEXT
// RUN: %{refused} lanewise run %s --kernel floods --global 131072 --on vulkan | uniq -c \
// RUN:   | FileCheck %s --check-prefix=FULL

constant char *constant names[] = {"zero", "one", "two"};

// CHECK: -1 4294967295 -5000000000 é 0.25 1.5 1,-2,3 0.250000,2.000000 odd two 100% first 0
kernel void kinds(int n, float x) {
  printf("%d %u %ld é %g %.1f\n", -n, -n, n * -5000000000L, x, 1.5f);
  printf("%v3hhd %v2hlf\n", (char3)(n, -2, 3), (float2)(x, 2));
  printf("%s %s 100%%\n", n % 2 ? "odd" : "even", names[n + 1]);
  printf("%d\n", printf(n == 1 ? "first\n" : "later\n"));
}

kernel void doubles(double x) { printf("%.17g %v2lg\n", x, (double2)(0.5, x)); }

kernel void many() { printf("%d\n", (int)get_global_id(0)); }

// JSON: "printf":{"offset":8,"calls":[{"format":"%s%v2lu","operands":[
// JSON-SAME: {"kind":"string","bits":32,"components":1},{"kind":"integer","bits":64,"components":2}]}],
// JSON-SAME: "strings":["text"]}
kernel void described(ulong n) { printf("%s%v2lu", "text", (ulong2)(n, 1)); }

// TEXT: printf.cl:[[@LINE+1]]:{{[0-9]+}}: error: for Vulkan, the operand for '%s' must be a string literal, or a choice among literals
kernel void text(constant char *name) { printf("%s", name); }

// 64 MiB hold this many records of 129 words. The format does not use the operands.
// FULL: 130055 x
// FULL-NEXT: error: the operands of 'printf' are past the limit of 64 MiB for one launch on Vulkan
kernel void floods() { printf("x\n", (long16)1, (long16)2, (long16)3, (long16)4); }
