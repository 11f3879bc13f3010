// The subgroup functions that are built from the table's few.
// RUN: %{agree} %s --global 16 --local 16 --subgroup 8 --arg out=zeros:2 --print out | FileCheck %s
// CHECK: {{^}}0 16{{$}}
#include "Inputs/expect.h"

kernel void k(global int *out) {
  uint lane = get_sub_group_local_id();
  EXPECT(sub_group_shuffle_xor(lane, 3) == (lane ^ 3));
  EXPECT(sub_group_shuffle_up(lane, lane / 2) == lane - lane / 2);
  EXPECT(sub_group_shuffle_down(lane, lane < 7) == min(lane + 1, 7u));
  EXPECT(sub_group_rotate(lane, -1) == (lane + 7) % 8);
  EXPECT(sub_group_clustered_rotate(lane, 1, 4) == (lane & 4) + (lane + 1) % 4);
  EXPECT(sub_group_clustered_reduce_add(lane, 4) == (lane < 4 ? 6 : 22));
  EXPECT(sub_group_clustered_reduce_logical_and(1 << lane, 2) == 1);
  EXPECT(sub_group_non_uniform_reduce_logical_xor(lane * 2) == 1);
  EXPECT(sub_group_non_uniform_all_equal(lane / 8) && !sub_group_non_uniform_all_equal(lane / 7));
  EXPECT_ALL(sub_group_broadcast((short2)(lane, 1), 5) == (short2)(5, 1));
  EXPECT(get_sub_group_gt_mask().x == (0xfe << lane & 0xff));
  EXPECT(get_sub_group_le_mask().x == (2 << lane) - 1);
  if (lane % 3 == 1) {
    uint4 ballot = sub_group_ballot(1);
    EXPECT(ballot.x == 0x92 && sub_group_ballot_bit_count(ballot) == 3);
    EXPECT(sub_group_ballot_find_lsb(ballot) == 1 && sub_group_ballot_find_msb(ballot) == 7);
    EXPECT(sub_group_ballot_exclusive_scan(ballot) == lane / 3 && sub_group_inverse_ballot(ballot));
    EXPECT(sub_group_non_uniform_scan_inclusive_mul(2.0f) == 2 << lane / 3);
    EXPECT(sub_group_clustered_reduce_min(lane, 4) == (lane < 4 ? 1 : 4));
    EXPECT(sub_group_elect() == (lane == 1));
  }
  FINISH();
}
