#include "transform/WaitLoops.h"

#include "analysis/WarpMasks.h"
#include "ir/Builtins.h"
#include "transform/Interactions.h"
#include "transform/Iterations.h"
#include "transform/Retries.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/IteratedDominanceFrontier.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {
namespace {

using Values = SmallSetVector<const Value *, 8>;

bool isPoll(const Instruction &instruction) {
  return (builtinOf(instruction) || !isa<CallBase>(instruction)) &&
         InteractionFinder().of(instruction).polls;
}

const Value *writtenBy(const Instruction &write) {
  return write.getOperand(isa<StoreInst>(write) ? 0 : write.getNumOperands() - 1);
}

/// Whether the kernel stores a constant, or what a compare-and-swap expects, to the polled array.
bool isFreedAgain(const Instruction &poll) {
  const Value *array = getUnderlyingObject(addressOf(poll), /*MaxLookup=*/0);
  return any_of(instructions(*poll.getFunction()), [&](const Instruction &each) {
    const auto *update = dyn_cast<AtomicRMWInst>(&each);
    if (update ? !is_contained({AtomicRMWInst::Xchg, AtomicRMWInst::And}, update->getOperation())
               : !isa<StoreInst, AtomicCmpXchgInst>(each))
      return false;
    return (isa<Constant>(writtenBy(each)) ||
            (isa<AtomicCmpXchgInst>(poll) && writtenBy(each) == poll.getOperand(1))) &&
           getUnderlyingObject(addressOf(each), /*MaxLookup=*/0) == array;
  });
}

class LoopPolls {
public:
  LoopPolls(const Loop &loop, PostDominatorTree &postDominators)
      : loop(loop), postDominators(postDominators) {
    loop.getLoopLatches(latches);
    erase_if(latches, [](BasicBlock *latch) { return hasUntakenBackEdge(*latch); });
    for (BasicBlock *block : loop.blocks())
      append_range(body, make_pointer_range(*block));
  }

  SmallVector<Instruction *, 1> find() const {
    SmallVector<Instruction *, 1> polls;
    if (latches.empty() || none_of(make_pointee_range(body), isPoll) || onlyRetries(loop))
      return polls;
    const Values deciding = decidingExits();
    for (Instruction *each : body)
      if (deciding.contains(each) && isPoll(*each) && !drawsTicket(*each) && revisits(*each))
        polls.push_back(each);
    return polls;
  }

private:
  const Instruction *inLoop(const Value *value) const {
    const auto *instruction = dyn_cast<Instruction>(value);
    return instruction && loop.contains(instruction) ? instruction : nullptr;
  }

  bool isCarried(const Value *value) const {
    return isa<PHINode>(value) && cast<PHINode>(value)->getParent() == loop.getHeader();
  }

  /// Adds the branches of the loop on which the block is control dependent.
  void addDeciders(const BasicBlock &block, Values &values) const {
    ReverseIDFCalculator frontier(postDominators);
    const SmallPtrSet<BasicBlock *, 1> defining{const_cast<BasicBlock *>(&block)};
    frontier.setDefiningBlocks(defining);
    SmallVector<BasicBlock *> deciders;
    frontier.calculate(deciders);
    for (const BasicBlock *decider : deciders)
      if (loop.contains(decider))
        values.insert(decider->getTerminator());
  }

  /// The backward slice of the loop's exits, through data, control and memory.
  Values decidingExits() const {
    Values slice;
    SmallPtrSet<const BasicBlock *, 8> controlled;
    const auto addControlOf = [&](const BasicBlock *block) {
      if (loop.contains(block) && controlled.insert(block).second)
        addDeciders(*block, slice);
    };
    for (const BasicBlock *block : loop.blocks()) {
      if (!loop.isLoopExiting(block))
        continue;
      if (!hasUntakenBackEdge(*block)) {
        slice.insert(block->getTerminator());
      } else if (!loop.contains(block->getTerminator()->getSuccessor(0))) {
        // This ends an exit path (ExitPaths.h). Whether a lane takes it is decided earlier, where
        // the lane misses the loop's real latches.
        for (const BasicBlock *latch : latches) {
          slice.insert(latch->getTerminator());
          addControlOf(latch);
        }
      }
    }
    for (size_t next = 0; next < slice.size(); ++next) {
      const Instruction *member = inLoop(slice[next]);
      if (!member)
        continue;
      slice.insert_range(member->operand_values());
      addControlOf(member->getParent());
      if (const auto *phi = dyn_cast<PHINode>(member))
        for (const BasicBlock *from : phi->blocks()) {
          addControlOf(from);
          slice.insert(from->getTerminator());
        }
      if (isa<LoadInst>(member))
        for (const Instruction *each : body)
          if (isa<StoreInst>(each) &&
              getUnderlyingObject(addressOf(*each)) == getUnderlyingObject(addressOf(*member)))
            slice.insert(each);
    }
    return slice;
  }

  static std::optional<APInt> stepOf(const Instruction &instruction) {
    const auto *update = dyn_cast<AtomicRMWInst>(&instruction);
    const auto *amount = update ? dyn_cast<ConstantInt>(update->getValOperand()) : nullptr;
    if (amount && update->getOperation() == AtomicRMWInst::Add)
      return amount->getValue().sext(128);
    // CUDA's `atomicSub` adds the negated operand.
    if (const APInt *negated = nullptr; update && update->getOperation() == AtomicRMWInst::Add &&
                                        match(update->getValOperand(), m_Neg(m_APInt(negated))))
      return -negated->sext(128);
    if (amount && update->getOperation() == AtomicRMWInst::Sub)
      return -amount->getValue().sext(128);
    return std::nullopt;
  }

  /// Whether the poll counts, and the loop does not undo that as it would for a semaphore.
  bool drawsTicket(const Instruction &poll) const {
    using Atomic = AtomicRMWInst;
    const auto *update = dyn_cast<Atomic>(&poll);
    if (!update || !changesMemory(poll) ||
        !is_contained({Atomic::Add, Atomic::Sub, Atomic::FAdd, Atomic::UIncWrap, Atomic::UDecWrap},
                      update->getOperation()))
      return false;
    const std::optional<APInt> step = stepOf(poll);
    return !step || none_of(body, [&](const Instruction *other) {
      return stepOf(*other) == -*step &&
             getUnderlyingObject(addressOf(*other)) == getUnderlyingObject(addressOf(poll));
    });
  }

  /// What the value is computed from in one iteration, itself included.
  Values inputsOf(const Value &value) const {
    Values inputs;
    inputs.insert(&value);
    for (size_t next = 0; next < inputs.size(); ++next)
      if (const Instruction *input = inLoop(inputs[next]); input && !isCarried(input))
        inputs.insert_range(input->operand_values());
    return inputs;
  }

  /// Whether the poll may read one address again and again. A loop may also go round a ring of
  /// flags or locks. It differs from one that probes a hash table in writing no key, or in slots
  /// that become free again.
  bool revisits(const Instruction &poll) const {
    const bool writesData =
        changesMemory(poll) && !isa<Constant>(writtenBy(poll)) && !isFreedAgain(poll);
    return all_of(inputsOf(addressOf(poll) ? *addressOf(poll) : poll), [&](const Value *input) {
      if (isa<AtomicRMWInst>(input) && inLoop(input) && drawsTicket(*cast<Instruction>(input)))
        return false;
      return !isCarried(input) || any_of(latches, [&](const BasicBlock *latch) {
        const Value &next = *cast<PHINode>(input)->getIncomingValueForBlock(latch);
        return sourcesOf(next, loop, /*carried=*/false).contains(input) ||
               (!writesData && goesRound(*input, next));
      });
    });
  }

  /// Whether a variable that changes in each iteration is neither a counter nor read from memory.
  bool goesRound(const Value &variable, const Value &next) const {
    const auto isStep = [&](const Value *each) {
      using Op = Instruction;
      const auto *step = dyn_cast<Instruction>(each);
      return step &&
             (isa<GetElementPtrInst>(step) || step->isShift() ||
              is_contained({Op::Add, Op::Sub, Op::Mul, Op::UDiv, Op::SDiv}, step->getOpcode())) &&
             any_of(step->operand_values(), [&](const Value *operand) {
               return sourcesOf(*operand, loop, /*carried=*/false).contains(&variable);
             });
    };
    return !all_of(sourcesOf(next, loop, /*carried=*/false), isStep) &&
           none_of(inputsOf(next), [&](const Value *input) {
             return inLoop(input) && addressOf(*cast<Instruction>(input));
           });
  }

  const Loop &loop;
  PostDominatorTree &postDominators;
  SmallVector<BasicBlock *> latches;
  SmallVector<Instruction *> body;
};

} // namespace

const Value *addressOf(const Instruction &access) {
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(access) ? access.getOperand(0)
                                                       : getLoadStorePointerOperand(&access);
}

bool changesMemory(const Instruction &poll) {
  using Atomic = AtomicRMWInst;
  if (const auto *swap = dyn_cast<AtomicCmpXchgInst>(&poll))
    return !computeSame(*swap->getCompareOperand(), *swap->getNewValOperand());
  const auto *update = dyn_cast<Atomic>(&poll);
  return update && (!match(update->getValOperand(), m_CombineOr(m_Zero(), m_Neg(m_Zero()))) ||
                    is_contained({Atomic::Xchg, Atomic::And}, update->getOperation()));
}

std::vector<WaitLoop> findWaitLoops(Function &function, const LoopInfo &loops) {
  std::vector<WaitLoop> found;
  if (loops.empty() || !InteractionFinder().of(function).polls)
    return found;
  PostDominatorTree postDominators(function);
  for (Loop *loop : loops.getLoopsInPreorder())
    if (auto polls = LoopPolls(*loop, postDominators).find(); !polls.empty())
      found.push_back({loop, std::move(polls)});
  return found;
}

} // namespace lanewise
