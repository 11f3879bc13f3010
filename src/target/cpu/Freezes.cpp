#include "target/cpu/Freezes.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

constexpr size_t fewFreezes = 32;

/// Without its flags, the instruction's result is poison only if an operand is.
bool onlyPassesPoisonOn(const Instruction &instruction) {
  return isa<BinaryOperator, CastInst, CmpInst, SelectInst>(instruction) &&
         !canCreateUndefOrPoison(cast<Operator>(&instruction), /*ConsiderFlagsAndMetadata=*/false);
}

class FreezeHoister {
public:
  explicit FreezeHoister(Function &function) : entry(function.getEntryBlock()) {}

  void remove(FreezeInst &freeze) {
    SmallVector<Use *> pending = {&freeze.getOperandUse(0)};
    while (!pending.empty()) {
      Use &use = *pending.pop_back_val();
      auto *source = dyn_cast<Instruction>(use.get());
      if (!source || !onlyPassesPoisonOn(*source)) {
        use.set(frozen(*use.get()));
      } else if (defined.insert(source).second) {
        source->dropPoisonGeneratingAnnotations();
        append_range(pending, make_pointer_range(source->operands()));
      }
    }
    freeze.replaceAllUsesWith(freeze.getOperand(0));
    freeze.eraseFromParent();
  }

private:
  Value *frozen(Value &value) {
    if (isa<Constant, FreezeInst>(value) && isGuaranteedNotToBeUndefOrPoison(&value))
      return &value;
    Value *&result = freezeOf[&value];
    if (!result) {
      auto *source = dyn_cast<Instruction>(&value);
      result = new FreezeInst(&value, "",
                              source ? *source->getInsertionPointAfterDef()
                                     : entry.getFirstNonPHIOrDbgOrAlloca());
    }
    return result;
  }

  BasicBlock &entry;
  /// The instructions that can no longer be poison.
  DenseSet<const Instruction *> defined;
  DenseMap<const Value *, Value *> freezeOf;
};

} // namespace

void hoistFreezes(Function &function) {
  SmallVector<FreezeInst *> freezes;
  for (Instruction &instruction : instructions(function))
    if (auto *freeze = dyn_cast<FreezeInst>(&instruction))
      freezes.push_back(freeze);
  if (freezes.size() <= fewFreezes)
    return;
  FreezeHoister hoister(function);
  for (FreezeInst *freeze : freezes)
    hoister.remove(*freeze);
}

} // namespace lanewise::cpu
