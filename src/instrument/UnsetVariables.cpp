#include "instrument/UnsetVariables.h"

#include "abi/Variables.h"
#include "instrument/ProbeWriter.h"
#include "ir/KernelIR.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr StringLiteral markerMetadata = "lanewise.unset_variable";

bool holdsHandle(const Type &type) {
  return type.isTargetExtTy() ||
         any_of(type.subtypes(), [](const Type *part) { return holdsHandle(*part); });
}

/// Whether the first use, as for a parameter's variable, is a store to all of it.
bool isSetAtOnce(const AllocaInst &variable) {
  const Instruction *first = nullptr;
  for (SmallVector<const User *> pending(variable.users()); !pending.empty();)
    if (const auto *use = cast<Instruction>(pending.pop_back_val()); isa<AddrSpaceCastInst>(use))
      append_range(pending, use->users());
    else if (use->getParent() == variable.getParent() && (!first || use->comesBefore(first)))
      first = use;
  const auto *store = dyn_cast_or_null<StoreInst>(first);
  return store && store->getPointerOperand()->stripPointerCasts() == &variable &&
         !variable.isArrayAllocation() &&
         store->getValueOperand()->getType() == variable.getAllocatedType();
}

} // namespace

void markUnsetVariables(Function &function) {
  if (function.isDeclaration())
    return;
  BasicBlock &entry = function.getEntryBlock();
  for (Instruction &instruction : entry) {
    auto *variable = dyn_cast<AllocaInst>(&instruction);
    if (!variable || holdsHandle(*variable->getAllocatedType()) || isSetAtOnce(*variable))
      continue;
    // The inliner hoists only an unbroken run of allocas.
    Instruction *place = variable;
    while (isa<AllocaInst>(place))
      place = place->getNextNode();
    IRBuilder<> builder(place);
    auto *marker = cast<Instruction>(builder.CreateFreeze(PoisonValue::get(builder.getInt8Ty())));
    marker->setMetadata(markerMetadata, stringNode(function.getContext(), sourceNameOf(*variable)));
    builder.CreateMemSet(variable, marker, *variable->getAllocationSize(function.getDataLayout()),
                         variable->getAlign());
  }
}

std::optional<StringRef> unsetVariableOf(const Value &value) {
  const auto *marker = dyn_cast<FreezeInst>(&value);
  const MDNode *name = marker ? marker->getMetadata(markerMetadata) : nullptr;
  return name ? std::optional(stringOf(name)) : std::nullopt;
}

bool isUnsetFill(const Instruction &instruction) {
  const auto *fill = dyn_cast<MemSetInst>(&instruction);
  return fill && unsetVariableOf(*fill->getValue());
}

void removeUnsetMarkers(Function &kernel) {
  for (Instruction &instruction : make_early_inc_range(instructions(kernel)))
    if (isUnsetFill(instruction))
      instruction.eraseFromParent();
  for (Instruction &instruction : make_early_inc_range(instructions(kernel)))
    if (unsetVariableOf(instruction)) {
      instruction.replaceAllUsesWith(Constant::getNullValue(instruction.getType()));
      instruction.eraseFromParent();
    }
}

} // namespace lanewise
