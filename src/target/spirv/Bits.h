// Reinterprets values of any type through the bits that they have in memory.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lanewise::spirv {

/// A bit string, held as integers of up to 64 bits each. A gap between them reads as zeros.
class BitString {
public:
  explicit BitString(llvm::IRBuilderBase &builder) : builder(builder) {}

  /// Puts a value at a bit offset, which must be past everything that was put before.
  void put(llvm::Value *value, uint64_t offset = 0);
  llvm::Value *get(llvm::Type *type, uint64_t offset = 0);

private:
  struct Piece {
    uint64_t offset;
    llvm::Value *integer;

    uint64_t end() const { return offset + integer->getType()->getIntegerBitWidth(); }
  };

  llvm::Value *getInteger(unsigned width, uint64_t offset);
  /// The type and bit offset of each field, element or component of a composite type.
  llvm::SmallVector<std::pair<llvm::Type *, uint64_t>> partsOf(llvm::Type *type) const;

  llvm::IRBuilderBase &builder;
  llvm::SmallVector<Piece> pieces;
};

/// The low and the high half of an integer.
struct Pair {
  llvm::Value *low;
  llvm::Value *high;
};

/// Extends an integer of any width to 128 bits, and splits it. `joinPair` is the inverse.
Pair splitPair(llvm::IRBuilderBase &builder, llvm::Value *integer, bool isSigned);
llvm::Value *joinPair(llvm::IRBuilderBase &builder, Pair words, llvm::Type *wide);

/// Whether it is a cast between types that are both held as <2 x i64>, as those two functions emit.
bool isPairCast(const llvm::Instruction &instruction);

/// Appends a constant's bytes as `word` integers. Fails if one would hold part of an address.
bool appendWords(llvm::SmallVectorImpl<llvm::Constant *> &words, llvm::Constant *constant,
                 llvm::IntegerType *word, const llvm::DataLayout &layout);

} // namespace lanewise::spirv
