#include "ir/MemoryOrder.h"

#include "ir/Builtins.h"

using namespace llvm;

namespace lanewise {
namespace {

constexpr StringLiteral groupScopeMetadata = "lanewise.group_scope";

} // namespace

AtomicOrdering orderOf(const Instruction &atomic) {
  if (const auto *update = dyn_cast<AtomicRMWInst>(&atomic))
    return update->getOrdering();
  if (const auto *exchange = dyn_cast<AtomicCmpXchgInst>(&atomic))
    return exchange->getMergedOrdering();
  if (const auto *fence = dyn_cast<FenceInst>(&atomic))
    return fence->getOrdering();
  const auto *load = dyn_cast<LoadInst>(&atomic);
  const AtomicOrdering order = load ? load->getOrdering() : cast<StoreInst>(atomic).getOrdering();
  return isStrongerThanUnordered(order) ? order : AtomicOrdering::Monotonic;
}

bool ordersMemory(const Instruction &instruction) {
  if (const Builtin *entry = builtinOf(instruction))
    return entry->kind == BuiltinKind::Synchronization;
  return instruction.isAtomic() && isStrongerThanMonotonic(orderOf(instruction));
}

bool hasGroupScope(const Instruction &instruction) {
  return instruction.hasMetadata(groupScopeMetadata);
}

void setGroupScope(Instruction &instruction) {
  instruction.setMetadata(groupScopeMetadata, MDNode::get(instruction.getContext(), {}));
}

} // namespace lanewise
