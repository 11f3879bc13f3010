// Arrays, which hold the texels of textures and surfaces.
#pragma once

#include "Copies.h"

#define cudaArrayDefault 0
#define cudaArrayLayered 1
#define cudaArraySurfaceLoadStore 2
#define cudaArrayCubemap 4
#define cudaArrayTextureGather 8

typedef struct cudaMipmappedArray *cudaMipmappedArray_t;
typedef const struct cudaMipmappedArray *cudaMipmappedArray_const_t;

enum cudaChannelFormatKind {
  cudaChannelFormatKindSigned,
  cudaChannelFormatKindUnsigned,
  cudaChannelFormatKindFloat,
  cudaChannelFormatKindNone
};
struct cudaChannelFormatDesc {
  int x, y, z, w;
  enum cudaChannelFormatKind f;
};

__LW_BEGIN_C
struct cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                   enum cudaChannelFormatKind kind);
cudaError_t cudaMallocArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                            size_t width, size_t height __LW_DEFAULT(0),
                            unsigned flags __LW_DEFAULT(0));
cudaError_t cudaMalloc3DArray(cudaArray_t *array, const struct cudaChannelFormatDesc *format,
                              struct cudaExtent extent, unsigned flags __LW_DEFAULT(0));
cudaError_t cudaFreeArray(cudaArray_t array);
cudaError_t cudaArrayGetInfo(struct cudaChannelFormatDesc *format, struct cudaExtent *extent,
                             unsigned *flags, cudaArray_t array);
cudaError_t cudaGetChannelDesc(struct cudaChannelFormatDesc *format, cudaArray_const_t array);
cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t *mipmap,
                                     const struct cudaChannelFormatDesc *format,
                                     struct cudaExtent extent, unsigned levels,
                                     unsigned flags __LW_DEFAULT(0));
cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t *array, cudaMipmappedArray_const_t mipmap,
                                       unsigned level);
cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap);

// Here `x` and `width` count bytes.
cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch,
                                size_t width, size_t height, enum cudaMemcpyKind kind);
cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                     size_t pitch, size_t width, size_t height,
                                     enum cudaMemcpyKind kind, cudaStream_t stream __LW_DEFAULT(0));
cudaError_t cudaMemcpy2DFromArray(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, enum cudaMemcpyKind kind);
cudaError_t cudaMemcpy2DFromArrayAsync(void *to, size_t pitch, cudaArray_const_t from, size_t x,
                                       size_t y, size_t width, size_t height,
                                       enum cudaMemcpyKind kind,
                                       cudaStream_t stream __LW_DEFAULT(0));
cudaError_t
cudaMemcpy2DArrayToArray(cudaArray_t to, size_t toX, size_t toY, cudaArray_const_t from,
                         size_t fromX, size_t fromY, size_t width, size_t height,
                         enum cudaMemcpyKind kind __LW_DEFAULT(cudaMemcpyDeviceToDevice));
cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void *from, size_t bytes,
                              enum cudaMemcpyKind kind);
cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void *from,
                                   size_t bytes, enum cudaMemcpyKind kind,
                                   cudaStream_t stream __LW_DEFAULT(0));
cudaError_t cudaMemcpyFromArray(void *to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                enum cudaMemcpyKind kind);
cudaError_t cudaMemcpyFromArrayAsync(void *to, cudaArray_const_t from, size_t x, size_t y,
                                     size_t bytes, enum cudaMemcpyKind kind,
                                     cudaStream_t stream __LW_DEFAULT(0));
__LW_END_C

#ifdef __cplusplus
extern "C++" {
// The type of a texel's channels, and their number.
template <class T, class = void> struct __lwChannels {
  typedef T Type;
  static constexpr int count = 1;
};
template <class T> struct __lwChannels<T, decltype(void(T::x))> {
  typedef decltype(T::x) Type;
  static constexpr int count = sizeof(T) / sizeof(Type);
};

inline cudaChannelFormatDesc __lwFormat(int count, int bits, cudaChannelFormatKind kind) {
  return cudaCreateChannelDesc(bits, count > 1 ? bits : 0, count > 2 ? bits : 0,
                               count > 3 ? bits : 0, kind);
}
template <class T> cudaChannelFormatDesc __lwFormatOf(int, const T *) {
  return __lwFormat(0, 0, cudaChannelFormatKindNone);
}
#define __LW_FORMAT(T, kind)                                                                       \
  inline cudaChannelFormatDesc __lwFormatOf(int count, const T *) {                                \
    return __lwFormat(count, 8 * sizeof(T), kind);                                                 \
  }
__LW_FORMAT(char, char(-1) < 0 ? cudaChannelFormatKindSigned : cudaChannelFormatKindUnsigned)
__LW_FORMAT(signed char, cudaChannelFormatKindSigned)
__LW_FORMAT(short, cudaChannelFormatKindSigned)
__LW_FORMAT(int, cudaChannelFormatKindSigned)
__LW_FORMAT(unsigned char, cudaChannelFormatKindUnsigned)
__LW_FORMAT(unsigned short, cudaChannelFormatKindUnsigned)
__LW_FORMAT(unsigned, cudaChannelFormatKindUnsigned)
__LW_FORMAT(float, cudaChannelFormatKindFloat)
#undef __LW_FORMAT

template <class T> cudaChannelFormatDesc cudaCreateChannelDesc() {
  return __lwFormatOf(__lwChannels<T>::count, (const typename __lwChannels<T>::Type *)nullptr);
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf() {
  return __lwFormat(1, 16, cudaChannelFormatKindFloat);
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf1() { return cudaCreateChannelDescHalf(); }
inline cudaChannelFormatDesc cudaCreateChannelDescHalf2() {
  return __lwFormat(2, 16, cudaChannelFormatKindFloat);
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf4() {
  return __lwFormat(4, 16, cudaChannelFormatKindFloat);
}
}
#endif
