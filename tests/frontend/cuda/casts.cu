// A cast from a float saturates.
// RUN: %{agree} %s --global 1 --arg out=zeros:4 --arg small=-2.5 --arg large=5e9 --print out \
// RUN:   | grep -x '0 2147483647 -2 -2147483648'
__global__ void k(int *out, float small, float large) {
  out[0] = (unsigned)small;
  out[1] = (int)large;
  out[2] = (int)small;
  out[3] = (int)-large;
}
