#include "target/cpu/Rows.h"

#include "ir/Builtins.h"
#include "transform/Passes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

constexpr StringLiteral rowQueryName = "lanewise.row";

using BlockList = SetVector<BasicBlock *>;

/// Blocks that the rows pass through one after the other. `first` has one predecessor, and `last`
/// one successor, which has no phi.
struct SerialRegion {
  BlockList blocks;
  BasicBlock *first;
  BasicBlock *last;
};

/// The blocks on the paths from the end of `start` to `end`, without either.
BlockList blocksBetween(BasicBlock &start, const BasicBlock &end) {
  BlockList blocks;
  const auto follow = [&](BasicBlock *block) {
    for (BasicBlock *successor : successors(block))
      if (successor != &end)
        blocks.insert(successor);
  };
  follow(&start);
  for (size_t next = 0; next < blocks.size(); ++next)
    follow(blocks[next]);
  return blocks;
}

class RowJammer {
public:
  RowJammer(Function &function, unsigned rows) : function(function), copies(rows - 1) {}

  Error run() {
    // Each work-item has its own variables, and makes its own changes to memory.
    for (Instruction &instruction : instructions(function))
      if (isRowQuery(instruction) || isa<AllocaInst>(instruction) ||
          (instruction.mayHaveSideEffects() && !isBuiltinCall(instruction, BuiltinId::Barrier)))
        mark(instruction);
    while (!work.empty()) {
      Instruction *instruction = work.pop_back_val();
      if (isBuiltinCall(*instruction, BuiltinId::Barrier) ||
          (instruction->isTerminator() && !serial.contains(instruction->getParent()) &&
           !addRegionAround(*instruction->getParent())))
        return make_error<RowsDiffer>();
      for (User *user : instruction->users())
        mark(*cast<Instruction>(user));
    }
    repeat();
    return Error::success();
  }

private:
  static bool isRowQuery(const Instruction &instruction) {
    const auto *call = dyn_cast<CallInst>(&instruction);
    return call && call->getCalledOperand()->getName() == rowQueryName;
  }

  void mark(Instruction &instruction) {
    if (dependent.insert(&instruction))
      work.push_back(&instruction);
  }

  /// Climbs the dominator tree to a block from which all paths pass the branch's block or avoid it,
  /// and meet again, with no other way in.
  bool addRegionAround(BasicBlock &branching) {
    const DominatorTree dominators(function);
    const PostDominatorTree postDominators(function);
    BasicBlock *end = postDominators.getNode(&branching)->getIDom()->getBlock();
    for (const DomTreeNode *node = dominators.getNode(&branching); node; node = node->getIDom()) {
      BasicBlock &start = *node->getBlock();
      BasicBlock *after = postDominators.getNode(&start)->getIDom()->getBlock();
      end = end && after ? postDominators.findNearestCommonDominator(end, after) : nullptr;
      if (!end)
        return false;
      const BlockList blocks = blocksBetween(start, *end);
      if (!serial.contains(&start) && !blocks.contains(&start) &&
          (&start == &branching || blocks.contains(&branching)) &&
          all_of(blocks, [&](BasicBlock *block) { return dominators.dominates(&start, block); })) {
        addRegion(start, blocks, *end);
        return true;
      }
    }
    return false;
  }

  void addRegion(BasicBlock &start, BlockList blocks, BasicBlock &end) {
    BasicBlock *first = start.splitBasicBlock(start.getTerminator(), "row");
    blocks.insert(first);
    BlockList leaving;
    for (BasicBlock *block : predecessors(&end))
      if (blocks.contains(block))
        leaving.insert(block);
    BasicBlock *last = SplitBlockPredecessors(&end, leaving.getArrayRef(), ".row");
    last->splitBasicBlock(last->getTerminator(), "rows.done");
    blocks.insert(last);
    erase_if(regions, [&](const SerialRegion &inner) { return blocks.contains(inner.first); });
    for (BasicBlock *block : blocks) {
      serial.insert(block);
      for (Instruction &instruction : *block)
        mark(instruction);
    }
    regions.push_back({std::move(blocks), first, last});
  }

  void repeat() {
    std::vector<SmallVector<Instruction *>> clones(copies.size());
    SmallVector<Instruction *> queries;
    for (Instruction *instruction : dependent) {
      if (isRowQuery(*instruction))
        queries.push_back(instruction);
      if (serial.contains(instruction->getParent()))
        continue;
      Instruction *previous = instruction;
      for (auto [copy, list] : zip(copies, clones)) {
        Instruction *clone = list.emplace_back(instruction->clone());
        clone->insertAfter(std::exchange(previous, clone));
        copy[instruction] = clone;
      }
    }
    for (const SerialRegion &region : regions) {
      BasicBlock *previous = region.last;
      SmallVector<std::pair<BasicBlock *, BasicBlock *>> links;
      for (auto [copy, list] : zip(copies, clones)) {
        for (BasicBlock *block : region.blocks) {
          BasicBlock *clone = CloneBasicBlock(block, copy, "", &function);
          copy[block] = clone;
          append_range(list, make_pointer_range(*clone));
        }
        links.emplace_back(previous, cast<BasicBlock>(copy[region.first]));
        previous = cast<BasicBlock>(copy[region.last]);
      }
      for (const auto &[from, to] : links)
        from->getTerminator()->setSuccessor(0, to);
    }
    for (auto [copy, list] : zip(copies, clones))
      for (Instruction *clone : list)
        RemapInstruction(clone, copy, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
    for (Instruction *query : queries) {
      for (auto [index, copy] : enumerate(copies))
        answer(*cast<Instruction>(copy[query]), index + 1);
      answer(*query, 0);
    }
  }

  static void answer(Instruction &query, uint64_t row) {
    query.replaceAllUsesWith(ConstantInt::get(query.getType(), row));
    query.eraseFromParent();
  }

  Function &function;
  /// For each row but the first, from an original to its copy.
  std::vector<ValueToValueMapTy> copies;
  SetVector<Instruction *> dependent;
  SmallVector<Instruction *> work;
  std::vector<SerialRegion> regions;
  SmallPtrSet<const BasicBlock *, 16> serial;
};

} // namespace

Value *createRowQuery(IRBuilderBase &builder, unsigned rows) {
  if (rows == 1)
    return builder.getInt32(0);
  auto *query = cast<Function>(builder.GetInsertBlock()
                                   ->getModule()
                                   ->getOrInsertFunction(rowQueryName, builder.getInt32Ty())
                                   .getCallee());
  query->setDoesNotAccessMemory();
  query->setDoesNotThrow();
  query->setWillReturn();
  query->setSpeculatable();
  CallInst *call = builder.CreateCall(query);
  call->addRetAttr(Attribute::NoUndef);
  call->addRangeRetAttr(ConstantRange(APInt(32, 0), APInt(32, rows)));
  return call;
}

Error jamRows(Function &function, unsigned rows) {
  if (rows == 1)
    return Error::success();
  cantFail(runPasses(function, "mergereturn,loop-simplify"));
  return RowJammer(function, rows).run();
}

} // namespace lanewise::cpu
