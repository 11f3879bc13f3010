// The width follows the processor.
// RUN: lanewise compile %s --target cpu --mcpu x86-64-v4 -S -o - | FileCheck %s --check-prefix=AVX512
// RUN: lanewise compile %s --target cpu --mcpu x86-64-v3 -S -o - | FileCheck %s --check-prefix=AVX2 \
// RUN:   --implicit-check-not=zmm
// RUN: lanewise compile %s --target cpu -o %t.o && llvm-nm %t.o | FileCheck %s --check-prefix=OBJECT
// RUN: %{refused} lanewise compile %s --target cpu --mcpu pentium -o %t.o | FileCheck %s --check-prefix=BAD
// RUN: %{refused} lanewise compile %s --target cpu --mcpu haswel -o %t.o | grep "did you mean 'haswell'"
// RUN: llvm-nm %t.o | FileCheck %s --check-prefix=OBJECT
// RUN: lanewise run %s --mcpu x86-64 --global 7 --arg x=iota:7 --print x | FileCheck %s --check-prefix=OUT
// RUN: %if avx2 %{ lanewise run %s --mcpu x86-64-v3 --global 7 --arg x=iota:7 --print x \
// RUN:   | FileCheck %s --check-prefix=OUT %}

// AVX512: vmulps {{.*}}zmm
// AVX2: vmulps {{.*}}ymm
// OBJECT: T lanewise_square
// BAD: error: 'pentium' is not a processor for x86_64
// OUT: {{^}}36{{$}}
kernel void square(global float *x) { x[get_global_id(0)] *= x[get_global_id(0)]; }
