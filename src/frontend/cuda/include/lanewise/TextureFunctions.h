// The device functions that read a texture object.
#pragma once

#include "Sampling.h"

#define __LW_SPREAD(...) __VA_ARGS__
// Each function either returns the texel, or stores it through a first parameter.
#define __LW_FETCH(name, parameters, operands, ...)                                                \
  template <class T> __LW_DEVICE T name(cudaTextureObject_t texture, __LW_SPREAD parameters) {     \
    return __VA_ARGS__;                                                                            \
  }                                                                                                \
  template <class T>                                                                               \
  __LW_DEVICE void name(T *texel, cudaTextureObject_t texture, __LW_SPREAD parameters) {           \
    *texel = name<T>(texture, __LW_SPREAD operands);                                               \
  }
#define __LW_FETCHES(name, parameters, operands, ...)                                              \
  __LW_FETCH(name, parameters, operands, __VA_ARGS__.atBaseLevel<T>())                             \
  __LW_FETCH(name##Lod, (__LW_SPREAD parameters, float level), (__LW_SPREAD operands, level),      \
             __VA_ARGS__.atLevel<T>(level))

__LW_FETCHES(tex1D, (float x), (x), __lwSampler<1>{texture, {x}, 0, 0})
__LW_FETCHES(tex2D, (float x, float y), (x, y), __lwSampler<2>{texture, {x, y}, 0, 0})
__LW_FETCHES(tex3D, (float x, float y, float z), (x, y, z),
             __lwSampler<3>{texture, {x, y, z}, 0, 0})
__LW_FETCHES(tex1DLayered, (float x, int layer), (x, layer), __lwSampler<1>{texture, {x}, layer, 0})
__LW_FETCHES(tex2DLayered, (float x, float y, int layer), (x, y, layer),
             __lwSampler<2>{texture, {x, y}, layer, 0})
__LW_FETCHES(texCubemap, (float x, float y, float z), (x, y, z), __lwOnCube(texture, x, y, z, 0))
__LW_FETCHES(texCubemapLayered, (float x, float y, float z, int layer), (x, y, z, layer),
             __lwOnCube(texture, x, y, z, layer))

__LW_FETCH(tex1DLayeredGrad, (float x, int layer, float dx, float dy), (x, layer, dx, dy),
           __lwSampler<1>{texture, {x}, layer, 0}.alongGradients<T>({dx}, {dy}))
__LW_FETCH(tex2DLayeredGrad, (float x, float y, int layer, float2 dx, float2 dy),
           (x, y, layer, dx, dy),
           __lwSampler<2>{texture, {x, y}, layer, 0}.alongGradients<T>({dx.x, dx.y}, {dy.x, dy.y}))
__LW_FETCH(tex1DGrad, (float x, float dx, float dy), (x, dx, dy),
           tex1DLayeredGrad<T>(texture, x, 0, dx, dy))
__LW_FETCH(tex2DGrad, (float x, float y, float2 dx, float2 dy), (x, y, dx, dy),
           tex2DLayeredGrad<T>(texture, x, y, 0, dx, dy))
__LW_FETCH(tex3DGrad, (float x, float y, float z, float4 dx, float4 dy), (x, y, z, dx, dy),
           __lwSampler<3>{texture, {x, y, z}, 0, 0}.alongGradients<T>({dx.x, dx.y, dx.z},
                                                                      {dy.x, dy.y, dy.z}))

// Outside linear memory, this gives zeros whatever the address mode is.
__LW_FETCH(tex1Dfetch, (int x), (x),
           (unsigned(x) < unsigned(__LW_TEXTURE(levels[0].sides[0]))
                ? __lwLoadTexel<T>(texture, __LW_TEXTURE(levels[0].texels), x)
                : __lwTexel<T>())
               .value())

#undef __LW_FETCHES
#undef __LW_FETCH
#undef __LW_SPREAD

// One channel of the four texels that linear filtering would take, anticlockwise from the far row.
template <class T>
__LW_DEVICE T tex2Dgather(cudaTextureObject_t texture, float x, float y, int channel = 0) {
  const __lwSampler<2> sampler = {texture, {x, y}, 0, 0};
  const __lwNeighbours around[] = {sampler.neighbours(0, true), sampler.neighbours(1, true)};
  __lwTexel<T> gathered;
#pragma unroll
  for (int place = 0; place < 4; ++place)
    gathered.channels[place] =
        sampler.texelAt<T>(around, place < 2 ? place + 2 : 3 - place).channels[channel & 3];
  return gathered.value();
}
template <class T>
__LW_DEVICE void tex2Dgather(T *texels, cudaTextureObject_t texture, float x, float y,
                             int channel = 0) {
  *texels = tex2Dgather<T>(texture, x, y, channel);
}
