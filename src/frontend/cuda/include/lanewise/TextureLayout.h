// A texture or surface object is the address of a descriptor, which the runtime writes and the
// functions in a kernel read. Built programs hold those functions, so fields may only be appended.
#pragma once

// One level of texels. A layer or a face of a cube counts as a slice.
struct __lwTextureLevel {
  unsigned long long texels;
  int sides[3];
  // The texels from one to the next along each axis. An index fits an `int`, which gathers prefer.
  int strides[3];
};

// How a channel's bits become a float.
enum __lwTexelConversion { __lwKeepBits, __lwFromHalf, __lwNormalize, __lwFromSrgb };

struct __lwTexture {
  int channels, channelBytes, isSigned;
  int conversion;
  // For `__lwNormalize`: the integer that becomes 1.
  float largestInteger;
  // For `__lwFromSrgb`: the address of 256 floats.
  unsigned long long srgbTable;

  // Each is a `cudaTextureAddressMode`.
  int addressModes[3];
  int hasNormalizedCoordinates, isLinear;
  unsigned border[4];

  int blendsLevels;
  // The range already lies within the levels that there are.
  float levelBias, lowestLevel, highestLevel;
  __lwTextureLevel levels[18];
};
