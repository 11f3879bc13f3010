// A thread's asynchronous copies to shared memory. Each is done at once, so nothing is left to wait
// for.
#pragma once

#ifdef __CUDA__
/// `bytes` is 4, 8 or 16, and the alignment of both addresses. The last `zeros` are not read.
__LW_WEAK void __pipeline_memcpy_async(void *to, const void *from, size_t bytes, size_t zeros = 0) {
  typedef unsigned __attribute__((may_alias)) _Word;
  if (zeros == 0)
    for (size_t index = 0; index < bytes / sizeof(_Word); ++index)
      ((_Word *)to)[index] = ((const _Word *)from)[index];
  else
    for (size_t index = 0; index < bytes; ++index)
      ((char *)to)[index] = index + zeros < bytes ? ((const char *)from)[index] : 0;
}
__LW_WEAK void __pipeline_commit() {}
__LW_WEAK void __pipeline_wait_prior(size_t) {}
#endif
