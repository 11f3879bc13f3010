// How a host launches a kernel of a Vulkan module. docs/spirv.md describes the same as JSON.
//
// The host fills one argument block, in which a buffer is its 64-bit device address, and sets a few
// specialization constants, each a 32-bit unsigned integer. Only images and samplers have
// descriptors.
#pragma once

#include "abi/Launch.h"
#include "spirv-format/Profile.h"

#include <optional>
#include <string>
#include <vector>

namespace lanewise::spirv {

/// The specialization constants 0, 1 and 2 are the local size along x, y and z. The host always
/// sets them, also where the kernel requires one size.
constexpr uint32_t localSizeConstants = 3;

/// The size of push constants that every Vulkan device supports.
constexpr uint32_t pushConstantBytes = 128;

/// Image queries that Vulkan cannot answer, so the host does. The first two are OpenCL enums.
enum class ImageFact : uint8_t { Order, DataType, Levels };
using ImageFacts = std::array<uint32_t, 3>;

struct ArgumentSlot {
  /// Where a value's bytes, or a buffer's address, go in the argument block. A buffer starts at a
  /// multiple of `bufferAlignment`, and is padded to a multiple of 4 bytes. A sampler has its
  /// bits there, and an image its `ImageFacts` or nothing.
  uint32_t offset = 0;
  uint32_t bytes = 0;
  /// For a local buffer, which is not in the block: the constant that gives its size in bytes.
  std::optional<uint32_t> sizeConstant = std::nullopt;
};

/// Whether accesses without a sampler go through a storage image, instead of a sampled image.
inline bool isStorageImage(const ImageType &image) {
  return image.access != ImageAccess::ReadOnly || image.usage == ImageUsage::Storage;
}

/// A view of an image, or a sampler. One argument may have several, or none.
struct Descriptor {
  enum Kind : uint8_t {
    Sampler,
    SampledImage,
    StorageImage,
    UniformTexelBuffer,
    StorageTexelBuffer
  };
  Kind kind = Sampler;
  /// The position of the kernel argument that it comes from. Empty for a constant sampler.
  std::optional<uint32_t> argument = std::nullopt;
  /// The view's dimension. It may differ from the image's: a cube can be seen as a 2D array.
  ImageDim dimension = ImageDim::D2;
  /// The view has only this mip level, or the last if there are fewer. Empty means all.
  std::optional<unsigned> level = std::nullopt;
  /// For a depth compare: the image needs a depth format, and the sampler `compareEnable`.
  bool compares = false;
  /// Whether the sampler needs an integer border colour.
  bool ofIntegers = false;
  /// The state of a constant sampler. The VkSampler always uses normalized coordinates.
  SamplerState state = {};

  bool operator==(const Descriptor &) const = default;
};

/// The start of the buffer that `printf` writes to. Records of 32-bit words follow it. Each is the
/// position of its call in `PrintfTable::calls`, and then the components of the operands.
struct PrintfHeader {
  /// The words that have been claimed. It is past `capacity` if a record has been left out.
  uint32_t used = 0;
  /// The host sets this to the number of words that follow the header, at most 2^30.
  uint32_t capacity = 0;
  /// Starts as `capacity`. The records take this many words or `used`, whichever is less.
  uint32_t end = capacity;
};

struct PrintfCall {
  struct Operand {
    /// A string is its position in `PrintfTable::strings`, or `nullString`.
    enum Kind : uint8_t { Integer, Float, Pointer, String };
    Kind kind = Integer;
    /// A component of 64 bits takes two words, the lower one first. Any other takes one.
    unsigned bits = 32;
    unsigned components = 1;
  };
  static constexpr uint32_t nullString = UINT32_MAX;

  std::string format;
  std::vector<Operand> operands;
};

struct PrintfTable {
  /// Where the buffer's 64-bit address goes in the argument block.
  uint32_t offset = 0;
  std::vector<PrintfCall> calls = {};
  std::vector<std::string> strings = {};
};

struct KernelInterface {
  /// The signature's name is that of the entry point.
  Signature signature;
  /// One for each parameter.
  std::vector<ArgumentSlot> arguments = {};
  /// The bindings of set 0, by their number.
  std::vector<Descriptor> descriptors = {};

  /// The size of the argument block: a multiple of 4, or 0.
  uint32_t blockBytes = 0;
  /// If false, the push constants are the block. If true, the block is in a buffer, and the push
  /// constants are the 8 bytes of its device address.
  bool blockInBuffer = false;

  // The next four are offsets in the block, and are set only if the kernel reads that value.
  //
  // The global offset: three 64-bit integers.
  std::optional<uint32_t> globalOffset = std::nullopt;
  /// Three 32-bit integers: the number of work-groups of the whole launch.
  std::optional<uint32_t> groupCount = std::nullopt;
  /// Three 32-bit integers that the kernel adds to its work-group's id. They are zero unless the
  /// host splits a launch into several dispatches.
  std::optional<uint32_t> firstGroup = std::nullopt;
  /// One 32-bit integer.
  std::optional<uint32_t> workDim = std::nullopt;

  /// Set only if the kernel prints.
  std::optional<PrintfTable> printing = std::nullopt;

  /// Workgroup memory in use, besides the buffers in local memory. Each of those takes its size,
  /// rounded up to a multiple of `bufferAlignment`.
  uint64_t localBytes = 0;
  /// The kernel is right only if the device's subgroups have this size.
  std::optional<unsigned> requiredSubgroupSize = std::nullopt;
  /// The kernel uses subgroups, and needs all but the last of a work-group to be full. Its
  /// work-group is declared to the device as one row along x.
  bool needsFullSubgroups = false;
};

/// The description that is written beside a module.
std::string describeAsJson(llvm::ArrayRef<KernelInterface> kernels, Version version,
                           const Capabilities &capabilities);

} // namespace lanewise::spirv
