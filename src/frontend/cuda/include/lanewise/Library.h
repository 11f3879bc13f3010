// What the headers of the device library share. A host compiler may read this too.
//
// A program's macros are already defined when these headers are read, and `N`, `T` or `Real` are
// common ones. So our macros and template parameters have reserved names.
#pragma once

#include "Qualifiers.h"

// A weak function gives way to the program's own definition, because overload resolution prefers a
// function to a template. Programs define what their toolkit or processor lacks, such as
// `atomicAdd` for doubles, and we offer everything whatever the architecture.
#define __LW_WEAK template <int = 0> __LW_DEVICE
#define __LW_WEAK_HOST template <int = 0> static __host__ __inline__
#define __LW_WEAK_BOTH template <int = 0> __LW_BOTH

enum cudaRoundMode { cudaRoundNearest, cudaRoundZero, cudaRoundPosInf, cudaRoundMinInf };

/// Gives `F` the suffix and the mode of each directed rounding, and then the other arguments.
#define __LW_DIRECTED_ROUNDINGS(F, ...)                                                            \
  F(_rz, cudaRoundZero, __VA_ARGS__)                                                               \
  F(_ru, cudaRoundPosInf, __VA_ARGS__)                                                             \
  F(_rd, cudaRoundMinInf, __VA_ARGS__)
#define __LW_ROUNDINGS(F, ...)                                                                     \
  F(_rn, cudaRoundNearest, __VA_ARGS__) __LW_DIRECTED_ROUNDINGS(F, __VA_ARGS__)

/// Starts a body whose operations must each be rounded as written, whatever the flags.
#ifdef __CUDA__
#define __LW_EXACT _Pragma("clang fp contract(off) reassociate(off) reciprocal(off)")
#else
#define __LW_EXACT
#endif

/// A parameter of type `__lw_same<_Tp>` takes no part in deducing `_Tp`.
template <class _Tp> struct __lw_identity {
  typedef _Tp type;
};
template <class _Tp> using __lw_same = typename __lw_identity<_Tp>::type;
#ifdef __CUDA__
// After libcu++, which has a class named `__decay`, clang no longer knows its builtin.
template <class _Tp> using __lw_decay = __lw_same<__decay(_Tp)>;
#endif

template <class _To, class _From> __LW_BOTH _To __lw_bits_as(_From from) {
  return __builtin_bit_cast(_To, from);
}

/// The exact error of `sum`, the rounded `x + y`, unless that overflows: Knuth's TwoSum.
template <class _Real> __LW_BOTH _Real __lw_sum_error(_Real x, _Real y, _Real sum) {
  __LW_EXACT
  const _Real part = sum - x;
  return (x - (sum - part)) + (y - part);
}
