// No lane traps, whether it is masked off or divides by zero and discards the result.
// RUN: %{agree} %s -DT=int -DLEAST=INT_MIN --global 5 --arg out=zeros:5 --print out | FileCheck %s
// RUN: %{agree} %s -DT=long -DLEAST=LONG_MIN --global 5 --arg out=zeros:5 --print out | FileCheck %s
// RUN: %{agree} %s -DT=char -DLEAST=CHAR_MIN --global 5 --arg out=zeros:5 --print out | FileCheck %s

// CHECK: -50 0 -101 7 7 7 101 0 50 0
kernel void k(global long2 *out) {
  T divisor = get_global_id(0) - 2;
  T quotient = (T)101 / divisor;
  out[get_global_id(0)] = (long2)(divisor ? quotient : 7, 7);
  if (divisor != 0 && divisor != -1)
    out[get_global_id(0)].y = (T)LEAST % divisor;
}
