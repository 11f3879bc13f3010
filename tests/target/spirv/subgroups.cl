// Subgroups are runs of work-items, also where a row of the work-group is shorter than one.
// RUN: lanewise run %s --kernel whole --global 3,4 --local 3,4 --arg out=zeros:12 --print out \
// RUN:   --on vulkan --device llvmpipe | paste -sd ' ' | FileCheck %s
// RUN: lanewise compile %s --kernel whole --target opencl -S -o - | FileCheck %s --check-prefix=WHOLE
// RUN: lanewise compile %s --kernel some --target opencl -S -o - | FileCheck %s --check-prefix=SOME
// RUN: lanewise compile %s --kernel some --target vulkan -S -o - | FileCheck %s --check-prefix=SOME

// CHECK: 8 8 8 8 8 8 8 8 8 8 8 8
// WHOLE: Version: 1.0
// WHOLE: OpCapability Groups
// WHOLE: OpGroupIAdd %uint %uint_3 ExclusiveScan
kernel void whole(global int *out) {
  int id = get_local_id(0) + 3 * get_local_id(1);
  int first = get_sub_group_id() * get_max_sub_group_size();
  int size = min(12 - first, (int)get_max_sub_group_size());
  out[id] = (id == first + get_sub_group_local_id()) + (get_sub_group_size() == size) +
            (sub_group_scan_exclusive_add(1) == id - first) +
            (sub_group_reduce_min((char)-id) == -(first + size - 1)) +
            (sub_group_broadcast(id, 1) == first + 1) + sub_group_all(id < 12) +
            (sub_group_scan_exclusive_max((short)id) == (id == first ? SHRT_MIN : id - 1)) +
            (get_num_sub_groups() == 11 / get_max_sub_group_size() + 1);
}

// Only the newer instructions may be reached by a part of the lanes.
// SOME: Version: 1.3
// SOME: OpCapability GroupNonUniformArithmetic
// SOME-NOT: Ballot
// SOME: OpGroupNonUniformIAdd %uint %uint_3 Reduce
kernel void some(global int *out) {
  if (out[get_global_id(0)] > 0)
    out[get_global_id(0)] = sub_group_non_uniform_reduce_add(1);
}
