// The macros make promises that the analysis believes and the interpreter checks.
// DEFINE: %{run} = lanewise run %s --on interp --global 8 --subgroup 4 --arg out=zeros:8
// RUN: %{run} --kernel kept --check-uniformity --print out | paste -sd ' ' | FileCheck %s
// RUN: %{refused} %{run} --kernel always | FileCheck %s --check-prefix=ALWAYS
// RUN: %{refused} %{run} --kernel source | FileCheck %s --check-prefix=SOURCE
// RUN: lanewise analyze %s --kernel kept | FileCheck %s --check-prefix=ANALYSIS

LANEWISE_ALWAYS_UNIFORM int quarter(int x) { return x / 4; }
LANEWISE_NO_DIVERGENCE_SOURCE int offset(int x) { return x + get_global_id(0); }

// CHECK: 0 0 0 0 1 1 1 1
kernel void kept(global int *out) {
  // ANALYSIS: {{uniform|subgroup}}{{.*}}int same = {{q}}uarter(id);
  int id = offset(get_global_id(0)) / 2;
  int same = quarter(id);
  out[id] = same;
}

// ALWAYS: promises.cl:[[#@LINE+1]]:{{.*}} broken promise: the call to 'quarter' is alwaysuniform, but work-item 0 gets 0 and work-item 2 gets 1
kernel void always(global int *out) { *out = quarter(2 * get_global_id(0)); }

// SOURCE: promises.cl:[[#@LINE+1]]:{{.*}} broken promise: the call to 'offset' is nodivergencesource and has uniform arguments
kernel void source(global int *out) { *out = offset(1); }
