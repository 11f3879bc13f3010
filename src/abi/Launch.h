// The kernel ABI: what a kernel takes, and what a launch gives it, on any device.
#pragma once

#include "image/ImageData.h"
#include "ir/KernelIR.h"
#include "ir/ScalarType.h"

#include <llvm/ADT/ArrayRef.h>

#include <chrono>
#include <cstddef>
#include <string>
#include <vector>

namespace lanewise {

struct Parameter {
  enum Kind : uint8_t { Value, GlobalBuffer, ConstantBuffer, LocalBuffer, Image, Sampler };
  /// If the input gives no name, this is the parameter's position.
  std::string name;
  Kind kind = Value;
  /// As the source spells it, for messages: `float4*`.
  std::string typeName;
  /// The rest describes the value or, for a buffer, one element. A struct has no scalar type.
  std::optional<ScalarType> scalar;
  unsigned components = 1;
  /// With padding: 16 for a float3.
  uint64_t elementBytes = 1;
  /// If the buffer stands for a global variable of the source: the variable's size, and its initial
  /// bytes unless they are all zero.
  uint64_t variableBytes = 0;
  std::string initialValue = {};
  /// An image's type. If that leaves the kind of texel open, the kernel's first use decides.
  ImageType image = {};
};

struct Signature {
  std::string name;
  std::vector<Parameter> parameters;
  std::optional<Size3> requiredLocalSize;
  /// The most work-items in a work-group, if the language has a limit of its own.
  std::optional<uint64_t> largestGroup = std::nullopt;
  bool allowsPartialGroups = false;
};

/// Metadata on a kernel: for each parameter, the size of what it points to. Clang's own metadata
/// names a struct but does not give its size.
constexpr llvm::StringLiteral elementBytesMetadata = "lanewise.element_bytes";
/// The kinds of kernel metadata that have an operand for each parameter. On a variable that may
/// become a parameter, `variableMetadata` holds its operand for each of these kinds.
constexpr std::array<llvm::StringLiteral, 4> parameterMetadata = {
    "kernel_arg_name", "kernel_arg_type", "kernel_arg_base_type", elementBytesMetadata};
constexpr llvm::StringLiteral variableMetadata = "lanewise.variable";
/// For each parameter null, or its `variableBytes` and `initialValue`.
constexpr llvm::StringLiteral initialValuesMetadata = "lanewise.initial_values";

/// Fails if a parameter has a type that a host cannot pass.
llvm::Expected<Signature> signatureOf(const llvm::Function &kernel);

/// The work-items of a launch. Each local size divides its global size, unless the kernel
/// `allowsPartialGroups`.
struct NDRange {
  unsigned dimensions = 1;
  Size3 global = {1, 1, 1};
  /// Empty leaves the choice to the device.
  std::optional<Size3> local;
  Size3 offset = {0, 0, 0};
};

inline bool leavesPartialGroups(const Size3 &global, const Size3 &local) {
  return global[0] % local[0] != 0 || global[1] % local[1] != 0 || global[2] % local[2] != 0;
}

/// The local size to launch with: the range's, else the kernel's required one, else a good one.
/// Fails if it leaves a partial group that the kernel does not allow, contradicts the kernel, or
/// passes a limit.
llvm::Expected<Size3> chooseLocalSize(const NDRange &range, const Signature &signature);

/// The size of a subgroup where neither the kernel nor the user asks for one.
constexpr unsigned defaultSubgroupSize = 16;

/// Buffers start at a multiple of this: the size of the largest OpenCL type.
constexpr size_t bufferAlignment = 128;

/// One argument of a launch. The caller owns the memory.
struct LaunchArgument {
  /// A value's bytes, a sampler's 32 bits, or the contents of a buffer or an image, which the
  /// launch updates in place.
  llvm::MutableArrayRef<std::byte> bytes;
  /// The size of a buffer in local memory.
  uint64_t localBytes = 0;
  /// How an image lies in `bytes`.
  ImageLayout image = {};
  /// Where in `bytes` the kernel's pointer points. Only the CPU takes one that is not 0.
  uint64_t offset = 0;

  uintptr_t address() const { return reinterpret_cast<uintptr_t>(bytes.data()) + offset; }
};

/// A kernel that is ready to run on some device.
class Executable {
public:
  virtual ~Executable() = default;

  /// Runs the kernel to its end, with its program's variables at their initial values. Returns how
  /// long it ran, without compiling and copying.
  virtual llvm::Expected<std::chrono::nanoseconds>
  launch(const NDRange &range, llvm::ArrayRef<LaunchArgument> arguments) = 0;
};

} // namespace lanewise
