// The host's description of images and samplers: formats, the layout of texels, and sampler state.
#pragma once

#include "image/ImageTypes.h"
#include "support/Size3.h"

#include <llvm/ADT/Twine.h>

#include <string>

namespace lanewise {

enum class ChannelOrder : uint8_t { R, A, RG, RA, RGBA, BGRA, ARGB, Intensity, Luminance, Depth };

struct ChannelOrderInfo {
  ChannelOrder id;
  llvm::StringRef name;
  /// Its `cl_channel_order`.
  uint32_t opencl;
  /// The channel that each element of a texel stores, by its letter in `rgba`.
  llvm::StringRef stores;
  /// What red, green, blue and alpha read: an element by its letter in `xyzw`, or `0` or `1`.
  llvm::StringRef reads;
};

enum class ChannelType : uint8_t {
  Unorm8,
  Unorm16,
  Snorm8,
  Snorm16,
  Sint8,
  Sint16,
  Sint32,
  Uint8,
  Uint16,
  Uint32,
  Half,
  Float
};

struct ChannelTypeInfo {
  ChannelType id;
  /// What follows the order in a format's name: the `16f` of `rgba16f`.
  llvm::StringRef name;
  /// Its `cl_channel_type`.
  uint32_t opencl;
  unsigned bytes;
  /// How an element is stored. A normalized one is read as a float.
  TexelKind stored;
  bool isNormalized;
  /// SPIR-V's `ImageFormat` with the orders R, RG and RGBA.
  std::array<uint8_t, 3> spirv;

  TexelKind texel() const { return isNormalized ? TexelKind::Float : stored; }
};

llvm::ArrayRef<ChannelOrderInfo> channelOrders();
llvm::ArrayRef<ChannelTypeInfo> channelTypes();

struct ImageFormat {
  ChannelOrder order = ChannelOrder::RGBA;
  ChannelType type = ChannelType::Float;

  const ChannelOrderInfo &orderInfo() const { return channelOrders()[size_t(order)]; }
  const ChannelTypeInfo &typeInfo() const { return channelTypes()[size_t(type)]; }
  unsigned elements() const { return orderInfo().stores.size(); }
  unsigned bytes() const { return elements() * typeInfo().bytes; }
  /// As in GLSL: `rgba8`, `r32ui`, `rg16_snorm`.
  std::string name() const { return (orderInfo().name + typeInfo().name).str(); }
  /// SPIR-V's `ImageFormat`, or 0 if it has none.
  unsigned spirv() const;

  auto operator<=>(const ImageFormat &) const = default;
};

/// The pairs of order and type that OpenCL allows.
std::vector<ImageFormat> imageFormats();
std::optional<ImageFormat> imageFormatOfSpirv(unsigned number);

/// Where one mip level lies in an image's bytes.
struct ImageLevel {
  uint64_t offset;
  Size3 size;
  uint64_t rowPitch;
  uint64_t slicePitch;
};

/// Levels follow each other. A level is slices of rows of texels, and a texel is its samples.
struct ImageLayout {
  ImageDim dimension = ImageDim::D2;
  ImageFormat format = {};
  /// The width, the height, and the slices: the depth, the layers, or six faces for each layer.
  Size3 size = {1, 1, 1};
  unsigned levels = 1;
  unsigned samples = 1;
  /// The pitches of level 0, in bytes. 0 means tightly packed, as the other levels always are.
  uint64_t rowPitch = 0;
  uint64_t slicePitch = 0;

  ImageLevel level(unsigned number) const;
  /// The image's size in bytes, up to the end of its last texel.
  uint64_t bytes() const;
  /// The number of levels in a full mip chain.
  unsigned mostLevels() const;
};

/// In the order of OpenCL C's constants. `Clamp` reads a border of zeros, opaque if the format has
/// no alpha. With `None`, coordinates must lie within the image.
enum class Addressing : uint8_t { None, ClampToEdge, Clamp, Repeat, MirroredRepeat };
enum class Filter : uint8_t { Nearest, Linear };
/// `reference OP texel`, in the order of `VkCompareOp`: a bit each for less, equal and greater.
enum class DepthCompare : uint8_t {
  Never,
  Less,
  Equal,
  LessOrEqual,
  Greater,
  NotEqual,
  GreaterOrEqual,
  Always
};

struct SamplerState {
  bool normalized = false;
  Addressing addressing = Addressing::ClampToEdge;
  Filter filter = Filter::Nearest;
  Filter mipFilter = Filter::Nearest;
  DepthCompare compare = DepthCompare::Never;

  /// The fields of the 32 bits that stand for a sampler. The first four are OpenCL C's.
  static constexpr uint32_t normalizedBit = 1, addressingShift = 1, nearestBit = 0x10,
                            linearBit = 0x20, mipLinearBit = 0x40, compareShift = 8, fieldMask = 7;

  uint32_t bits() const;
  /// Empty if the bits name no sampler.
  static std::optional<SamplerState> fromBits(uint32_t bits);
  bool operator==(const SamplerState &) const = default;
};

} // namespace lanewise
