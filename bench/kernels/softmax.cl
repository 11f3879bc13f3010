// The softmax of each row of a scaled matrix, with one work-group for each row.
#define GROUP 128

kernel void softmax(global const float *in, global float *out, int columns, float scale) {
  local float partial[GROUP];
  int lid = get_local_id(0);
  global const float *x = in + get_group_id(0) * columns;
  global float *y = out + get_group_id(0) * columns;

  float largest = -INFINITY;
  for (int i = lid; i < columns; i += GROUP)
    largest = fmax(largest, x[i] * scale);
  partial[lid] = largest;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int s = GROUP / 2; s > 0; s /= 2) {
    if (lid < s)
      partial[lid] = fmax(partial[lid], partial[lid + s]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  largest = partial[0];
  barrier(CLK_LOCAL_MEM_FENCE);

  float sum = 0.0f;
  for (int i = lid; i < columns; i += GROUP) {
    float e = exp(x[i] * scale - largest);
    y[i] = e;
    sum += e;
  }
  partial[lid] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int s = GROUP / 2; s > 0; s /= 2) {
    if (lid < s)
      partial[lid] += partial[lid + s];
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  float inverse = 1.0f / partial[0];
  for (int i = lid; i < columns; i += GROUP)
    y[i] *= inverse;
}
