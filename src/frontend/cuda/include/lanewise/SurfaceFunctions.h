// The device functions that read and write a surface object. They move bytes, whatever the format
// is, and `x` counts bytes.
#pragma once

#include "Sampling.h"

// Null if the place is outside, and the mode says to ignore that.
template <class T>
__LW_DEVICE T *__lwOnSurface(cudaSurfaceObject_t texture, int x, int y, int z,
                             cudaSurfaceBoundaryMode mode) {
  const int texelBytes = __LW_TEXTURE(channels) * __LW_TEXTURE(channelBytes);
  const int width = __LW_TEXTURE(levels[0].sides[0]) * texelBytes / int(sizeof(T)),
            column = x < 0 ? -1 : x / int(sizeof(T));
  const int at[] = {__lwClampIndex(column, width),
                    __lwClampIndex(y, __LW_TEXTURE(levels[0].sides[1])),
                    __lwClampIndex(z, __LW_TEXTURE(levels[0].sides[2]))};
  if (mode != cudaBoundaryModeClamp && (at[0] != column || at[1] != y || at[2] != z)) {
    if (mode == cudaBoundaryModeTrap)
      __builtin_trap();
    return nullptr;
  }
  const long long row =
      at[1] * __LW_TEXTURE(levels[0].strides[1]) + at[2] * __LW_TEXTURE(levels[0].strides[2]);
  return (T *)__LW_GLOBAL(T, __LW_TEXTURE(levels[0].texels) + row * texelBytes) + at[0];
}

#define __LW_SPREAD(...) __VA_ARGS__
#define __LW_SURFACE(shape, parameters, ...)                                                       \
  template <class T>                                                                               \
  __LW_DEVICE T surf##shape##read(cudaSurfaceObject_t surface, __LW_SPREAD parameters,             \
                                  cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {           \
    const T *place = __lwOnSurface<T>(surface, __VA_ARGS__, mode);                                 \
    return place ? *place : T();                                                                   \
  }                                                                                                \
  template <class T>                                                                               \
  __LW_DEVICE void surf##shape##read(T *value, cudaSurfaceObject_t surface,                        \
                                     __LW_SPREAD parameters,                                       \
                                     cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {        \
    const T *place = __lwOnSurface<T>(surface, __VA_ARGS__, mode);                                 \
    *value = place ? *place : T();                                                                 \
  }                                                                                                \
  template <class T>                                                                               \
  __LW_DEVICE void surf##shape##write(T value, cudaSurfaceObject_t surface,                        \
                                      __LW_SPREAD parameters,                                      \
                                      cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) {       \
    if (T *place = __lwOnSurface<T>(surface, __VA_ARGS__, mode))                                   \
      *place = value;                                                                              \
  }

__LW_SURFACE(1D, (int x), x, 0, 0)
__LW_SURFACE(2D, (int x, int y), x, y, 0)
__LW_SURFACE(3D, (int x, int y, int z), x, y, z)
__LW_SURFACE(1DLayered, (int x, int layer), x, 0, layer)
__LW_SURFACE(2DLayered, (int x, int y, int layer), x, y, layer)
__LW_SURFACE(Cubemap, (int x, int y, int face), x, y, face)
__LW_SURFACE(CubemapLayered, (int x, int y, int layerFace), x, y, layerFace)

#undef __LW_SURFACE
#undef __LW_SPREAD
