// A warp's products of small matrices: D = A B + C, where A is M by K and B is K by N.
//
// The layout of a fragment is unspecified, and ours suits a warp that is one vector. The lanes form
// 32 / N groups of N, and each group has a band of consecutive rows:
//
//     C, D   a lane has its band of column `lane % N`
//     B      a lane has all of that column, so the groups have copies
//     A      the lanes of a group share its band, each with a run of elements from one row
//
// Each step of the product is then one broadcast within the groups, and one multiply-add.
#pragma once

#include "cuda_bf16.h"

#ifdef __CUDA__
namespace nvcuda {
namespace wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
struct tf32;
}
namespace experimental {
namespace precision {
struct u4;
struct s4;
struct b1;
} // namespace precision
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
} // namespace experimental

/// Rounds to 10 bits of fraction, with ties away from zero.
__LW_WEAK float __float_to_tf32(float x) {
  return isnan(x) ? x : __uint_as_float((__float_as_uint(x) + 0x1000) & ~0x1fffU);
}

/// How numbers of a type are stored, how many in each element, and what they are multiplied as.
template <class _Tp> struct __lw_number;
#define __LW_NUMBER(T, Stored, count, Wide, ...)                                                   \
  template <> struct __lw_number<T> {                                                              \
    typedef Stored stored;                                                                         \
    typedef Wide wide;                                                                             \
    static constexpr int packed = count;                                                           \
    static __device__ Wide widen(Stored x) { return __VA_ARGS__; }                                 \
  };
__LW_NUMBER(__half, __half, 1, float, __half2float(x))
__LW_NUMBER(__nv_bfloat16, __nv_bfloat16, 1, float, __bfloat162float(x))
__LW_NUMBER(precision::tf32, float, 1, float, __uint_as_float(__float_as_uint(x) & ~0x1fffU))
__LW_NUMBER(float, float, 1, float, x)
__LW_NUMBER(double, double, 1, double, x)
__LW_NUMBER(signed char, signed char, 1, int, x)
__LW_NUMBER(unsigned char, unsigned char, 1, int, x)
__LW_NUMBER(int, int, 1, int, x)
__LW_NUMBER(experimental::precision::s4, int, 8, int, x)
__LW_NUMBER(experimental::precision::u4, unsigned, 8, int, x)
__LW_NUMBER(experimental::precision::b1, unsigned, 32, int, x)

/// Which row and column of a matrix this lane has at an index. `_Depth` is K, in stored elements.
template <class _Use, int _Rows, int _Columns, int _Depth> struct __lw_layout {
  static_assert(_Rows * _Columns == 256 || (_Rows == 8 && _Columns == 8),
                "a fragment has the shape 16x16, 32x8, 8x32 or 8x8");
  static constexpr bool isA = __is_same(_Use, matrix_a), isB = __is_same(_Use, matrix_b);
  static constexpr int band = _Rows * _Columns / warpSize;
  static constexpr int count = isB ? _Depth : isA ? band * _Depth / _Columns : band;

  static __device__ unsigned lane() { return __nvvm_read_ptx_sreg_laneid(); }
  static __device__ unsigned row(unsigned index) {
    return isB ? index : isA ? lane() * count / _Depth : lane() / _Columns * band + index;
  }
  static __device__ unsigned column(unsigned index) {
    return isA ? lane() * count % _Depth + index : lane() % _Columns;
  }
  /// Whether a lane's elements are next to each other in memory.
  static __device__ bool isRun(layout_t order) { return isA == (order == mem_row_major); }
  static __device__ size_t offset(unsigned index, size_t stride, layout_t order) {
    return order == mem_row_major ? row(index) * stride + column(index)
                                  : column(index) * stride + row(index);
  }
};

template <class _Use, int _Rows, int _Columns, int _Depth, class _Tp, class _Order = void>
struct fragment {
  typedef __lw_number<_Tp> __number;
  typedef __lw_layout<_Use, _Rows, _Columns, _Depth / __number::packed> __layout;
  typedef typename __number::stored storage_element_type;
  typedef storage_element_type element_type;
  enum : int {
    num_storage_elements = __layout::count,
    num_elements = num_storage_elements * __number::packed
  };

  storage_element_type x[num_storage_elements];
};

#define __LW_SHAPE int _Rows, int _Columns, int _Depth
#define __LW_FRAGMENT(Use, ...) fragment<Use, _Rows, _Columns, _Depth, __VA_ARGS__>

template <class _Use, __LW_SHAPE, class _Tp, class _Order>
__LW_DEVICE void fill_fragment(__LW_FRAGMENT(_Use, _Tp, _Order) & matrix,
                               typename __lw_number<_Tp>::stored value) {
  if constexpr (__lw_number<_Tp>::packed > 1) {
    constexpr unsigned mask = (1U << 32 / __lw_number<_Tp>::packed) - 1;
    value = (value & mask) * (~0U / mask);
  }
#pragma unroll
  for (int index = 0; index < matrix.num_storage_elements; ++index)
    matrix.x[index] = value;
}

template <class _Fragment>
__LW_DEVICE void __lw_load(_Fragment &matrix, const void *address, unsigned stride,
                           layout_t order) {
  typedef typename _Fragment::__layout _Layout;
  const auto *elements = (const typename _Fragment::storage_element_type *)address;
  stride /= _Fragment::__number::packed;
  __syncwarp();
  if (sizeof *elements < 4 && _Layout::isRun(order)) {
    // A vector gathers whole words much faster than it does their parts.
    typedef unsigned __attribute__((may_alias)) _Word;
    unsigned words[sizeof matrix / 4];
#pragma unroll
    for (unsigned index = 0; index < sizeof matrix / 4; ++index)
      words[index] = ((const _Word *)(elements + _Layout::offset(0, stride, order)))[index];
    matrix = __builtin_bit_cast(_Fragment, words);
  } else {
#pragma unroll
    for (int index = 0; index < matrix.num_storage_elements; ++index)
      matrix.x[index] = elements[_Layout::offset(index, stride, order)];
  }
  __syncwarp();
}

template <class _Use, __LW_SHAPE, class _Tp, class _Order>
__LW_DEVICE void load_matrix_sync(__LW_FRAGMENT(_Use, _Tp, _Order) & matrix, const void *address,
                                  unsigned stride) {
  static_assert(!__is_void(_Order), "loading an accumulator takes a layout_t");
  __lw_load(matrix, address, stride, __is_same(_Order, row_major) ? mem_row_major : mem_col_major);
}

template <__LW_SHAPE, class _Tp>
__LW_DEVICE void load_matrix_sync(__LW_FRAGMENT(accumulator, _Tp) & matrix,
                                  const __lw_same<_Tp> *address, unsigned stride, layout_t order) {
  __lw_load(matrix, address, stride, order);
}

template <__LW_SHAPE, class _Tp>
__LW_DEVICE void store_matrix_sync(__lw_same<_Tp> *address,
                                   const __LW_FRAGMENT(accumulator, _Tp) & matrix, unsigned stride,
                                   layout_t order) {
  __syncwarp();
#pragma unroll
  for (int index = 0; index < matrix.num_elements; ++index)
    address[__LW_FRAGMENT(accumulator, _Tp)::__layout::offset(index, stride, order)] =
        matrix.x[index];
  __syncwarp();
}

/// Adds column `_Index` of A times that row of B to the band `sums`. This and `__lw_multiply`
/// recurse, because a loop around a shuffle is not unrolled.
template <int _Index, int _Row = 0, int _Band, int _Run, int _Depth, class _Wide, class _Step>
__LW_DEVICE void __lw_add_products(_Wide (&sums)[_Band], const _Wide (&a)[_Run],
                                   const _Wide (&b)[_Depth], _Step step) {
  constexpr int place = _Row * _Depth + _Index, group = _Band * _Depth / _Run;
  sums[_Row] = step(__shfl_sync(~0U, a[place % _Run], place / _Run, group), b[_Index], sums[_Row]);
  if constexpr (_Row + 1 < _Band)
    __lw_add_products<_Index, _Row + 1>(sums, a, b, step);
}

template <int _Index = 0, class _Sums, class _Left, class _Wide, int _Depth, class _Step>
__LW_DEVICE void __lw_multiply(_Sums &sums, const _Left &a, const _Wide (&b)[_Depth], _Step step) {
  __lw_add_products<_Index>(sums, a, b, step);
  if constexpr (_Index + 1 < _Depth)
    __lw_multiply<_Index + 1>(sums, a, b, step);
}

template <class _Fragment> struct __lw_widened {
  typename _Fragment::__number::wide x[_Fragment::num_storage_elements];

  __device__ explicit __lw_widened(const _Fragment &matrix) {
#pragma unroll
    for (int index = 0; index < matrix.num_storage_elements; ++index)
      x[index] = _Fragment::__number::widen(matrix.x[index]);
  }
};

/// `x * y + sum`. For packed numbers the product is a dot product.
template <class _Tp> struct __lw_step {
  template <class _Real> __device__ _Real operator()(_Real x, _Real y, _Real sum) const {
    return x * y + sum;
  }
  __device__ int operator()(int x, int y, int sum) const {
    constexpr int bits = 32 / __lw_number<_Tp>::packed;
    typedef typename __lw_number<_Tp>::stored _Word;
    if constexpr (bits == 32)
      return x * y + sum;
    else
#pragma unroll
      for (int shift = 0; shift < 32; shift += bits)
        sum += (_Word(unsigned(x) << shift) >> (32 - bits)) *
               (_Word(unsigned(y) << shift) >> (32 - bits));
    return sum;
  }
};

// Each adds a sum of products to an element of C. Saturating, it keeps the result finite.
__LW_WEAK void __lw_finish(int &d, int c, int sum, bool saturates) {
  d = saturates ? __builtin_elementwise_add_sat(c, sum) : unsigned(c) + sum;
}
template <class _Real> __LW_DEVICE _Real __lw_finite(_Real x, _Real largest, bool saturates) {
  return !saturates ? x : isnan(x) ? 0 : fmin(fmax(x, -largest), largest);
}
__LW_WEAK void __lw_finish(__half &d, float, float sum, bool saturates) {
  d = __float2half(__lw_finite(sum, 65504.0f, saturates));
}
__LW_WEAK void __lw_finish(float &d, float, float sum, bool saturates) {
  d = __lw_finite(sum, __FLT_MAX__, saturates);
}
__LW_WEAK void __lw_finish(double &d, double, double sum, bool saturates) {
  d = __lw_finite(sum, __DBL_MAX__, saturates);
}

template <class _Out, class _Left, class _Right, class _In, class _Step>
__LW_DEVICE void __lw_mma(_Out &d, const _Left &a, const _Right &b, const _In &c, bool saturates,
                          _Step step) {
  // Integers start from 0, so that only the last addition can overflow. Reals start from C.
  const __lw_widened<_In> start(c);
  __lw_widened<_In> sums = start;
  if constexpr (__is_same(typename _In::element_type, int))
    __builtin_memset(sums.x, 0, sizeof sums.x);
  __lw_multiply(sums.x, __lw_widened<_Left>(a).x, __lw_widened<_Right>(b).x, step);
#pragma unroll
  for (int index = 0; index < d.num_elements; ++index)
    __lw_finish(d.x[index], start.x[index], sums.x[index], saturates);
}

template <__LW_SHAPE, class _Out, class _Tp, class _OrderOfA, class _OrderOfB, class _In>
__LW_DEVICE void mma_sync(__LW_FRAGMENT(accumulator, _Out) & d,
                          const __LW_FRAGMENT(matrix_a, _Tp, _OrderOfA) & a,
                          const __LW_FRAGMENT(matrix_b, _Tp, _OrderOfB) & b,
                          const __LW_FRAGMENT(accumulator, _In) & c, bool saturates = false) {
  __lw_mma(d, a, b, c, saturates, __lw_step<_Tp>());
}

template <__LW_SHAPE>
__LW_DEVICE void
bmma_sync(__LW_FRAGMENT(accumulator, int) & d,
          const __LW_FRAGMENT(matrix_a, experimental::precision::b1, row_major) & a,
          const __LW_FRAGMENT(matrix_b, experimental::precision::b1, col_major) & b,
          const __LW_FRAGMENT(accumulator, int) & c,
          experimental::bmmaBitOp operation = experimental::bmmaBitOpXOR,
          experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC) {
  __lw_mma(d, a, b, c, false, [=](int x, int y, int sum) {
    return sum + __popc(operation == experimental::bmmaBitOpXOR ? x ^ y : x & y);
  });
}

} // namespace wmma
} // namespace nvcuda
#endif
