// Which branches of a CUDA kernel can send the threads of one warp different ways.
//
// Besides asking the uniformity analysis, this evaluates conditions such as `threadIdx.x % 32 == 0`
// for each thread of the block, and so knows which threads can reach a block.
#pragma once

#include "analysis/Uniformity.h"

#include <llvm/IR/Constants.h>

#include <bitset>
#include <map>

namespace lanewise {

/// Threads of a block, by their linear id.
using ThreadSet = std::bitset<largestBlock>;

/// Whether the value is computed from thread ids, constants and loop counters alone.
bool comesFromThreadIds(const llvm::Value &value);

class WarpSplits {
public:
  /// Without a local size, thread sets are those of one long row. They then count only as evidence
  /// that a branch splits a warp, unless `assumesRows` also takes them as proof that it does not.
  WarpSplits(llvm::Function &kernel, std::optional<Size3> localSize, bool assumesRows);

  const Uniformity &uniformity(unsigned lanes = warpSize);

  /// Whether the block's branch may part two threads of an aligned run of that many lanes.
  bool maySplit(const llvm::BasicBlock &block, unsigned lanes = warpSize);
  /// Whether it splits a warp whatever the kernel's arguments and memory hold.
  bool surelySplits(const llvm::BasicBlock &block, unsigned lanes = warpSize);

  /// Supersets of the threads that reach a block, and that go on to one of its successors.
  ThreadSet threadsAt(const llvm::BasicBlock &block);
  ThreadSet threadsOn(const llvm::BasicBlock &from, const llvm::BasicBlock &to);
  /// Whether a thread of one set may have another thread of the other set in its run of lanes.
  bool mayShareWarp(const ThreadSet &left, const ThreadSet &right, unsigned lanes = warpSize) const;

  /// The value in each thread, if ids determine it. Else empty.
  llvm::ArrayRef<llvm::Constant *> inEachThread(const llvm::Value &value);

private:
  std::vector<llvm::Constant *> evaluate(const llvm::Instruction &instruction);
  std::optional<uint64_t> answer(const llvm::Instruction &query, uint64_t thread) const;
  ThreadSet takingEdge(const llvm::BasicBlock &from, const llvm::BasicBlock &to);
  bool partsNeighbours(const llvm::BasicBlock &block, unsigned lanes);

  llvm::Function &kernel;
  const std::optional<Size3> localSize;
  const bool assumesRows;
  const Size3 shape;
  std::map<unsigned, Uniformity> verdicts;
  std::map<const llvm::Value *, std::vector<llvm::Constant *>> values;
  llvm::DenseMap<const llvm::BasicBlock *, ThreadSet> reaching;
};

} // namespace lanewise
