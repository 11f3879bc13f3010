// Finds the loads, stores and calls that access a piece of private memory.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instructions.h>

#include <optional>
#include <vector>

namespace lanewise::uniformity {

/// A callee learns about this many bytes from the pointer that it gets.
constexpr int64_t lentBytes = 256;

struct Bytes {
  int64_t begin, end;
};

struct SlotAccess {
  const llvm::Instruction *instruction;
  bool writes;
  /// The bytes of the slot that are accessed, if they are known.
  std::optional<Bytes> bytes;
  /// The type that a load or a store accesses; null for a call.
  llvm::Type *type = nullptr;
  /// For a *loan*, the argument through which a callee only reads.
  const llvm::Use *loan = nullptr;
};

class AccessFinder {
public:
  explicit AccessFinder(const llvm::DataLayout &layout) : layout(layout) {}

  /// Fails if the slot's address escapes, or goes into a phi or a select. `depth` counts the calls
  /// that have been looked into.
  std::optional<std::vector<SlotAccess>> accessesTo(const llvm::Value &slot, unsigned depth = 0);

private:
  bool isOnlyRead(const llvm::CallBase &call, const llvm::Use &argument, unsigned depth);

  const llvm::DataLayout &layout;
  llvm::DenseMap<const llvm::Argument *, bool> readOnly;
};

} // namespace lanewise::uniformity
