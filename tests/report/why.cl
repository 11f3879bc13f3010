kernel void chains(global int *out, global const int *in, int n) {
  int i = get_global_id(0);
  int mode = 0;
  if (in[i] > n)
    mode = 1;
  int steps = 0;
  while (steps * steps < i)
    steps++;
  int total = steps + 1;
  int half_n = n / 2;
  int base = get_group_id(0) * n;
  int picked = mode;
  out[i] = picked + total + half_n + base;
}

// RUN: lanewise analyze %s --why 12 | FileCheck %s --check-prefix=JOIN
// RUN: lanewise analyze %s --why %%picked | FileCheck %s --check-prefix=JOIN
// JOIN:      'picked' is divergent: it differs between work-items
// JOIN:      why.cl:12: int picked = mode;
// JOIN-NEXT:   'picked' depends on 'mode'
// JOIN:      why.cl:5: mode = 1;
// JOIN-NEXT:   'mode' depends on which way the branch on line 4 went
// JOIN:      why.cl:4: if (in[i] > n)
// JOIN-NEXT:   the branch depends on the load from 'in'
// JOIN-NEXT:   the load from 'in' has an address that depends on 'i'
// JOIN:      why.cl:2: int i = get_global_id(0);
// JOIN-NEXT:   'i' depends on get_global_id(0)
// JOIN-NEXT:   get_global_id(0) differs between work-items

// RUN: lanewise analyze %s --why 9 | FileCheck %s --check-prefix=LOOP
// RUN: lanewise analyze %s --why %%steps | FileCheck %s --check-prefix=LOOP
// LOOP: 'steps' is used after the loop on line 7, which work-items leave in different iterations
// LOOP: why.cl:7: while
// LOOP: why.cl:2: int i

// RUN: lanewise analyze %s --why 10 | FileCheck %s --check-prefix=UNIFORM --implicit-check-not=depends
// UNIFORM: 'half_n' is uniform: it is the same for all work-items of the launch

// RUN: lanewise analyze %s --why 11 | FileCheck %s --check-prefix=GROUP
// GROUP: 'base' is uniform: it is the same for all work-items of a work-group
// GROUP: get_group_id(0) differs between work-groups

// RUN: echo old > %t
// RUN: %{refused} lanewise analyze %s -o %t --why 15 > %t.log
// RUN: %{refused} lanewise analyze %s -o %t --why %%nothing >> %t.log
// RUN: %{refused} lanewise analyze %s -o %t --why soon >> %t.log
// RUN: %{refused} lanewise analyze %s -o %t --why 2 --format dot >> %t.log
// RUN: %{refused} lanewise analyze %s -o %t --kernel other >> %t.log
// RUN: %{refused} lanewise analyze %s -o %t --local 4096,2 >> %t.log
// RUN: FileCheck %s --check-prefix=REFUSED < %t.log
// RUN: grep -x old %t
// REFUSED:      why.cl:15: error: the analyzed code computes nothing on this line
// REFUSED-NEXT: why.cl: error: the analyzed code has no value named '%nothing'
// REFUSED-NEXT: error: --why: 'soon' is not LINE, FILE:LINE or %VALUE
// REFUSED-NEXT: error: --why goes with the formats text and json, not dot
// REFUSED-NEXT: why.cl: error: no kernel is named 'other'
// REFUSED-NEXT: error: --local is past the limit of 4096 work-items
