// The gpu dialect's exchanges and reductions. Each line is printed by one lane of eight.
// RUN: lanewise run %s --global 8 --local 8 --on interp | sort | FileCheck %s
// RUN: lanewise run %s --global 8 --local 8 | sort | FileCheck %s

gpu.module @kernels {
  gpu.func @k() kernel {
    %c1 = arith.constant 1 : i32
    %c3 = arith.constant 3 : i32
    %c8 = arith.constant 8 : i32
    %index = gpu.lane_id
    %lane = arith.index_cast %index : index to i32

    // CHECK: a0 "1" 1 0 3 3
    // CHECK: a7 "6" 0 1 2 3
    %xor, %0 = gpu.shuffle xor %lane, %c1, %c8 : i32
    %down, %has_down = gpu.shuffle down %lane, %c1, %c8 : i32
    %up, %has_up = gpu.shuffle up %lane, %c1, %c8 : i32
    %rotated, %1 = gpu.rotate %lane, 3, 8 : i32
    %third = gpu.subgroup_broadcast %lane, specific_lane %c3 : i32
    gpu.printf "a%d \"%d\" %d %d %d %d\n", %lane, %xor, %has_down, %has_up, %rotated, %third
        : i32, i32, i1, i1, i32, i32

    // CHECK: b0 4 -3 -1 -6 7
    // CHECK: b7 4 -3 -1 10 7
    %centred = arith.subi %lane, %c3 : i32
    %byte = arith.trunci %centred : i32 to i8
    %sum = gpu.all_reduce add %centred {} : (i32) -> i32
    %least = gpu.subgroup_reduce minsi %byte : (i8) -> i8
    %most = gpu.subgroup_reduce maxui %byte : (i8) -> i8
    %half = gpu.subgroup_reduce add %centred cluster(size = 4) : (i32) -> i32
    %bits = gpu.all_reduce or %lane {} : (i32) -> i32
    gpu.printf "b%d %d %d %d %d %d\n", %lane, %sum, %least, %most, %half, %bits
        : i32, i32, i8, i8, i32, i32

    // Only minimumf and maximumf keep a NaN.
    // CHECK: c0 -3.0 2.0 {{-?}}nan
    %real = arith.sitofp %centred : i32 to f32
    %root = math.sqrt %real : f32
    %minimum = gpu.subgroup_reduce minimumf %real : (f32) -> f32
    %number = gpu.subgroup_reduce maxnumf %root : (f32) -> f32
    %nan = gpu.all_reduce maximumf %root {} : (f32) -> f32
    gpu.printf "c%d %.1f %.1f %.1f\n", %lane, %minimum, %number, %nan : i32, f32, f32, f32
    gpu.return
  }
}
