// Loads and stores with a hint about caches, and the address space of a pointer.
#pragma once

#include "Library.h"

#include <stddef.h>

/// The widest integer, of up to `_Bytes` bytes.
template <size_t _Bytes> struct __lw_word : __lw_identity<unsigned long long> {};
template <> struct __lw_word<4> : __lw_identity<unsigned> {};
template <> struct __lw_word<2> : __lw_identity<unsigned short> {};
template <> struct __lw_word<1> : __lw_identity<unsigned char> {};

/// Copies a `_Tp` word by word, because a volatile struct cannot be assigned. The loads are
/// volatile, or else the stores.
template <class _Tp, bool _Loads, size_t _Index = 0>
__LW_DEVICE void __lw_volatile_copy(void *to, const void *from) {
  typedef typename __lw_word<alignof(_Tp)>::type __attribute__((may_alias)) _Word;
  if constexpr (_Loads)
    ((_Word *)to)[_Index] = ((const volatile _Word *)from)[_Index];
  else
    ((volatile _Word *)to)[_Index] = ((const _Word *)from)[_Index];
  if constexpr ((_Index + 1) * sizeof(_Word) < sizeof(_Tp))
    __lw_volatile_copy<_Tp, _Loads, _Index + 1>(to, from);
}

#define __LW_LOAD(name)                                                                            \
  template <class _Tp> __LW_DEVICE _Tp name(const _Tp *address) { return *address; }
#define __LW_STORE(name)                                                                           \
  template <class _Tp> __LW_DEVICE void name(_Tp *address, __lw_same<_Tp> value) {                 \
    *address = value;                                                                              \
  }
__LW_LOAD(__ldg)
__LW_LOAD(__ldca)
__LW_LOAD(__ldcs)
__LW_LOAD(__ldlu)
__LW_STORE(__stwb)
__LW_STORE(__stcs)

// These bypass a GPU's incoherent first-level cache, so programs signal and poll with them.
#define __LW_COHERENT(load, store)                                                                 \
  template <class _Tp> __LW_DEVICE _Tp load(const _Tp *address) {                                  \
    _Tp value;                                                                                     \
    __lw_volatile_copy<_Tp, true>(&value, address);                                                \
    return value;                                                                                  \
  }                                                                                                \
  template <class _Tp> __LW_DEVICE void store(_Tp *address, __lw_same<_Tp> value) {                \
    __lw_volatile_copy<_Tp, false>(address, &value);                                               \
  }
__LW_COHERENT(__ldcg, __stcg)
__LW_COHERENT(__ldcv, __stwt)

// The importer answers OpenCL's `to_global` and its like, which give null for another space.
#define __LW_SPACE(name, query, number)                                                            \
  extern "C" __device__ __attribute__((address_space(number))) void *query(const void *);          \
  __LW_WEAK unsigned name(const void *pointer) { return query(pointer) != nullptr; }
__LW_SPACE(__isGlobal, __to_global, 1)
__LW_SPACE(__isShared, __to_local, 3)
__LW_SPACE(__isLocal, __to_private, 5)
__LW_WEAK unsigned __isConstant(const void *pointer) {
  return pointer && !__isGlobal(pointer) && !__isShared(pointer) && !__isLocal(pointer);
}

// An address in shared memory fits 32 bits, as inline PTX expects. Any other is the generic one.
extern "C" __device__ unsigned __lanewise_shared_offset(const void *);
extern "C" __device__ void *__lanewise_shared_pointer(unsigned);
__LW_WEAK size_t __cvta_generic_to_shared(const void *pointer) {
  return __lanewise_shared_offset(pointer);
}
__LW_WEAK void *__cvta_shared_to_generic(size_t address) {
  return __lanewise_shared_pointer(address);
}
#define __LW_GENERIC_ADDRESS(space)                                                                \
  __LW_WEAK size_t __cvta_generic_to_##space(const void *pointer) { return size_t(pointer); }      \
  __LW_WEAK void *__cvta_##space##_to_generic(size_t address) { return (void *)address; }
__LW_GENERIC_ADDRESS(global)
__LW_GENERIC_ADDRESS(constant)
__LW_GENERIC_ADDRESS(local)

// Behind libcu++'s `annotated_ptr`. The property is a hint to the cache.
__LW_DEVICE void *__nv_associate_access_property(const void *pointer, unsigned long long) {
  return const_cast<void *>(pointer);
}
