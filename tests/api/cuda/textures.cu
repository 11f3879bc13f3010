// RUN: lanewise-nvcc -std=c++17 %s -o %t && %t 2>&1 | FileCheck %s
#include "Inputs/expect.h"

#include <vector>

enum Fetch { Plain1D, Plain2D, Plain3D, Layered, Cube, Level, Gradient };

// Each thread has a place of its own, so that the fetches run as vectors.
template <class T, Fetch fetch>
__global__ void sample(cudaTextureObject_t texture, const float3 *places, T *out) {
  const auto [x, y, z] = places[threadIdx.x];
  T &texel = out[threadIdx.x];
  if constexpr (fetch == Plain1D)
    texel = tex1D<T>(texture, x);
  else if constexpr (fetch == Plain2D)
    tex2D(&texel, texture, x, y);
  else if constexpr (fetch == Plain3D)
    texel = tex3D<T>(texture, x, y, z);
  else if constexpr (fetch == Layered)
    texel = tex2DLayered<T>(texture, x, y, int(z));
  else if constexpr (fetch == Cube)
    texel = texCubemap<T>(texture, x, y, z);
  else if constexpr (fetch == Level)
    texel = tex2DLod<T>(texture, x, y, z);
  else
    texel = tex2DGrad<T>(texture, x, y, {z, 0}, {0, z / 2});
}

template <class T> static T *managed(const std::vector<T> &values) {
  T *memory;
  OK(cudaMallocManaged(&memory, values.size() * sizeof(T)));
  std::copy(values.begin(), values.end(), memory);
  return memory;
}

template <Fetch fetch, class T = float>
static std::vector<T> read(cudaTextureObject_t texture, const std::vector<float3> &places) {
  T *out = managed(std::vector<T>(places.size()));
  sample<T, fetch><<<1, places.size()>>>(texture, managed(places), out);
  // The launch may not have started yet.
  OK(cudaDestroyTextureObject(texture));
  OK(cudaDeviceSynchronize());
  return {out, out + places.size()};
}

template <class T> static void fill(cudaArray_t array, std::vector<T> texels) {
  cudaMemcpy3DParms copy = {};
  OK(cudaArrayGetInfo(nullptr, &copy.extent, nullptr, array));
  auto &[width, height, depth] = copy.extent;
  height += height == 0;
  depth += depth == 0;
  copy.srcPtr = make_cudaPitchedPtr(texels.data(), width * sizeof(T), width, height);
  copy.dstArray = array;
  copy.kind = cudaMemcpyHostToDevice;
  OK(cudaMemcpy3D(&copy));
}

template <class T>
static cudaResourceDesc arrayOf(cudaExtent extent, std::vector<T> texels, unsigned flags = 0,
                                cudaChannelFormatDesc format = cudaCreateChannelDesc<T>()) {
  cudaResourceDesc resource = {cudaResourceTypeArray};
  OK(cudaMalloc3DArray(&resource.res.array.array, &format, extent, flags));
  fill(resource.res.array.array, texels);
  return resource;
}

static cudaTextureObject_t textureOf(const cudaResourceDesc &resource,
                                     const cudaTextureDesc &sampling = {}) {
  cudaTextureObject_t texture;
  OK(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  return texture;
}

using Floats = std::vector<float>;

static void addressing() {
  const cudaResourceDesc row = arrayOf<float>({4, 0, 0}, {10, 20, 30, 40});
  const auto with = [&](cudaTextureAddressMode mode, cudaTextureFilterMode filter,
                        bool isNormalized) {
    cudaTextureDesc sampling = {{mode}, filter};
    sampling.normalizedCoords = isNormalized;
    sampling.borderColor[0] = -2;
    return textureOf(row, sampling);
  };
  const std::vector<float3> outside = {{-0.3f}, {0.3f}, {1.1f}, {2.6f}},
                            edges = {{0}, {1}, {1.25f}};
  const cudaTextureFilterMode point = cudaFilterModePoint, linear = cudaFilterModeLinear;
  EXPECT(read<Plain1D>(with(cudaAddressModeWrap, point, true), outside) == Floats{30, 20, 10, 30});
  EXPECT(read<Plain1D>(with(cudaAddressModeClamp, point, true), outside) == Floats{10, 20, 40, 40});
  EXPECT(read<Plain1D>(with(cudaAddressModeMirror, point, true), outside) ==
         Floats{20, 20, 40, 30});
  EXPECT(read<Plain1D>(with(cudaAddressModeBorder, point, true), outside) ==
         Floats{-2, 20, -2, -2});
  EXPECT(read<Plain1D>(with(cudaAddressModeWrap, linear, true), edges) == Floats{25, 25, 15});
  EXPECT(read<Plain1D>(with(cudaAddressModeMirror, linear, true), edges) == Floats{10, 40, 35});
  EXPECT(read<Plain1D>(with(cudaAddressModeBorder, linear, true), edges) == Floats{4, 19, -2});
  // Without normalized coordinates, wrapping clamps. No coordinate can reach other memory.
  EXPECT(read<Plain1D>(with(cudaAddressModeWrap, point, false), {{-1e-9f}, {2.9f}, {1e30f}, {NAN}}) ==
         Floats{10, 30, 40, 10});
  // A weight is a multiple of 1/256.
  EXPECT(read<Plain1D>(with(cudaAddressModeClamp, linear, false), {{0.501f}, {0.6f}, {-1e30f}}) ==
         Floats{10, 10 + 10 * 26 / 256.f, 10});
}

static void shapes() {
  const Floats eight = {0, 1, 2, 3, 4, 5, 6, 7};
  const cudaTextureDesc linear = {{}, cudaFilterModeLinear};
  EXPECT(read<Plain2D>(textureOf(arrayOf({4, 2, 0}, eight), linear),
                       {{1, 1}, {2.75f, 0.5f}, {9, 9}}) == Floats{2.5f, 2.25f, 7});
  EXPECT(read<Plain3D>(textureOf(arrayOf({2, 2, 2}, eight), linear),
                       {{1, 1, 1}, {1.5f, 0.5f, 1.25f}}) == Floats{3.5f, 4});
  EXPECT(read<Layered>(textureOf(arrayOf({2, 2, 2}, eight, cudaArrayLayered), linear),
                       {{1, 1, 0}, {1, 1, 1}, {0, 0, 5}}) == Floats{1.5f, 5.5f, 4});
  Floats faces(24);
  for (int index = 0; index < 24; ++index)
    faces[index] = index;
  // Each direction points at the second texel in the first row of a face.
  const std::vector<float3> directions = {{2, 1, -1}, {-2, 1, 1}, {1, 2, -1},
                                          {1, -2, 1}, {1, 1, 2},  {-1, 1, -2}};
  EXPECT(read<Cube>(textureOf(arrayOf({2, 2, 6}, faces, cudaArrayCubemap)), directions) ==
         Floats{1, 5, 9, 13, 17, 21});
}

static void mipmaps() {
  cudaResourceDesc resource = {cudaResourceTypeMipmappedArray};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaMipmappedArray_t &mipmap = resource.res.mipmap.mipmap;
  OK(cudaMallocMipmappedArray(&mipmap, &format, {4, 4, 0}, 9));
  cudaArray_t array;
  FAILS(cudaErrorInvalidValue, cudaGetMipmappedArrayLevel(&array, mipmap, 3));
  for (int level = 0; level < 3; ++level) {
    OK(cudaGetMipmappedArrayLevel(&array, mipmap, level));
    fill(array, Floats(16, 100.f * level));
  }
  cudaTextureDesc sampling = {};
  sampling.normalizedCoords = true;
  sampling.maxMipmapLevelClamp = 99;
  const std::vector<float3> levels = {{0.9f, 0.9f, -1}, {0.9f, 0.9f, 0.75f}, {0.9f, 0.9f, 7}};
  EXPECT(read<Level>(textureOf(resource, sampling), levels) == Floats{0, 100, 200});
  sampling.mipmapFilterMode = cudaFilterModeLinear;
  EXPECT(read<Level>(textureOf(resource, sampling), levels) == Floats{0, 75, 200});
  EXPECT(read<Gradient>(textureOf(resource, sampling), {{0, 0, 0.25f}, {0, 0, 0.5f}}) ==
         Floats{0, 100});
  OK(cudaFreeMipmappedArray(mipmap));
}

static void formats() {
  const std::vector<float3> places = {{0}, {1}};
  cudaTextureDesc normalized = {{}, cudaFilterModePoint, cudaReadModeNormalizedFloat};
  EXPECT(read<Plain1D>(textureOf(arrayOf<short>({2, 0, 0}, {-32768, 32767}), normalized), places) ==
         Floats{-1, 1});
  EXPECT(read<Plain1D>(textureOf(arrayOf<unsigned short>({2, 0, 0}, {0x3c00, 0xc100}, 0,
                                                         cudaCreateChannelDescHalf())),
                       places) == Floats{1, -2.5f});
  EXPECT(read<Plain1D, int>(textureOf(arrayOf<signed char>({2, 0, 0}, {-3, 100})), places) ==
         std::vector{-3, 100});
  const cudaResourceDesc colors = arrayOf<uchar4>({2, 0, 0}, {{}, {51, 255, 188, 51}});
  EXPECT(read<Plain1D, uchar4>(textureOf(colors), places)[1].z == 188);
  float4 color = read<Plain1D, float4>(textureOf(colors, normalized), places)[1];
  EXPECT(color.x == 0.2f && color.y == 1);
  normalized.sRGB = true;
  color = read<Plain1D, float4>(textureOf(colors, normalized), places)[1];
  EXPECT(fabs(color.z - 0.5029f) < 1e-4 && color.w == 0.2f);

  cudaTextureObject_t texture;
  const cudaTextureDesc linear = {{}, cudaFilterModeLinear};
  const cudaResourceDesc integers = arrayOf<int>({1, 0, 0}, {1});
  FAILS(cudaErrorInvalidFilterSetting,
        cudaCreateTextureObject(&texture, &colors, &linear, nullptr));
  FAILS(cudaErrorInvalidNormSetting,
        cudaCreateTextureObject(&texture, &integers, &normalized, nullptr));
  cudaArray_t array;
  const cudaChannelFormatDesc three = cudaCreateChannelDesc<float3>();
  FAILS(cudaErrorInvalidChannelDescriptor, cudaMallocArray(&array, &three, 4));
}

// Each thread has a texture of its own.
__global__ void fetchFromEach(const cudaTextureObject_t *textures, int index, int2 *out) {
  out[threadIdx.x] = tex1Dfetch<int2>(textures[threadIdx.x], index);
}

__global__ void gather(cudaTextureObject_t texture, float4 *out) {
  *out = tex2Dgather<float4>(texture, 1, 1, 1);
}

static void linearMemory() {
  int2 *pairs = managed<int2>({{1, 2}, {3, 4}, {5, 6}}), *out = managed(std::vector<int2>(3));
  std::vector<cudaTextureObject_t> textures;
  for (int first = 0; first < 3; ++first) {
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {pairs + first, cudaCreateChannelDesc<int2>(),
                           (3 - first) * sizeof(int2)};
    textures.push_back(textureOf(resource));
  }
  fetchFromEach<<<1, 3>>>(managed(textures), 1, out);
  OK(cudaDeviceSynchronize());
  EXPECT(out[0].x == 3 && out[1].y == 6 && out[2].x == 0);

  cudaResourceDesc resource = {cudaResourceTypePitch2D};
  resource.res.pitch2D = {managed<float2>({{0, 1}, {0, 2}, {}, {}, {0, 3}, {0, 4}}),
                          cudaCreateChannelDesc<float2>(), 2, 2, 32};
  float4 *corners = managed<float4>({{}});
  gather<<<1, 1>>>(textureOf(resource), corners);
  OK(cudaDeviceSynchronize());
  EXPECT(corners->x == 3 && corners->y == 4 && corners->z == 2 && corners->w == 1);
}

__global__ void shift(cudaSurfaceObject_t to, cudaSurfaceObject_t from,
                      cudaSurfaceBoundaryMode mode) {
  const int x = threadIdx.x * sizeof(short), y = threadIdx.y;
  surf2Dwrite(surf2Dread<short>(from, x + 2, y - 1, mode), to, x, y, cudaBoundaryModeZero);
}

static void surfaces() {
  using Shorts = std::vector<short>;
  const cudaResourceDesc source = arrayOf<short>({3, 2, 0}, {1, 2, 3, 4, 5, 6},
                                                 cudaArraySurfaceLoadStore),
                         target = arrayOf({3, 2, 0}, Shorts(6), cudaArraySurfaceLoadStore);
  cudaSurfaceObject_t from, to;
  OK(cudaCreateSurfaceObject(&from, &source));
  OK(cudaCreateSurfaceObject(&to, &target));
  const cudaArray_t array = target.res.array.array;
  Shorts out(6);
  shift<<<1, dim3(8, 8)>>>(to, from, cudaBoundaryModeZero);
  OK(cudaMemcpyFromArray(out.data(), array, 0, 0, 12, cudaMemcpyDeviceToHost));
  EXPECT(out == Shorts{0, 0, 0, 2, 3, 0});
  shift<<<1, dim3(8, 8)>>>(to, from, cudaBoundaryModeClamp);
  OK(cudaMemcpy2DArrayToArray(array, 0, 1, source.res.array.array, 2, 1, 2, 1));
  OK(cudaMemcpy2DFromArray(out.data(), 6, array, 0, 0, 6, 2, cudaMemcpyDeviceToHost));
  EXPECT(out == Shorts{2, 3, 3, 5, 3, 3});
  FAILS(cudaErrorInvalidValue,
        cudaMemcpy2DToArray(array, 2, 0, out.data(), 6, 6, 1, cudaMemcpyHostToDevice));
  shift<<<1, 1>>>(to, from, cudaBoundaryModeTrap);
  // CHECK: the kernel 'shift({{.*}})' trapped
  FAILS(cudaErrorLaunchFailure, cudaDeviceSynchronize());
}

int main() {
  addressing();
  shapes();
  mipmaps();
  formats();
  linearMemory();
  surfaces();
}
