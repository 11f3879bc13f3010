// Each shape and type of wmma gives the product that plain loops do. The numbers are small integers,
// so every sum is exact.
// RUN: lanewise-nvcc %s -o %t && %t | diff - <(echo 'compared 1728')
#include "Inputs/Expect.h"

#include <mma.h>

using namespace nvcuda::wmma;
using namespace nvcuda::wmma::experimental::precision;

/// All matrices have this many elements from one row or column to the next.
constexpr int stride = 128;

/// Computes A B + 2 C + 1.
template <int m, int n, int k, class In, class Out, class OrderOfA, class OrderOfB>
__global__ void multiply(const void *a, const void *b, Out *c, layout_t order) {
  fragment<matrix_a, m, n, k, In, OrderOfA> left;
  fragment<matrix_b, m, n, k, In, OrderOfB> right;
  fragment<accumulator, m, n, k, Out> sum, ones;
  load_matrix_sync(left, a, stride);
  load_matrix_sync(right, b, stride);
  load_matrix_sync(sum, c, stride, order);
  fill_fragment(ones, 1.0f);
  for (int index = 0; index < sum.num_elements; ++index)
    sum.x[index] += sum.x[index] + ones.x[index];
  if constexpr (std::is_same_v<In, b1>)
    bmma_sync(sum, left, right, sum, experimental::bmmaBitOpAND);
  else
    mma_sync(sum, left, right, sum);
  store_matrix_sync(c, sum, stride, order);
}

std::mt19937 engine;

/// A number takes `bits` bits of a `Stored`, or all of it.
template <class Stored, int bits = 0> struct Matrix {
  bool byRows;
  Stored *data = managed<Stored>(32 * stride);
  std::vector<int> numbers;

  Matrix(bool byRows, int least, int count) : byRows(byRows) {
    std::fill_n(data, 32 * stride, Stored(0));
    for (int index = 0; index < 32 * stride; ++index) {
      numbers.push_back(least + int(engine() % count));
      if constexpr (bits == 0)
        data[index] = numbers.back();
      else
        data[index * bits / 32] |= (numbers.back() & ((1U << bits) - 1)) << index * bits % 32;
    }
  }
  int place(int row, int column) const {
    return byRows ? row * stride + column : column * stride + row;
  }
  int at(int row, int column) const { return numbers[place(row, column)]; }
};

template <int m, int n, int k, class In, class Out, class OrderOfA = row_major,
          class OrderOfB = col_major, class Stored = In, int bits = 0>
int compare(layout_t order, int least = -8, int count = 16) {
  const Matrix<Stored, bits> a(std::is_same_v<OrderOfA, row_major>, least, count);
  const Matrix<Stored, bits> b(std::is_same_v<OrderOfB, row_major>, least, count);
  const Matrix<Out> c(order == mem_row_major, -8, 16);
  multiply<m, n, k, In, Out, OrderOfA, OrderOfB><<<1, 32>>>(a.data, b.data, c.data, order);
  finish();
  for (int row = 0; row < m; ++row)
    for (int column = 0; column < n; ++column) {
      int sum = 2 * c.at(row, column) + 1;
      for (int step = 0; step < k; ++step)
        sum += a.at(row, step) * b.at(step, column);
      if (int(c.data[c.place(row, column)]) != sum)
        return printf("%s is wrong at %d, %d\n", __PRETTY_FUNCTION__, row, column);
    }
  return m * n;
}

int main() {
  printf(
      "compared %d\n",
      compare<16, 16, 16, half, float>(mem_row_major) +
          compare<16, 16, 16, half, half, col_major, row_major>(mem_col_major) +
          compare<32, 8, 16, __nv_bfloat16, float, row_major, row_major>(mem_row_major) +
          compare<8, 32, 16, signed char, int, col_major, col_major>(mem_col_major) +
          compare<16, 16, 16, unsigned char, int>(mem_row_major, 0, 256) +
          compare<16, 16, 8, precision::tf32, float, row_major, col_major, float>(mem_row_major) +
          compare<8, 8, 4, double, double>(mem_row_major) +
          compare<8, 8, 32, s4, int, row_major, col_major, unsigned, 4>(mem_row_major) +
          compare<8, 8, 128, b1, int, row_major, col_major, unsigned, 1>(mem_row_major, 0, 2));
}
