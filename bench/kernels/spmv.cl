// A sparse matrix in compressed rows times a vector, with one work-item for each row.
kernel void spmv(global const int *row_starts, global const int *columns,
                 global const float *values, global const float *x, global float *y, int rows) {
  int row = get_global_id(0);
  if (row < rows) {
    float sum = 0.0f;
    for (int j = row_starts[row]; j < row_starts[row + 1]; j++)
      sum += values[j] * x[columns[j]];
    y[row] = sum;
  }
}
