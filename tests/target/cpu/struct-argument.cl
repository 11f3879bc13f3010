// Each work-item changes its own copy of a struct that was passed by value.
// RUN: printf '\1\0\0\0\2\0\0\0\3\0\0\0' > %t
// RUN: %{agree} %s --global 4 --arg s=@%t --arg out=zeros:4 --print out | FileCheck %s

// CHECK: 923 193 129 923
typedef struct {
  int digits[3];
} Number;

kernel void k(Number s, global int *out) {
  s.digits[get_global_id(0) % 3] = 9;
  out[get_global_id(0)] = s.digits[0] * 100 + s.digits[1] * 10 + s.digits[2];
}
