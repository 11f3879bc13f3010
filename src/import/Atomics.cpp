// The atomic functions of OpenCL C 1.x, which are relaxed, and those modelled on C11. Every memory
// scope is taken as the widest, and a narrower one is only noted.
#include "import/Expand.h"
#include "ir/MemoryOrder.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise {
namespace {

using AtomicUpdate = AtomicRMWInst::BinOp;

std::optional<AtomicUpdate> operationNamed(StringRef name, const OpenCLCall &call) {
  const auto choose = [&](AtomicUpdate forFloat, AtomicUpdate forSigned, AtomicUpdate forUnsigned) {
    return call[1]->getType()->isFloatingPointTy() ? forFloat
           : call.isSigned(0)                      ? forSigned
                                                   : forUnsigned;
  };
  return StringSwitch<std::optional<AtomicUpdate>>(name)
      .Case("add", choose(AtomicUpdate::FAdd, AtomicUpdate::Add, AtomicUpdate::Add))
      .Case("sub", choose(AtomicUpdate::FSub, AtomicUpdate::Sub, AtomicUpdate::Sub))
      .Case("min", choose(AtomicUpdate::FMin, AtomicUpdate::Min, AtomicUpdate::UMin))
      .Case("max", choose(AtomicUpdate::FMax, AtomicUpdate::Max, AtomicUpdate::UMax))
      .Case("and", AtomicUpdate::And)
      .Case("or", AtomicUpdate::Or)
      .Case("xor", AtomicUpdate::Xor)
      .Cases({"xchg", "exchange"}, AtomicUpdate::Xchg)
      .Default(std::nullopt);
}

/// Reads the `memory_order` operand at `index`. If it is absent or not constant, returns seq_cst.
AtomicOrdering orderAt(const OpenCLCall &call, size_t index) {
  const auto *order = index < call.operands.size() ? dyn_cast<ConstantInt>(call[index]) : nullptr;
  switch (order ? AtomicOrderingCABI(order->getLimitedValue(5)) : AtomicOrderingCABI::seq_cst) {
  case AtomicOrderingCABI::relaxed:
    return AtomicOrdering::Monotonic;
  case AtomicOrderingCABI::acquire:
    return AtomicOrdering::Acquire;
  case AtomicOrderingCABI::release:
    return AtomicOrdering::Release;
  case AtomicOrderingCABI::acq_rel:
    return AtomicOrdering::AcquireRelease;
  default:
    return AtomicOrdering::SequentiallyConsistent;
  }
}

Value *store(IRBuilderBase &builder, Value *pointer, Value *value, AtomicOrdering order) {
  StoreInst *instruction = builder.CreateStore(value, pointer);
  instruction->setAtomic(oneWayOrder(order, AtomicOrdering::Release));
  return instruction;
}

/// `expected` is in memory, and receives the old value on failure. Floats compare as their bits.
Value *compareExchange(const OpenCLCall &call) {
  IRBuilderBase &builder = call.builder;
  Type *bits = builder.getIntNTy(call[2]->getType()->getScalarSizeInBits());
  Value *expected = builder.CreateLoad(bits, call[1]);
  Value *pair = builder.CreateAtomicCmpXchg(call[0], expected, builder.CreateBitCast(call[2], bits),
                                            {}, orderAt(call, 3),
                                            oneWayOrder(orderAt(call, 4), AtomicOrdering::Acquire));
  Value *old = builder.CreateExtractValue(pair, 0);
  Value *succeeded = builder.CreateExtractValue(pair, 1);
  // `*expected` may be written only on failure, since it may alias the atomic object or be shared.
  // For a private variable the store is harmless on success, so it needs no branch.
  if (isa<AllocaInst>(getUnderlyingObject(call[1]))) {
    builder.CreateStore(old, call[1]);
    return succeeded;
  }
  Instruction *rest = &*builder.GetInsertPoint();
  builder.SetInsertPoint(SplitBlockAndInsertIfElse(succeeded, rest, /*Unreachable=*/false));
  builder.CreateStore(old, call[1]);
  builder.SetInsertPoint(rest);
  return succeeded;
}

Value *expandC11(const OpenCLCall &call, StringRef name) {
  IRBuilderBase &builder = call.builder;
  if (name == "init" && call.takes("pT"))
    return builder.CreateStore(call[1], call[0]);
  if (name == "load" && call.takes("p*") && call.result->isSingleValueType()) {
    LoadInst *load = builder.CreateLoad(call.result, call[0]);
    load->setAtomic(oneWayOrder(orderAt(call, 1), AtomicOrdering::Acquire));
    return load;
  }
  if (name == "store" && call.takes("pT*"))
    return store(builder, call[0], call[1], orderAt(call, 2));
  if (name == "flag_clear" && call.takes("p*"))
    return store(builder, call[0], builder.getInt32(0), orderAt(call, 1));
  if (name == "flag_test_and_set" && call.takes("p*"))
    return builder.CreateIsNotNull(builder.CreateAtomicRMW(
        AtomicUpdate::Xchg, call[0], builder.getInt32(1), {}, orderAt(call, 1)));
  if (name.starts_with("compare_exchange_") && call.takes("ppT*"))
    return compareExchange(call);
  if (name == "work_item_fence" && call.takes("uuu"))
    return callBuiltin(builder, builtin(BuiltinId::MemFence), {call[0]}, nullptr);
  if ((name.consume_front("fetch_") || name == "exchange") && call.takes("pT*"))
    if (const std::optional<AtomicUpdate> operation = operationNamed(name, call))
      return builder.CreateAtomicRMW(*operation, call[0], call[1], {}, orderAt(call, 2));
  return nullptr;
}

Value *expandRelaxed(const OpenCLCall &call, StringRef name) {
  IRBuilderBase &builder = call.builder;
  constexpr AtomicOrdering relaxed = AtomicOrdering::Monotonic;
  if ((name == "inc" || name == "dec") && call.takes("p") && call.result->isIntegerTy())
    return builder.CreateAtomicRMW(name == "inc" ? AtomicUpdate::Add : AtomicUpdate::Sub, call[0],
                                   ConstantInt::get(call.result, 1), {}, relaxed);
  if (name == "cmpxchg" && call.takes("pu="))
    return builder.CreateExtractValue(
        builder.CreateAtomicCmpXchg(call[0], call[1], call[2], {}, relaxed, relaxed), 0);
  if (call.takes("pT"))
    if (const std::optional<AtomicUpdate> operation = operationNamed(name, call))
      return builder.CreateAtomicRMW(*operation, call[0], call[1], {}, relaxed);
  return nullptr;
}

/// Whether the call ends in `memory_scope_work_group` or `memory_scope_sub_group`.
bool namesGroupScope(const OpenCLCall &call, StringRef name) {
  constexpr uint64_t workGroup = 1, subgroup = 4;
  const size_t withScope =
      name.starts_with("compare_exchange_")                                      ? 6
      : name == "load" || name == "work_item_fence" || name.starts_with("flag_") ? 3
                                                                                 : 4;
  const auto *scope =
      call.operands.size() == withScope ? dyn_cast<ConstantInt>(call.operands.back()) : nullptr;
  return scope && (scope->equalsInt(workGroup) || scope->equalsInt(subgroup));
}

} // namespace

AtomicOrdering oneWayOrder(AtomicOrdering order, AtomicOrdering oneWay) {
  return order == AtomicOrdering::Monotonic || order == oneWay
             ? order
             : AtomicOrdering::SequentiallyConsistent;
}

Value *expandAtomic(const OpenCLCall &call) {
  StringRef name = call.name;
  if (!name.consume_front("atomic_") && !name.consume_front("atom_"))
    return nullptr;
  const bool isExplicit = name.consume_back("_explicit");
  Instruction &original = *call.builder.GetInsertPoint();
  BasicBlock &block = *original.getParent();
  Instruction *before = original.getPrevNode();
  Value *result = expandC11(call, name);
  if (result && (isExplicit || name == "work_item_fence") && namesGroupScope(call, name))
    for (Instruction &each :
         make_range(before ? std::next(before->getIterator()) : block.begin(), block.end())) {
      if (&each == &original)
        break;
      if (each.isAtomic() || isBuiltinCall(each, BuiltinId::MemFence))
        setGroupScope(each);
    }
  return result ? result : expandRelaxed(call, name);
}

} // namespace lanewise
