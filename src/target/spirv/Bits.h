// A value of any type as the bits that it has in memory, and back.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lanewise::spirv {

/// A row of bits, held as integers of up to 64 bits each. A gap between them reads as zeros.
class Bits {
public:
  explicit Bits(llvm::IRBuilderBase &builder) : builder(builder) {}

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
  /// Where each member, element or component is in its whole.
  llvm::SmallVector<std::pair<llvm::Type *, uint64_t>> partsOf(llvm::Type *type) const;

  llvm::IRBuilderBase &builder;
  llvm::SmallVector<Piece> pieces;
};

/// The low and high 64 bits of an integer of over 64 bits.
struct Pair {
  llvm::Value *low;
  llvm::Value *high;
};

/// Extends an integer of any width to 128 bits.
Pair splitPair(llvm::IRBuilderBase &builder, llvm::Value *integer, bool isSigned);
llvm::Value *joinPair(llvm::IRBuilderBase &builder, Pair words, llvm::Type *wide);

/// Whether it is one of the casts that those two make: between types that are held as two halves.
bool isPairCast(const llvm::Instruction &instruction);

/// Appends the `bytes` of a constant as words of `word`'s width. Fails if one is not a number and
/// not a whole address.
bool appendWords(llvm::SmallVectorImpl<llvm::Constant *> &words, llvm::Constant *constant,
                 llvm::IntegerType *word, const llvm::DataLayout &layout);

} // namespace lanewise::spirv
