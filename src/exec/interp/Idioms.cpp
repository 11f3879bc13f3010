#include "exec/interp/Idioms.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace lanewise::interp {
namespace {

using Values = SmallSetVector<const Value *, 8>;
using Blocks = SmallPtrSet<const BasicBlock *, 8>;

/// The values that `step` reaches from `start`, in any number of steps.
Values closure(const Value &start, function_ref<void(const Value &, Values &)> step) {
  Values values;
  values.insert(&start);
  for (size_t index = 0; index < values.size(); ++index)
    step(*values[index], values);
  return values;
}

/// The private variable that a load or a store accesses, or null.
const AllocaInst *variableOf(const Value &access) {
  const Value *pointer = getLoadStorePointerOperand(&access);
  while (pointer && isa<GetElementPtrInst, AddrSpaceCastInst>(pointer))
    pointer = cast<Instruction>(pointer)->getOperand(0);
  return dyn_cast_or_null<AllocaInst>(pointer);
}

template <typename LoadOrStore>
SmallVector<const LoadOrStore *> accessesTo(const AllocaInst &variable) {
  SmallVector<const LoadOrStore *> accesses;
  for (const Instruction &instruction : instructions(*variable.getFunction()))
    if (isa<LoadOrStore>(instruction) && variableOf(instruction) == &variable)
      accesses.push_back(cast<LoadOrStore>(&instruction));
  return accesses;
}

/// Adds the values that `value` may be a copy of. A load of a private variable leads to the stores,
/// and a call to the returns, and these lead to their operands.
void addSources(const Value &value, Values &sources) {
  if (const auto *argument = dyn_cast<Argument>(&value)) {
    for (const User *user : argument->getParent()->users())
      if (const auto *call = dyn_cast<CallInst>(user))
        sources.insert(call->getArgOperand(argument->getArgNo()));
  } else if (const auto *call = dyn_cast<CallInst>(&value)) {
    for (const BasicBlock &block : *call->getCalledFunction())
      if (isa<ReturnInst>(block.getTerminator()) && !call->getType()->isVoidTy())
        sources.insert(block.getTerminator());
  } else if (isa<LoadInst>(value) && variableOf(value)) {
    sources.insert_range(accessesTo<StoreInst>(*variableOf(value)));
  } else if (const auto *phi = dyn_cast<PHINode>(&value)) {
    sources.insert_range(phi->operand_values());
  } else if (const auto *select = dyn_cast<SelectInst>(&value)) {
    sources.insert_range(drop_begin(select->operand_values()));
  } else if (isa<StoreInst, ReturnInst, BitCastOperator, AddrSpaceCastOperator>(value)) {
    sources.insert(cast<User>(value).getOperand(0));
  }
}

/// Includes the variables and the parameters that the pointer may point into.
Values basesOf(const Value &pointer) {
  return closure(pointer, [](const Value &value, Values &bases) {
    addSources(value, bases);
    if (const auto *gep = dyn_cast<GEPOperator>(&value))
      bases.insert(gep->getPointerOperand());
  });
}

bool isSharedRead(const Value &value) {
  return isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(value) && !variableOf(value);
}

/// Adds the branches of the loop on which the block is control dependent.
void addDeciders(const BasicBlock &block, const Blocks &loop, const PostDominatorTree &after,
                 Values &deciders) {
  for (const BasicBlock *other : loop)
    if (!after.properlyDominates(&block, other) &&
        any_of(successors(other), [&](const auto *next) { return after.dominates(&block, next); }))
      deciders.insert(other->getTerminator());
}

/// What an exit branch depends on in its loop, and in the functions that are called from there.
Values sliceOf(const Instruction &exit, const Blocks &loop, const PostDominatorTree &after) {
  return closure(exit, [&](const Value &value, Values &slice) {
    const auto *instruction = dyn_cast<Instruction>(&value);
    if (!instruction || isSharedRead(value))
      return;
    Values next;
    addSources(value, next);
    next.insert_range(instruction->operand_values());
    if (const auto *phi = dyn_cast<PHINode>(instruction))
      for (const BasicBlock *from : phi->blocks())
        next.insert(from->getTerminator());
    if (loop.contains(instruction->getParent()))
      addDeciders(*instruction->getParent(), loop, after, next);
    for (const Value *each : next)
      if (const auto *source = dyn_cast<Instruction>(each))
        if (source->getFunction() != exit.getFunction() || loop.contains(source->getParent()))
          slice.insert(source);
  });
}

void findPolled(const DecodedFunction &routine, Function &function,
                DenseSet<const Value *> &polled) {
  std::map<unsigned, Blocks> loops;
  for (const DecodedBlock &block : routine.blocks)
    for (const unsigned cycle : block.cycles)
      if (block.block)
        loops[cycle].insert(block.block);
  const PostDominatorTree after(function);
  for (const Blocks &loop : make_second_range(loops))
    for (const BasicBlock *block : loop) {
      if (all_of(successors(block), [&](const BasicBlock *next) { return loop.contains(next); }))
        continue;
      for (const Value *value : sliceOf(*block->getTerminator(), loop, after))
        if (const auto &read = cast<Instruction>(*value);
            isSharedRead(read) && (read.isAtomic() || read.isVolatile()))
          polled.insert_range(basesOf(*read.getOperand(0)));
    }
}

/// Looks through the copies that can have only one source.
const Value &originOf(const Value &value) {
  return *closure(value, [](const Value &each, Values &chain) {
            Values sources;
            addSources(each, sources);
            if (sources.size() == 1)
              chain.insert(sources.front());
          }).back();
}

/// Whether both are computed in the same way from the same variables.
bool isSameExpression(const Value &left, const Value &right, unsigned depth = 8) {
  const Value &first = originOf(left), &second = originOf(right);
  if (&first == &second)
    return true;
  const auto *one = dyn_cast<Instruction>(&first), *other = dyn_cast<Instruction>(&second);
  return one && other && depth != 0 && !isa<AllocaInst, PHINode>(one) &&
         one->isSameOperationAs(other) &&
         all_of(zip(one->operand_values(), other->operand_values()), [&](auto pair) {
           return isSameExpression(*std::get<0>(pair), *std::get<1>(pair), depth - 1);
         });
}

/// Whether something made from the load may be stored where others see it, without the
/// compare-and-swap having run.
bool escapes(const LoadInst &load, const AtomicCmpXchgInst &swap) {
  if (load.getFunction() != swap.getFunction())
    return false;
  const DominatorTree before(const_cast<Function &>(*load.getFunction()));
  const Values dependents = closure(load, [&](const Value &value, Values &found) {
    if (isa<StoreInst>(value) && variableOf(value))
      found.insert_range(accessesTo<LoadInst>(*variableOf(value)));
    else if (&value != &swap)
      found.insert_range(value.users());
  });
  return any_of(dependents, [&](const Value *value) {
    return isa<StoreInst>(value) && !variableOf(*value) &&
           !before.dominates(&swap, cast<StoreInst>(value));
  });
}

void findGuesses(const AtomicCmpXchgInst &swap, DenseSet<const Value *> &guesses) {
  for (const Value *source : closure(*swap.getCompareOperand(), addSources))
    if (const auto *load = dyn_cast<LoadInst>(source))
      if (load->isSimple() && !variableOf(*load) &&
          isSameExpression(*load->getPointerOperand(), *swap.getPointerOperand()) &&
          !escapes(*load, swap))
        guesses.insert(load);
}

} // namespace

Idioms::Idioms(const Code &code) {
  for (const DecodedFunction &routine : code.routines) {
    // LLVM's dominator trees take a function that is not const, but do not change it.
    auto &function = const_cast<Function &>(*routine.blocks.front().block->getParent());
    findPolled(routine, function, polled);
    for (const Instruction &instruction : instructions(function))
      if (const auto *swap = dyn_cast<AtomicCmpXchgInst>(&instruction))
        findGuesses(*swap, guesses);
  }
}

bool drawsTicket(const Instruction &atomic) {
  const auto *update = dyn_cast<AtomicRMWInst>(&atomic);
  if (!update || update->use_empty())
    return false;
  const auto *constant = dyn_cast<Constant>(update->getValOperand());
  return is_contained({AtomicRMWInst::Add, AtomicRMWInst::Sub, AtomicRMWInst::UIncWrap,
                       AtomicRMWInst::UDecWrap},
                      update->getOperation()) &&
         !(constant && constant->isNullValue());
}

unsigned spacesFencedBefore(const Instruction &barrier) {
  unsigned spaces = 0;
  for (const Instruction *each = barrier.getPrevNode(); each; each = each->getPrevNode()) {
    if (!isBuiltinCall(*each, BuiltinId::MemFence)) {
      if (each->mayReadOrWriteMemory())
        break;
    } else if (const auto *flags = dyn_cast<ConstantInt>(each->getOperand(0))) {
      spaces |= flags->getZExtValue();
    }
  }
  return spaces;
}

} // namespace lanewise::interp
