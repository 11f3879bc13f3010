// What SPIR-V has and LLVM IR lacks, as calls that the lowering makes and the writer reads.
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
  /// `(array, index)`: where a word of a Vulkan array is. Vulkan cannot keep such a pointer, so the
  /// call stands right before the one access that uses it.
  Word,
  /// `(i16)`: the float that those bits of a half stand for.
  FromHalf,
  /// `(float or double, Rounding)`: the bits of the half that it rounds to.
  ToHalf,
  /// `(binding)`: an image or a sampler of a Vulkan kernel.
  Descriptor,
};

/// Any but `Word`.
llvm::Value *createPure(llvm::IRBuilderBase &builder, Primitive primitive, llvm::Type *result,
                        llvm::ArrayRef<llvm::Value *> operands);

/// One of the first three, whose operands are numbers.
llvm::Value *createRead(llvm::IRBuilderBase &builder, Primitive primitive,
                        llvm::ArrayRef<uint32_t> operands, unsigned resultBits = 32);

llvm::Value *createWordPointer(llvm::IRBuilderBase &builder, llvm::Value *array,
                               llvm::Value *index);

std::optional<Primitive> primitiveOf(const llvm::Value &value);

/// On an array in Vulkan's local memory: the specialization constants whose bytes, each rounded up
/// to `bufferAlignment`, follow the words that its type has.
constexpr llvm::StringLiteral addedSizesMetadata = "spirv.added_sizes";

/// On a subgroup operation that every lane of the subgroup takes part in.
constexpr llvm::StringLiteral allLanesMetadata = "spirv.all_lanes";

} // namespace lanewise::spirv
