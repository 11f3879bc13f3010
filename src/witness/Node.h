// A scalar expression of a kernel, in the form in which a trial evaluates it.
#pragma once

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/BasicBlock.h>

namespace lanewise::witness {

using NodeId = uint32_t;

enum class Op : uint8_t {
  /// Data, or anything else that a trial does not compute.
  Unknown,
  Constant,
  /// The address of a variable, or a pointer argument.
  Address,
  /// A scalar argument, or the size of an image.
  Input,
  /// A load from memory that the kernel never writes.
  Read,
  /// An id or a size. The immediate is the builtin, and the operand the dimension.
  Query,
  Phi,
  /// CUDA's operations of a warp. The second operand is the mask of one, and the other's lane.
  Ballot,
  Shuffle,
  // The rest are pure.
  Add,
  Sub,
  Mul,
  UDiv,
  SDiv,
  URem,
  SRem,
  Shl,
  LShr,
  AShr,
  And,
  Or,
  Xor,
  UMin,
  UMax,
  SMin,
  SMax,
  UMulHi,
  Abs,
  Clz,
  Ctz,
  Popcount,
  /// Truncates, or extends with zeros.
  Resize,
  SExt,
  Select,
  /// The immediate of these two is the predicate.
  ICmp,
  FCmp,
  FAdd,
  FSub,
  FMul,
  FDiv,
  Floor,
  Ceil,
  Sqrt,
  FResize,
  SToFloat,
  UToFloat,
  ToInteger,
};

/// What a value depends on, as a set of bits.
enum Origin : uint8_t {
  /// The value is not computed.
  FromData = 1,
  FromLocalId = 2,
  FromGroupId = 4,
  /// An argument, or the number of work-groups, that the search has to choose.
  FromGuess = 8,
  /// One element of a buffer, such as a count, that the search has to choose.
  FromContents = 16,
  /// The default of a specialization constant, which the host may replace.
  FromDefault = 32,
  /// Only through a branch on a guess, as the counter of `for (i = id; i < n; i += size)` does.
  FromGuessedBranch = 64,
};

/// An integer is held with zeros above its width, and a float of any width as a double's bits.
struct Node {
  Op op = Op::Unknown;
  uint8_t bits = 0;
  uint8_t origins = 0;
  uint64_t immediate = 0;
  llvm::SmallVector<NodeId, 3> operands = {};
  /// The object of an Address, the argument or call of an Input, the load of a Read, or the phi.
  const llvm::Value *value = nullptr;
  /// Where it is evaluated. Null if it never changes while a work-group runs.
  const llvm::BasicBlock *block = nullptr;
};

constexpr NodeId unknown = 0;

} // namespace lanewise::witness
