// A helper's lines show under each kernel that calls it, with the worst of its calls.
// RUN: lanewise analyze %s | grep -v '| *//' | FileCheck %s --check-prefixes=BOTH,CALM
// RUN: lanewise analyze %s --kernel calm | grep -v '| *//' \
// RUN:   | FileCheck %s --check-prefix=CALM --implicit-check-not=divergent
#include "Inputs/twice.h"

// BOTH: kernel both,
// BOTH: in {{.*}}Inputs/twice.h:
// BOTH: 2 divergent | int y = 2 * x;
// BOTH-NEXT: 3 divergent | return y;
// BOTH-NEXT: 4 | }
// BOTH: in {{.*}}helpers.cl:
kernel void both(global int *out, int n) {
  // BOTH: uniform dispatch | int a = twice(n);
  int a = twice(n);
  // BOTH: divergent | int b = twice(
  int b = twice(out[get_global_id(0)]);
  out[0] = a + b;
}

// CALM: kernel calm,
// CALM: 2 uniform dispatch | int y = 2 * x;
kernel void calm(global int *out, int n) { out[0] = twice(n); }

// RUN: lanewise analyze %s --why twice.h:3 | FileCheck %s --check-prefix=WHY
// WHY: kernel both, {{.*}}twice.h:3
// WHY: twice.h:2: int y = 2 * x;
// WHY: helpers.cl:17: int b =
// WHY: get_global_id(0) differs between work-items
// WHY: kernel calm, {{.*}}twice.h:3
// WHY-NEXT: is uniform
