// DEFINE: %{amdgcn} = lanewise compile %s --target amdgcn -S -o -
// RUN: %{amdgcn} --kernel rows --local 256 | FileCheck %s --check-prefix SCALAR --implicit-check-not saveexec
// RUN: %{amdgcn} --kernel rows --local 256 --no-uniformity | FileCheck %s --check-prefix VECTOR

// A wave of 64 has one row, which LLVM does not see.
// SCALAR: s_cbranch_scc
// SCALAR-NOT: global_load
// VECTOR: global_load_dword
// VECTOR: s_and_saveexec_b64
kernel void rows(global const int *restrict starts, global const float *restrict values,
                 global float *restrict out, int first) {
  int row = get_local_id(0) < 192 ? first : first + 2;
  float sum = 0;
  for (int i = starts[row]; i < starts[row + 1]; ++i)
    sum = sum * out[0] + values[i];
  out[1 + get_global_id(0)] = sum;
}

// Half a wave is not enough for a scalar register, even if it is a whole subgroup.
// RUN: %{amdgcn} --kernel halves --local 256 | FileCheck %s --check-prefix VECTOR --implicit-check-not readfirstlane
// RUN: %{amdgcn} --kernel halves --local 256 --mcpu gfx1030 | not grep saveexec
kernel __attribute__((intel_reqd_sub_group_size(32))) void halves(global const int *restrict in,
                                                                  global int *restrict out) {
  if (in[get_local_id(0) < 96] > 0)
    out[get_global_id(0)] = 1;
}

// RUN: %{amdgcn} --kernel promised | grep v_readfirstlane_b32
LANEWISE_ALWAYS_UNIFORM int tile_of(global const int *tiles) { return tiles[get_local_id(0)]; }
kernel void promised(global const int *tiles, global int *out) {
  if (tile_of(tiles) > 3)
    out[get_global_id(0)] = 1;
}
