// Copies that a group shares. Each thread does its part at once, so waiting is only a barrier.
#pragma once

#ifdef __CUDA__
#include "../cooperative_groups.h"
#include "../cuda_pipeline.h"

namespace cooperative_groups {
inline namespace __v1 {

template <class _Word, class _Group>
__LW_DEVICE void __lw_copy(const _Group &group, void *to, const void *from, size_t bytes) {
  typedef _Word __attribute__((may_alias)) _Bits;
  for (size_t index = group.thread_rank(); index < bytes / sizeof(_Word); index += group.size())
    ((_Bits *)to)[index] = ((const _Bits *)from)[index];
}

/// `_Size` is an integer or a `cuda::aligned_size_t`.
template <class _Group, class _Tp, class _Size>
__LW_DEVICE void memcpy_async(const _Group &group, _Tp *to, const _Tp *from, const _Size &bytes) {
  if constexpr (!__is_void(_Tp))
    if (size_t(bytes) % alignof(_Tp) == 0)
      return __lw_copy<typename __lw_word<alignof(_Tp)>::type>(group, to, from, bytes);
  __lw_copy<char>(group, to, from, bytes);
}

/// These sizes count elements, and the smaller one holds.
template <class _Group, class _Tp, class _ToSize, class _FromSize>
__LW_DEVICE void memcpy_async(const _Group &group, _Tp *to, const _ToSize &toCount, const _Tp *from,
                              const _FromSize &fromCount) {
  memcpy_async(group, to, from, min(size_t(toCount), size_t(fromCount)) * sizeof(_Tp));
}

template <class _Group> __LW_DEVICE void wait(const _Group &group) { group.sync(); }
template <unsigned _Stages, class _Group> __LW_DEVICE void wait_prior(const _Group &group) {
  group.sync();
}

} // namespace __v1
} // namespace cooperative_groups
#endif
