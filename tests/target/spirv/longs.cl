// SwiftShader has only 32-bit integers and floats. Every other integer is lowered to those.
// RUN: for kernel in arithmetic conversions narrow half_set lanes; do \
// RUN:   %{swiftshader} %s -cl-std=CL2.0 --kernel $kernel --global 256 --local 16 \
// RUN:     --arg in=random:512 --arg out=zeros:4096 --print out > /dev/null || exit 1; done
// RUN: %{swiftshader} %s -cl-std=CL2.0 --kernel ids --global 2 --offset 4294967295 --arg out=zeros:2 \
// RUN:   --print out | grep -x '4294967295 4294967296'
// RUN: %{swiftshader} %s -cl-std=CL2.0 --kernel big_block --global 1 --arg out=zeros:1 \
// RUN:   --arg many=1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,5000000000 --print out | grep -x 5000000001

// DEFINE: %{compile} = lanewise compile %s -cl-std=CL2.0 --target vulkan --without Int64
// RUN: %{compile} --kernel int_id -S -o - | FileCheck %s --implicit-check-not=Int64 \
// RUN:   --implicit-check-not=OpUMulExtended
// RUN: %{refused} %{compile} --kernel counts -o %t | FileCheck %s --check-prefix=ATOMIC

// Numbers of every length, with runs of zeros and ones that make carries and ties.
ulong operand(global ulong *in, int index) {
  ulong x = in[index] * 0x9e3779b97f4a7c15UL;
  x = (x >> index % 64) & (~0UL << index * 7 % 41);
  return index % 3 == 0 ? ~x : x;
}
#define START                                                                                      \
  int id = get_global_id(0);                                                                       \
  ulong x = operand(in, id), y = operand(in, 511 - id / 2) | 2;                                    \
  out += 16 * id

kernel void arithmetic(global ulong *in, global ulong *out) {
  START;
  out[0] = x / y, out[1] = x % y, out[2] = (long)x / (long)y, out[3] = (long)x % (long)y;
  out[4] = mul_hi(x, y), out[5] = mul_hi((long)x, (long)y), out[6] = rotate(x, y);
  out[7] = min(x, y), out[8] = max((long)x, (long)y), out[9] = abs((long)x);
  out[10] = clamp((long)x, -5000000000L, 7000000000L), out[11] = add_sat(x, y);
  out[12] = clz(x) + 100 * ctz(x) + 10000 * popcount(x);
  switch (x % 4 << 32 | y % 2) {
  case 0x100000000: out[13] = 1; break;
  case 0x200000001: out[14] = 2; break;
  case 1: out[15] = 3;
  }
}

kernel void conversions(global ulong *in, global ulong *out) {
  START;
  out[0] = as_uint((float)x), out[1] = as_uint((float)(long)x);
  out[2] = (ulong)((float)(x >> 1) * 0.75f), out[3] = (long)((float)(long)x * 0.75f);
  out[4] = as_uint(convert_float_rtz(x)), out[5] = convert_long_sat((float)(long)y * 3);
  out[6] = as_uint(fmod((float)x, (float)y)), out[7] = as_uint(fma((float)x, 0.1f, (float)y));
}

kernel void narrow(global ulong *in, global ulong *out) {
  START;
  char a = x >> 24, b = y >> 24;
  ((global char *)out)[1] = min(a, b), ((global uchar *)out)[2] = max((uchar)a, (uchar)b);
  ((global ushort *)out)[3] = abs((short)x), out[1] = clamp((short)y, (short)-9, (short)900);
  out[2] = as_ulong(add_sat(as_char8(x), as_char8(y)));
}

// This vector is held as an array, which starts as zeros.
kernel void half_set(global ulong *in, global ulong *out) {
  START;
  for (uint i = 1; i <= x % 4 + 1; ++i) {
    uchar2 pair;
    pair.x = i;
    y += as_ushort(pair) & 255;
  }
  out[0] = y;
}

kernel void lanes(global ulong *in, global ulong *out) {
  START;
  out[0] = sub_group_reduce_add(x), out[1] = sub_group_scan_inclusive_min((long)x);
  out[2] = sub_group_scan_exclusive_max(x), out[3] = sub_group_shuffle(x, y % 4);
  if (id % 3)
    out[4] = sub_group_non_uniform_scan_exclusive_mul(x | 1);
}

kernel void ids(global ulong *out) {
  out[get_global_id(0) - get_global_offset(0)] = get_global_id(0);
}

// These arguments do not fit the push constants, so the kernel adds to their address.
kernel void big_block(global long *out, long16 many) { *out = many.s0 + many.sf; }

// The upper word of this id is never computed.
// CHECK: OpIMul %uint
kernel void int_id(global int *out) { out[(int)get_global_id(0)] = 1; }

// ATOMIC: longs.cl:[[@LINE+1]]:{{[0-9]+}}: error: 'atomicrmw' needs the capability Int64
kernel void counts(global long *out) { atom_add(out, 1); }
