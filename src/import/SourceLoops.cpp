// Finds which blocks belong to each loop statement of the source. That can be more than the natural
// loop: in `for (;;) { if (!c) continue; BODY; break; }`, BODY never reaches the back edge.
//
// Clang lays blocks out in source order, so a statement covers at least the blocks from its header
// to its last latch. Debug locations show how much further it goes. Within a macro, where all code
// has one location, the names of clang's blocks do.
#include "import/Passes.h"
#include "ir/KernelIR.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Dominators.h>

using namespace llvm;

namespace lanewise {
namespace {

/// 1 for a block that starts a loop statement, -1 for one that follows such a statement.
int nestingChangeAt(const BasicBlock &block) {
  const auto isNamed = [](const BasicBlock *some, ArrayRef<StringRef> names) {
    return some && is_contained(names, some->getName().rtrim("0123456789"));
  };
  // `while (1)` has no block for its condition.
  if (isNamed(&block, {"for.cond", "while.cond", "do.body"}) ||
      (isNamed(&block, {"while.body"}) && !isNamed(block.getUniquePredecessor(), {"while.cond"})))
    return 1;
  return isNamed(&block, {"for.end", "while.end", "do.end"}) ? -1 : 0;
}

/// The line and column at which the block starts in `file`. A block may have no code of the source.
std::optional<std::pair<unsigned, unsigned>> startOf(const BasicBlock &block, const DIFile *file) {
  for (const Instruction &instruction : block)
    if (const DebugLoc &at = instruction.getDebugLoc();
        at && at.getLine() != 0 && at->getFile() == file)
      return std::pair(at.getLine(), at.getCol());
  return std::nullopt;
}

/// Extends `last`, the final block of the natural loop, to the final block of the loop statement,
/// whose source range is `text`. For a loop in a macro, that range starts and ends at one location.
BasicBlock *lastOfText(BasicBlock *last, const Loop::LocRange &text) {
  if (!text)
    return last;
  if (const DebugLoc &end = text.getEnd(); text.getStart() != end) {
    for (BasicBlock *block = last->getNextNode(); block; block = block->getNextNode())
      if (const auto start = startOf(*block, end->getFile())) {
        if (*start <= std::pair(text.getStart().getLine(), text.getStart().getCol()) ||
            *start >= std::pair(end.getLine(), end.getCol()))
          break;
        last = block;
      }
    return last;
  }
  int nesting = 1;
  for (BasicBlock *block = last->getNextNode(); block && (nesting += nestingChangeAt(*block)) > 0;
       block = block->getNextNode())
    if (block->getTerminator()->getDebugLoc() == text.getStart())
      last = block;
  return last;
}

/// Empty for a loop that was inlined from a library. LLVM would give the location of the call,
/// which all the library's code behind the loop has too.
Loop::LocRange sourceRangeOf(const Loop &loop) {
  const MDNode *properties = loop.getLoopID();
  return properties && any_of(properties->operands(), IsaPred<DILocation>) ? loop.getLocRange()
                                                                           : Loop::LocRange();
}

SourceLoop extentOf(const Loop &loop) {
  SmallSetVector<BasicBlock *, 16> text;
  unsigned left = loop.getNumBlocks();
  for (BasicBlock *block = loop.getHeader(); block && left != 0; block = block->getNextNode()) {
    text.insert(block);
    left -= loop.contains(block);
  }
  for (const BasicBlock *last = lastOfText(text.back(), sourceRangeOf(loop)); text.back() != last;)
    text.insert(text.back()->getNextNode());
  SourceLoop extent{loop.getHeader(), {}};
  // With `goto`, a cycle can have blocks before its header. It is then no loop of the source.
  for (BasicBlock *block : left == 0 ? text.getArrayRef() : loop.getBlocks())
    for (BasicBlock *next : successors(block))
      if (left == 0 ? !text.contains(next) : !loop.contains(next))
        extent.ends.push_back(next);
  return extent;
}

} // namespace

std::vector<SourceLoop> sourceLoopsOf(Function &function) {
  if (function.isDeclaration() || !function.hasFnAttribute(sourceOrderAttribute))
    return {};
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  std::vector<SourceLoop> extents;
  for (const Loop *loop : loops.getLoopsInPreorder())
    extents.push_back(extentOf(*loop));
  return extents;
}

} // namespace lanewise
