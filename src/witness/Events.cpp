#include "witness/Events.h"

#include "analysis/WarpMasks.h"
#include "ir/Builtins.h"
#include "ir/KernelIR.h"
#include "ir/MemoryOrder.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise::witness {
namespace {

/// A longer copy is not followed.
constexpr uint64_t longestAccess = 256;

const Value *withoutCasts(const Value &value) {
  const Value *inner = &value;
  while (isa<CastInst, FreezeInst>(inner))
    inner = cast<Instruction>(inner)->getOperand(0);
  return inner;
}

class EventFinder {
public:
  EventFinder(Expressions &expressions, Objects &objects)
      : expressions(expressions), objects(objects) {}

  void visit(const Instruction &instruction) {
    const DataLayout &layout = instruction.getDataLayout();
    const auto bytesIn = [&](const Value *value) {
      return layout.getTypeStoreSize(value->getType());
    };
    if (const auto *load = dyn_cast<LoadInst>(&instruction)) {
      addAccess(Event::Load, instruction, *load->getPointerOperand(), bytesIn(load));
    } else if (const auto *store = dyn_cast<StoreInst>(&instruction)) {
      if (addAccess(Event::Store, instruction, *store->getPointerOperand(),
                    bytesIn(store->getValueOperand())))
        describeValue(*store->getValueOperand());
    } else if (const auto *update = dyn_cast<AtomicRMWInst>(&instruction)) {
      addAccess(Event::Store, instruction, *update->getPointerOperand(), bytesIn(update));
    } else if (const auto *fill = dyn_cast<MemIntrinsic>(&instruction)) {
      addFill(*fill);
    } else if (isBuiltinCall(instruction, BuiltinId::WarpMask)) {
      const Instruction &operation = *maskedOperation(instruction);
      const bool shuffles = isBuiltinCall(operation, BuiltinId::SubGroupShuffle);
      events.push_back({Event::WarpMask, &instruction,
                        expressions.nodeOf(*instruction.getOperand(0)),
                        shuffles ? expressions.nodeOf(*operation.getOperand(1)) : unknown});
    } else if (const Ordering ordering = orderingOf(instruction); ordering != Ordering::Nobody) {
      events.push_back({ordering == Ordering::WorkGroup ? Event::Barrier : Event::SubgroupBarrier,
                        &instruction});
    }
  }

  std::vector<Event> events;

private:
  bool addAccess(Event::Kind kind, const Instruction &instruction, const Value &pointer,
                 uint64_t bytes) {
    const auto behind = objectsBehind(pointer);
    Event event{kind, &instruction};
    event.isShared = any_of(behind, [&](const Value *each) { return objects.isShared(*each); });
    event.testsBounds =
        any_of(behind, [&](const Value *each) { return objects.hasKnownSize(*each); });
    if (!(event.isShared || event.testsBounds) || bytes == 0 || bytes > longestAccess)
      return false;
    event.isLocal = any_of(behind, [](const Value *each) { return spaceOf(*each) == LocalSpace; });
    // A volatile access to global memory is relaxed, as in PTX.
    event.isAtomic = instruction.isAtomic() || (instruction.isVolatile() && !event.isLocal);
    event.bytes = bytes;
    event.subject = expressions.nodeOf(pointer);
    events.push_back(event);
    return event.isShared;
  }

  void addFill(const MemIntrinsic &fill) {
    const auto *length = dyn_cast<ConstantInt>(fill.getLength());
    const auto *copy = dyn_cast<MemTransferInst>(&fill);
    if (!length)
      return;
    if (copy)
      addAccess(Event::Load, fill, *copy->getRawSource(), length->getLimitedValue());
    if (addAccess(Event::Store, fill, *fill.getRawDest(), length->getLimitedValue()))
      copy ? describeSource(*copy->getRawSource()) : describeValue(*fill.getArgOperand(1));
  }

  void describeValue(const Value &value) {
    if (const auto *load = dyn_cast<LoadInst>(withoutCasts(value)))
      describeSource(*load->getPointerOperand());
    else if (!value.getType()->isVectorTy() || isa<ConstantAggregateZero>(value))
      events.back().detail = expressions.nodeOf(value);
  }

  void describeSource(const Value &pointer) {
    if (all_of(objectsBehind(pointer), [&](const Value *each) {
          return isa<Argument>(each) ? spaceOf(*each) != LocalSpace
                                     : objects.isReadOnly(*each) && !tableOf(*each);
        })) {
      events.back().detail = expressions.nodeOf(pointer);
      events.back().isDetailAddress = true;
    }
  }

  Expressions &expressions;
  Objects &objects;
};

/// Whether it is a compare-and-swap that expects what an earlier attempt has found, and so waits
/// for nobody.
bool isRetry(const Instruction &instruction) {
  const auto *swap = dyn_cast<AtomicCmpXchgInst>(&instruction);
  if (!swap)
    return false;
  const auto *expected = dyn_cast<PHINode>(withoutCasts(*swap->getCompareOperand()));
  return expected && any_of(expected->incoming_values(), [&](const Value *input) {
           const auto *found = dyn_cast<ExtractValueInst>(withoutCasts(*input));
           return found && found->getAggregateOperand() == swap;
         });
}

} // namespace

std::vector<Event> eventsOf(const BasicBlock &block, Expressions &expressions, Objects &objects) {
  EventFinder finder(expressions, objects);
  for (const Instruction &instruction : block)
    finder.visit(instruction);
  return std::move(finder.events);
}

Ordering orderingOf(const Instruction &instruction) {
  if (const Builtin *builtin = builtinOf(instruction))
    return builtin->convergence == Scope::WorkGroup    ? Ordering::WorkGroup
           : builtin->id == BuiltinId::SubGroupBarrier ? Ordering::Subgroup
                                                       : Ordering::Nobody;
  // A function that was not inlined may hold a barrier.
  return isa<CallBase>(instruction) && !isa<IntrinsicInst>(instruction) ? Ordering::WorkGroup
                                                                        : Ordering::Nobody;
}

bool hasHandOffs(const Function &kernel, const CycleInfo &cycles,
                 function_ref<bool(const Cycle &)> isDataLoop) {
  bool hasFence = false, polls = false;
  for (const Instruction &instruction : instructions(kernel)) {
    if (isBuiltinCall(instruction, BuiltinId::NamedBarrier) ||
        isBuiltinCall(instruction, BuiltinId::GridBarrier))
      return true;
    hasFence |= ordersMemory(instruction) && orderingOf(instruction) == Ordering::Nobody;
    const bool isVolatileLoad = isa<LoadInst>(instruction) && instruction.isVolatile();
    if (isRetry(instruction))
      continue;
    if (!isVolatileLoad && !(instruction.isAtomic() && instruction.hasAtomicLoad()))
      continue;
    for (const Cycle *cycle = cycles.getCycle(instruction.getParent()); cycle;
         cycle = cycle->getParentCycle())
      if (isDataLoop(*cycle)) {
        polls = true;
        hasFence |= isVolatileLoad;
      }
  }
  return polls && hasFence;
}

} // namespace lanewise::witness
