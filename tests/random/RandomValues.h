// Random straight-line code, made of the patterns that a uniformity analysis reasons about.
#pragma once

#include "ir/Builtins.h"
#include "random/Random.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/NoFolder.h>

#include <vector>

namespace lanewise::test {

/// The i32 and i1 values that code may use at some point. The calm ones are computed from no
/// work-item's id, so only control flow and memory can make them diverge: those test an analysis.
struct Pool {
  std::vector<llvm::Value *> calm, all, calmFlags, flags;

  void add(llvm::Value *value, bool isCalm);
};

/// What code may use besides the values of its pool. Anything may be absent but `input`.
struct Resources {
  llvm::Value *input = nullptr, *shared = nullptr;
  /// Local memory that is no longer written, and its number of words.
  llvm::Value *tile = nullptr, *tileWords = nullptr;
  /// Initialized private arrays of `slotWords` words.
  std::vector<llvm::Value *> slots;
  /// A slot of the caller that is only read.
  llvm::Value *loan = nullptr;
  /// Takes `input`, a slot and two i32s.
  llvm::Function *callee = nullptr;
  bool subgroupOperations = false, deterministic = true;
  /// Whether `callee` takes its slot as a loan. Calls are then frequent, and follow a store.
  bool lends = false;
};

constexpr unsigned slotWords = 4;

using Builder = llvm::IRBuilder<llvm::NoFolder>;

class RandomValues {
public:
  RandomValues(Random &random, Builder &builder, Pool &pool, const Resources &resources)
      : random(random), builder(builder), pool(pool), resources(resources) {}

  /// Emits a few instructions, and adds their result to the pool.
  void emit();
  /// Prefers recent values.
  llvm::Value *operand(bool calm);
  llvm::Value *constant();
  llvm::Value *condition(bool calm);
  llvm::Value *id(bool calm);
  llvm::Value *borrowed();

private:
  llvm::Value *recent(const std::vector<llvm::Value *> &values);
  llvm::Value *maybeConstant(bool calm);
  llvm::Value *arithmetic(bool calm);
  llvm::Value *cancellation();
  llvm::Value *coarsened(llvm::Value *value);
  llvm::Value *widened(bool calm);
  llvm::Value *flagged(bool calm);
  llvm::Value *vectorPart(bool calm);
  llvm::Value *slotAddress(bool calm);
  llvm::Value *privateAccess(bool calm);
  llvm::Value *sharedAccess(bool calm);
  llvm::Value *collective();

  Random &random;
  Builder &builder;
  Pool &pool;
  const Resources &resources;
};

} // namespace lanewise::test
