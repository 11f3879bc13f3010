// The arithmetic, comparisons and math of a 16-bit float and its pair. This is part of Float16.h.
//
// All are computed as floats. A float has more than twice the digits, so rounding a sum, product,
// quotient or root a second time gives the correctly rounded result.

// Each defines a function of numbers `a`, `b` and `c`, and one that does the same to pairs.
#define __LW_UNARY_16(where, name, pairName, ...)                                                  \
  where __LW_ONE name(__LW_ONE a) { return __VA_ARGS__; }                                          \
  where __LW_TWO pairName(__LW_TWO a) { return __LW_TWO(name(a.x), name(a.y)); }
#define __LW_BINARY_16(name, suffix, ...)                                                          \
  __LW_WEAK_BOTH __LW_ONE name##suffix(__LW_ONE a, __LW_ONE b) { return __VA_ARGS__; }             \
  __LW_PAIR(name##2##suffix, (__LW_TWO a, __LW_TWO b), name##suffix(a.x, b.x),                     \
            name##suffix(a.y, b.y))
#define __LW_TERNARY_16(name, suffix, ...)                                                         \
  __LW_WEAK_BOTH __LW_ONE name##suffix(__LW_ONE a, __LW_ONE b, __LW_ONE c) { return __VA_ARGS__; } \
  __LW_PAIR(name##2##suffix, (__LW_TWO a, __LW_TWO b, __LW_TWO c), name##suffix(a.x, b.x, c.x),    \
            name##suffix(a.y, b.y, c.y))

__LW_WEAK_BOTH bool __hisnan(__LW_ONE a) {
  return (__lw_bits(a) & 0x7fffU) > __LW_CODEC::format::topExponent;
}
__LW_WEAK_BOTH int __hisinf(__LW_ONE a) {
  return (__lw_bits(a) & 0x7fffU) != __LW_CODEC::format::topExponent ? 0
         : __lw_bits(a) >> 15                                        ? -1
                                                                     : 1;
}
__LW_PAIR(__hisnan2, (__LW_TWO a), __LW_NEAR(__hisnan(a.x)), __LW_NEAR(__hisnan(a.y)))

/// Clamps to the range from 0 to 1. A NaN gives 0.
__LW_WEAK_BOTH __LW_ONE __lw_saturate(__LW_ONE a) {
  return __lw_float(a) > 1 ? __LW_NEAR(1.0f) : __lw_float(a) > 0 ? a : __LW_WITH_BITS(0);
}

#define __LW_ARITHMETIC_16(name, sign)                                                             \
  __LW_BINARY_16(name, , __LW_NEAR(__lw_float(a) sign __lw_float(b)))                              \
  __LW_BINARY_16(name, _rn, name(a, b))                                                            \
  __LW_BINARY_16(name, _sat, __lw_saturate(name(a, b)))
__LW_ARITHMETIC_16(__hadd, +)
__LW_ARITHMETIC_16(__hsub, -)
__LW_ARITHMETIC_16(__hmul, *)
__LW_BINARY_16(__hdiv, , __LW_NEAR(__lw_float(a) / __lw_float(b)))
__LW_PAIR(__h2div, (__LW_TWO a, __LW_TWO b), __hdiv2(a, b))
__LW_UNARY_16(__LW_WEAK_BOTH, __hneg, __hneg2,
              __LW_WITH_BITS(__hisnan(a) ? 0x7fff : __lw_bits(a) ^ 0x8000))
__LW_UNARY_16(__LW_WEAK_BOTH, __habs, __habs2,
              __LW_WITH_BITS(__hisnan(a) ? 0x7fff : __lw_bits(a) & 0x7fff))

/// The greater or the lesser, with -0 below +0. It ignores a NaN unless both are.
__LW_WEAK_BOTH __LW_ONE __lw_extreme(__LW_ONE a, __LW_ONE b, bool greater) {
  if (__hisnan(a) || __hisnan(b))
    return !__hisnan(a) ? a : !__hisnan(b) ? b : __LW_WITH_BITS(0x7fff);
  const short x = __lw_bits(a), y = __lw_bits(b);
  return ((x & y) < 0 ? x < y : x > y) == greater ? a : b;
}
#define __LW_EXTREME_16(name, greater)                                                             \
  __LW_BINARY_16(name, , __lw_extreme(a, b, greater))                                              \
  __LW_BINARY_16(name, _nan, __hisnan(a) || __hisnan(b) ? __LW_WITH_BITS(0x7fff) : name(a, b))
__LW_EXTREME_16(__hmax, true)
__LW_EXTREME_16(__hmin, false)

__LW_TERNARY_16(__hfma, ,
                __LW_NEAR(__LW_CODEC::oddFma(__lw_float(a), __lw_float(b), __lw_float(c))))
__LW_TERNARY_16(__hfma, _sat, __lw_saturate(__hfma(a, b, c)))
__LW_TERNARY_16(__hfma, _relu, __hmax_nan(__hfma(a, b, c), __LW_WITH_BITS(0)))
__LW_PAIR(__hcmadd, (__LW_TWO a, __LW_TWO b, __LW_TWO c),
          __hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)), __hfma(a.y, b.x, __hfma(a.x, b.y, c.y)))

// Of two pairs, `__heq2` gives 0 or 1 for each, `__heq2_mask` 16 bits, and `__hbeq2` whether both.
#define __LW_COMPARISON_16(name, ...)                                                              \
  __LW_WEAK_BOTH bool __h##name(__LW_ONE a, __LW_ONE b) {                                          \
    const float x = __lw_float(a), y = __lw_float(b);                                              \
    return __VA_ARGS__;                                                                            \
  }                                                                                                \
  __LW_PAIR(__h##name##2, (__LW_TWO a, __LW_TWO b), __LW_NEAR(__h##name(a.x, b.x)),                \
            __LW_NEAR(__h##name(a.y, b.y)))                                                        \
  __LW_WEAK_BOTH unsigned __h##name##2_mask(__LW_TWO a, __LW_TWO b) {                              \
    return __h##name(a.x, b.x) * 0xffffU | __h##name(a.y, b.y) * 0xffff0000U;                      \
  }                                                                                                \
  __LW_WEAK_BOTH bool __hb##name##2(__LW_TWO a, __LW_TWO b) {                                      \
    return __h##name(a.x, b.x) && __h##name(a.y, b.y);                                             \
  }
// The form with `u` is also true of a NaN.
#define __LW_COMPARISONS_16(name, ...)                                                             \
  __LW_COMPARISON_16(name, __VA_ARGS__)                                                            \
  __LW_COMPARISON_16(name##u, __builtin_isunordered(x, y) || __VA_ARGS__)
__LW_COMPARISONS_16(eq, x == y)
__LW_COMPARISONS_16(ne, __builtin_islessgreater(x, y))
__LW_COMPARISONS_16(lt, x < y)
__LW_COMPARISONS_16(le, x <= y)
__LW_COMPARISONS_16(gt, x > y)
__LW_COMPARISONS_16(ge, x >= y)

#define __LW_OPERATOR_16(T, sign, assignment, function)                                            \
  __LW_WEAK_BOTH T operator sign(const T &a, const T &b) { return function(a, b); }                \
  __LW_WEAK_BOTH T &operator assignment(T &a, const T &b) { return a = function(a, b); }
#define __LW_STEP_16(T, sign, function, one)                                                       \
  __LW_WEAK_BOTH T &operator sign(T &a) { return a = function(a, one); }                           \
  __LW_WEAK_BOTH T operator sign(T &a, int) {                                                      \
    const T old = a;                                                                               \
    a = function(a, one);                                                                          \
    return old;                                                                                    \
  }
#define __LW_RELATION_16(T, sign, function)                                                        \
  __LW_WEAK_BOTH bool operator sign(const T &a, const T &b) { return function(a, b); }
#define __LW_OPERATORS_16(T, both, two, one)                                                       \
  __LW_OPERATOR_16(T, +, +=, __hadd##two)                                                          \
  __LW_OPERATOR_16(T, -, -=, __hsub##two)                                                          \
  __LW_OPERATOR_16(T, *, *=, __hmul##two)                                                          \
  __LW_OPERATOR_16(T, /, /=, __hdiv##two)                                                          \
  __LW_STEP_16(T, ++, __hadd##two, one)                                                            \
  __LW_STEP_16(T, --, __hsub##two, one)                                                            \
  __LW_WEAK_BOTH T operator+(const T &a) { return a; }                                             \
  __LW_WEAK_BOTH T operator-(const T &a) { return __hneg##two(a); }                                \
  __LW_RELATION_16(T, ==, __h##both##eq##two)                                                      \
  __LW_RELATION_16(T, !=, __h##both##neu##two)                                                     \
  __LW_RELATION_16(T, <, __h##both##lt##two)                                                       \
  __LW_RELATION_16(T, <=, __h##both##le##two)                                                      \
  __LW_RELATION_16(T, >, __h##both##gt##two)                                                       \
  __LW_RELATION_16(T, >=, __h##both##ge##two)
#ifdef __LW_HAS_OPERATORS
__LW_OPERATORS_16(__LW_ONE, , , __LW_NEAR(1.0f))
#endif
#ifdef __LW_HAS_PAIR_OPERATORS
__LW_OPERATORS_16(__LW_TWO, b, 2, __LW_SPLAT(__LW_NEAR(1.0f)))
#endif

#ifdef __CUDA__
#define __LW_MATH_16(name, function)                                                               \
  __LW_UNARY_16(__LW_WEAK, h##name, h2##name, __LW_NEAR(function(__lw_float(a))))
__LW_MATH_16(ceil, ceil)
__LW_MATH_16(cos, cos)
__LW_MATH_16(exp, exp)
__LW_MATH_16(exp10, exp10)
__LW_MATH_16(exp2, exp2)
__LW_MATH_16(floor, floor)
__LW_MATH_16(log, log)
__LW_MATH_16(log10, log10)
__LW_MATH_16(log2, log2)
__LW_MATH_16(rcp, __frcp_rn)
__LW_MATH_16(rint, rint)
__LW_MATH_16(rsqrt, rsqrt)
__LW_MATH_16(sin, sin)
__LW_MATH_16(sqrt, sqrt)
__LW_MATH_16(tanh, tanh)
__LW_MATH_16(tanh_approx, tanh)
__LW_MATH_16(trunc, trunc)

__LW_SHUFFLES_OF(__LW_ONE)
__LW_SHUFFLES_OF(__LW_TWO)
#endif
