// Pseudo-intrinsics for what SPIR-V has and LLVM IR lacks. Lowering emits them for the writer.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <optional>

namespace lanewise::spirv {

enum class Primitive : uint8_t {
  /// `(BuiltIn, component)`: an input variable.
  Input,
  /// `(index)`: a 32-bit word of the argument block.
  ArgumentWord,
  /// `(id)`: a specialization constant.
  Specialization,
  /// `(array, index)`: a pointer to a word of a Vulkan array. Logical pointers cannot be stored or
  /// merged, so the call comes right before the one access that uses it.
  Word,
  /// `(i16)`: converts the bits of a half to a float.
  FromHalf,
  /// `(float or double, Rounding)`: converts to the bits of a half.
  ToHalf,
  /// `(binding)`: an image or a sampler of a Vulkan kernel.
  Descriptor,
  /// `(i32, i32)`: the upper word of their unsigned product.
  MultiplyHigh,
};

/// Calls a primitive that has no side effects, which is any but `Word`.
llvm::Value *createPure(llvm::IRBuilderBase &builder, Primitive primitive, llvm::Type *result,
                        llvm::ArrayRef<llvm::Value *> operands);

/// Calls `Input`, `ArgumentWord` or `Specialization`, whose operands are constants.
llvm::Value *createRead(llvm::IRBuilderBase &builder, Primitive primitive,
                        llvm::ArrayRef<uint32_t> operands, unsigned resultBits = 32);

llvm::Value *createWordPointer(llvm::IRBuilderBase &builder, llvm::Value *array,
                               llvm::Value *index);

std::optional<Primitive> primitiveOf(const llvm::Value &value);

/// Metadata on an array in Vulkan's local memory. It lists specialization constants whose values,
/// each rounded up to `bufferAlignment`, are added to the array's size in bytes.
constexpr llvm::StringLiteral addedSizesMetadata = "spirv.added_sizes";

/// Metadata on a subgroup operation that all lanes of the subgroup execute together.
constexpr llvm::StringLiteral allLanesMetadata = "spirv.all_lanes";

} // namespace lanewise::spirv
