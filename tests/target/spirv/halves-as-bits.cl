// A Vulkan device without Float16 converts halves with integer arithmetic, and computes in floats.
// RUN: %{swiftshader} %s --global 65536 --arg out=zeros:256 --print out > /dev/null
// RUN: lanewise compile %s --target vulkan --without Float16 -o %t
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// Each half, the tie after it, and numbers beside that and far away, in each way of rounding.
kernel void k(global uint *out) {
  uint id = get_global_id(0);
  ushort bits[5] = {id};
  float x = vload_half(0, (half *)bits);
  uint sum = isnan(x) ? 1 : as_uint(x);
  const uint steps[] = {0, 0xfff, 0x1000, 0x1001, 5 << 23, -(9 << 23)};
  for (int i = 0; i < 6; ++i) {
    float y = isfinite(x) && x != 0 ? as_float(as_uint(x) + steps[i]) : x;
    vstore_half_rte(y, 1, (half *)bits), vstore_half_rtz(y, 2, (half *)bits);
    vstore_half_rtp(y, 3, (half *)bits), vstore_half_rtn(y, 4, (half *)bits);
    for (int j = 1; j < 5; ++j)
      sum = sum * 31 + (isnan(x) ? (bits[j] & 0x7fff) > 0x7c00 : bits[j]);
  }
  half2 pair = as_half2(id * 0x10001) * (half2)(0.3f, 7) + (half)1;
  atomic_add(out + id / 256, sum * id + (isnan(x) ? 0 : as_uint(pair)));
}
