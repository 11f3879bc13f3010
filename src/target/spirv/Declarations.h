// The types, constants and variables of a module, each declared when it is first needed.
#pragma once

#include "image/ImageTypes.h"
#include "spirv-format/Builder.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Module.h>

namespace lanewise::spirv {

/// The storage class of an address space of kernel IR, in a Kernel module.
spv::StorageClass kernelStorageOf(unsigned addressSpace);

/// An LLVM pointer becomes a pointer to bytes for OpenCL, and a 64-bit integer for Vulkan. Every
/// variable becomes an array of integers, whatever its type in the source.
class Declarations {
public:
  Declarations(Builder &builder, const Profile &profile, const llvm::Module &module)
      : builder(builder), profile(profile), module(module) {}

  Id type(llvm::Type *type);
  Id integerType(unsigned bits);
  Id vectorType(Id component, unsigned count);
  Id pointerType(spv::StorageClass storage, Id pointee);
  /// For a scalar that is held as a vector of 32-bit words, their number. Else 0.
  unsigned splitWordsOf(const llvm::Type &type) const;
  /// The type of a texel's channel. It is a signed integer only for Vulkan, as OpenCL has none.
  Id channelType(TexelKind texel);
  /// The integer array that holds the bytes of `type` in a variable.
  llvm::Type *storageType(llvm::Type *type, llvm::Align align) const;

  /// The value must not be a global's address or a constant expression. Undef becomes zero.
  Id constant(const llvm::Constant &value);
  Id word(Operand value);
  Id specialization(uint32_t id);

  spv::StorageClass storageOf(const llvm::GlobalVariable &variable) const;
  Id variable(const llvm::GlobalVariable &variable);
  Id input(spv::BuiltIn builtIn, Id type);
  /// The variable through which a binding of set 0 is seen as an image or a sampler of `type`.
  Id descriptor(uint32_t binding, llvm::Type *type, bool coherent);
  /// The push-constant variable, as a struct of that many 32-bit words.
  Id pushConstants(uint32_t words);
  /// A pointer to a struct whose only member is a `pointee` in a Vulkan buffer.
  Id bufferPointerType(Id pointee, bool coherent);

private:
  Id declareType(llvm::Type *type);
  Id imageType(const ImageType &image);
  Id arrayType(Id element, uint64_t count);
  Id number(llvm::Type *type, uint64_t bits);
  Id fold(spv::Op op, Id type, llvm::ArrayRef<Operand> operands);
  Id sizedArrayType(const llvm::GlobalVariable &array, const llvm::MDNode &sizes);
  Id initializer(const llvm::GlobalVariable &variable, llvm::ArrayType &type);
  Id address(llvm::Constant &expression);

  Builder &builder;
  const Profile &profile;
  const llvm::Module &module;
  llvm::DenseMap<const llvm::GlobalVariable *, Id> variables;
  std::map<spv::BuiltIn, Id> inputs;
  std::map<uint32_t, Id> specializations, blocks;
  std::map<std::pair<Id, bool>, Id> bufferPointers;
  std::map<std::tuple<uint32_t, llvm::Type *, bool>, Id> descriptors;
  llvm::DenseMap<llvm::Type *, Id> aggregates;
};

} // namespace lanewise::spirv
