// The intrinsics that work on the halves or the bytes of a word, and those for dynamic programming.
#pragma once

#include "Math.h"

/// Applies `operation` to the parts of three words that start at bit `_Shift` or above, and joins
/// the results.
template <class _Part, unsigned _Shift = 0, class _Operation>
__LW_BOTH unsigned __lw_by_parts(unsigned a, unsigned b, unsigned c, _Operation operation) {
  constexpr unsigned bits = 8 * sizeof(_Part);
  const unsigned part = operation(_Part(a >> _Shift), _Part(b >> _Shift), _Part(c >> _Shift));
  if constexpr (_Shift + bits < 32)
    return (part & ~0U >> (32 - bits)) << _Shift |
           __lw_by_parts<_Part, _Shift + bits>(a, b, c, operation);
  return part << _Shift;
}

template <class _Part> __LW_BOTH int __lw_saturate(int x) {
  constexpr int count = 1 << 8 * sizeof(_Part), lowest = _Part(-1) < 0 ? -count / 2 : 0;
  return min(max(x, lowest), lowest + count - 1);
}

// `result` is an expression of the parts `x`, `y` and `z`.
#define __LW_PARTS(Part, a, b, c, result)                                                          \
  __lw_by_parts<Part>(a, b, c, [](Part x, Part y, Part z) { return result; })
#define __LW_SIMD_UNARY(name, Part, result)                                                        \
  __LW_WEAK unsigned __v##name(unsigned a) { return __LW_PARTS(Part, a, 0, 0, result); }
#define __LW_SIMD(name, Part, result)                                                              \
  __LW_WEAK unsigned __v##name(unsigned a, unsigned b) { return __LW_PARTS(Part, a, b, 0, result); }
#define __LW_SIMD_COMPARISON(name, Part, test)                                                     \
  __LW_SIMD(set##name, Part, int(test))                                                            \
  __LW_SIMD(cmp##name, Part, -int(test))

#define __LW_SIMD_WITH_SIGN(sign, count, Part)                                                     \
  __LW_SIMD(absdiff##sign##count, Part, abs(x - y))                                                \
  __LW_SIMD(add##sign##s##count, Part, __lw_saturate<Part>(x + y))                                 \
  __LW_SIMD(sub##sign##s##count, Part, __lw_saturate<Part>(x - y))                                 \
  __LW_SIMD(avg##sign##count, Part, (x + y + (x + y >= 0)) >> 1)                                   \
  __LW_SIMD(max##sign##count, Part, x < y ? y : x)                                                 \
  __LW_SIMD(min##sign##count, Part, x < y ? x : y)                                                 \
  __LW_SIMD_COMPARISON(ge##sign##count, Part, x >= y)                                              \
  __LW_SIMD_COMPARISON(gt##sign##count, Part, x > y)                                               \
  __LW_SIMD_COMPARISON(le##sign##count, Part, x <= y)                                              \
  __LW_SIMD_COMPARISON(lt##sign##count, Part, x < y)                                               \
  __LW_WEAK unsigned __vsad##sign##count(unsigned a, unsigned b) {                                 \
    const unsigned parts = __vabsdiff##sign##count(a, b);                                          \
    const unsigned halves = count == 2 ? parts : (parts & 0xff00ff) + (parts >> 8 & 0xff00ff);     \
    return (halves & 0xffff) + (halves >> 16);                                                     \
  }
#define __LW_SIMD_OF(count, Part)                                                                  \
  __LW_SIMD_WITH_SIGN(s, count, signed Part)                                                       \
  __LW_SIMD_WITH_SIGN(u, count, unsigned Part)                                                     \
  __LW_SIMD_UNARY(abs##count, signed Part, abs(x))                                                 \
  __LW_SIMD_UNARY(absss##count, signed Part, __lw_saturate<signed Part>(abs(x)))                   \
  __LW_SIMD_UNARY(neg##count, signed Part, -x)                                                     \
  __LW_SIMD_UNARY(negss##count, signed Part, __lw_saturate<signed Part>(-x))                       \
  __LW_SIMD(add##count, Part, x + y)                                                               \
  __LW_SIMD(sub##count, Part, x - y)                                                               \
  __LW_SIMD(haddu##count, unsigned Part, (x + y) >> 1)                                             \
  __LW_SIMD_COMPARISON(eq##count, Part, x == y)                                                    \
  __LW_SIMD_COMPARISON(ne##count, Part, x != y)
__LW_SIMD_OF(2, short)
__LW_SIMD_OF(4, char)

// `least` bounds the result from below.
#define __LW_DYNAMIC(pick, suffix, Word, Part, least)                                              \
  __LW_WEAK_BOTH Word __vi##pick##3##suffix(Word a, Word b, Word c) {                              \
    return __LW_PARTS(Part, a, b, c, max(pick(pick(x, y), z), least));                             \
  }                                                                                                \
  __LW_WEAK_BOTH Word __viadd##pick##suffix(Word a, Word b, Word c) {                              \
    return __LW_PARTS(Part, a, b, c, max(pick((Part)(unsigned(x) + y), z), least));                \
  }
#define __LW_DYNAMIC_RELU(pick, suffix, Word, Part)                                                \
  __LW_DYNAMIC(pick, suffix, Word, Part, 0)                                                        \
  __LW_WEAK_BOTH Word __vi##pick##suffix(Word a, Word b) { return __vi##pick##3##suffix(a, b, b); }
#define __LW_DYNAMIC_CHOICE(pick, sign, Word, Half)                                                \
  __LW_WEAK_BOTH Word __vib##pick##sign##32(Word a, Word b, bool *isFirst) {                       \
    *isFirst = pick(a, b) == a;                                                                    \
    return pick(a, b);                                                                             \
  }                                                                                                \
  __LW_WEAK_BOTH unsigned __vib##pick##sign##16x2(unsigned a, unsigned b, bool *high, bool *low) { \
    const unsigned result = __LW_PARTS(Half, a, b, 0, pick(x, y));                                 \
    *high = (result ^ a) >> 16 == 0, *low = (result ^ a) << 16 == 0;                               \
    return result;                                                                                 \
  }
#define __LW_DYNAMIC_ALL(pick)                                                                     \
  __LW_DYNAMIC(pick, _s32, int, int, -__INT_MAX__ - 1)                                             \
  __LW_DYNAMIC(pick, _u32, unsigned, unsigned, 0)                                                  \
  __LW_DYNAMIC(pick, _s16x2, unsigned, short, -32768)                                              \
  __LW_DYNAMIC(pick, _u16x2, unsigned, unsigned short, 0)                                          \
  __LW_DYNAMIC_RELU(pick, _s32_relu, int, int)                                                     \
  __LW_DYNAMIC_RELU(pick, _s16x2_relu, unsigned, short)                                            \
  __LW_DYNAMIC_CHOICE(pick, _s, int, short)                                                        \
  __LW_DYNAMIC_CHOICE(pick, _u, unsigned, unsigned short)
__LW_DYNAMIC_ALL(max)
__LW_DYNAMIC_ALL(min)
