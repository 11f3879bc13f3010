// Our analysis without its refinements stands for LLVM's. Where LLVM knows more than that, it
// removes the hint again.
#include "target/amdgpu/Facts.h"

#include "analysis/Uniformity.h"
#include "ir/Builtins.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/Support/AMDGPUAddrSpace.h>

#include <map>

using namespace llvm;

namespace lanewise::amdgpu {
namespace {

/// How far to look back for what could make a value poison.
constexpr unsigned longestChain = 64;

bool fitsScalarRegisters(const Type &type) {
  return (type.isIntegerTy() && type.getIntegerBitWidth() <= 32) || type.isIntegerTy(64) ||
         type.isFloatTy() || type.isDoubleTy() ||
         (type.isPointerTy() && type.getPointerAddressSpace() <= AMDGPUAS::PRIVATE_ADDRESS);
}

/// The same value, in a way that is uniform by LLVM's rules.
Value *hint(IRBuilderBase &builder, Value *value, unsigned waveSize) {
  Type *type = value->getType();
  if (type->isIntegerTy(1))
    return builder.CreateIsNotNull(
        builder.CreateIntrinsic(builder.getIntNTy(waveSize), Intrinsic::amdgcn_ballot, value));
  if (type->isIntegerTy() && type->getIntegerBitWidth() < 32)
    value = builder.CreateZExt(value, builder.getInt32Ty());
  return builder.CreateTruncOrBitCast(
      builder.CreateIntrinsic(value->getType(), Intrinsic::amdgcn_readfirstlane, value), type);
}

struct Hints {
  /// Conditions and addresses that only we know to be uniform. Each is undefined behaviour if it
  /// is poison.
  SmallVector<Use *> branches, addresses;
  /// Where their uniformity starts. A hint there lets scalar instructions compute the rest.
  SmallVector<Instruction *> origins;
};

class Search {
public:
  Search(const Uniformity &ours, const Uniformity &theirs) : ours(ours), theirs(theirs) {}

  Hints run(Function &function) {
    for (Instruction &instruction : instructions(function))
      if (isa<BranchInst, SwitchInst>(instruction) && instruction.getNumSuccessors() > 1)
        addBranch(instruction);
      else if (auto *load = dyn_cast<LoadInst>(&instruction))
        addAddress(*load);
    for (size_t next = 0; next < derived.size(); ++next)
      traceBack(*derived[next]);
    return std::move(hints);
  }

private:
  bool isOnlyOurs(const Use &use) const {
    return ours.shapeAt(use).isUniform() && !theirs.shapeAt(use).isUniform();
  }

  void add(SmallVectorImpl<Use *> &uses, Use &use) {
    uses.push_back(&use);
    follow(use);
  }

  /// A value may be uniform at a use alone, under a branch that pins it.
  bool follow(const Use &use) {
    auto *value = dyn_cast<Instruction>(use.get());
    if (!value || !isOnlyOurs(use) || !ours.shapeOf(*value).isUniform())
      return false;
    derived.insert(value);
    return true;
  }

  void addBranch(Instruction &branch) {
    const BasicBlock &block = *branch.getParent();
    if (ours.branchScope(block) != Scope::None && theirs.branchScope(block) == Scope::None)
      add(hints.branches, branch.getOperandUse(0));
  }

  /// Only global and constant memory can be read by scalar instructions.
  void addAddress(LoadInst &load) {
    const unsigned space = load.getPointerAddressSpace();
    Use &address = load.getOperandUse(LoadInst::getPointerOperandIndex());
    if ((space == AMDGPUAS::GLOBAL_ADDRESS || space == AMDGPUAS::CONSTANT_ADDRESS) &&
        isOnlyOurs(address))
      add(hints.addresses, address);
  }

  void traceBack(Instruction &value) {
    bool inherits = false;
    if (all_of(value.operands(), [&](const Use &use) { return ours.shapeAt(use).isUniform(); }))
      for (const Use &operand : value.operands())
        inherits |= follow(operand);
    if (!inherits && !isa<PHINode>(value) && fitsScalarRegisters(*value.getType()) &&
        !theirs.shapeOf(value).isUniform() && firstLaneIsSound(value))
      hints.origins.push_back(&value);
  }

  /// "Uniform" exempts the lanes in which a value is poison, and the first lane may be one. That
  /// cannot be if the value is poison in all lanes or none.
  bool firstLaneIsSound(const Instruction &value) const {
    if (programUndefinedIfPoison(&value))
      return true;
    SmallSetVector<const Instruction *, 8> chain;
    chain.insert(&value);
    for (unsigned next = 0; next < chain.size(); ++next) {
      if (isGuaranteedNotToBeUndefOrPoison(chain[next]))
        continue;
      if (next == longestChain || isa<PHINode, SelectInst>(chain[next]) ||
          canCreateUndefOrPoison(cast<Operator>(chain[next])))
        return false;
      for (const Use &operand : chain[next]->operands()) {
        if (theirs.shapeAt(operand).isUniform())
          continue;
        if (!isa<Instruction>(operand))
          return false;
        chain.insert(cast<Instruction>(operand));
      }
    }
    return true;
  }

  const Uniformity &ours, &theirs;
  Hints hints;
  SetVector<Instruction *> derived;
};

void hintAtOrigin(Instruction &value, unsigned waveSize) {
  const SmallVector<Use *> uses(make_pointer_range(value.uses()));
  IRBuilder<> builder(value.getNextNode());
  Value *scalar = hint(builder, &value, waveSize);
  for (Use *use : uses)
    use->set(scalar);
}

void hintAtUse(Use &use, unsigned waveSize) {
  IRBuilder<> builder(cast<Instruction>(use.getUser()));
  if (fitsScalarRegisters(*use->getType()))
    use = hint(builder, use, waveSize);
}

/// Each kind of hint may make the next needless.
void apply(Function &function, const Hints &hints, const UniformityOptions &plain) {
  for (Instruction *origin : hints.origins)
    hintAtOrigin(*origin, *plain.subgroupSize);
  for (SmallVector<Use *> uses : {hints.branches, hints.addresses}) {
    if (uses.empty())
      continue;
    const Uniformity theirs(function, plain);
    erase_if(uses, [&](const Use *use) { return theirs.shapeAt(*use).isUniform(); });
    for (Use *use : uses)
      hintAtUse(*use, *plain.subgroupSize);
  }
}

} // namespace

void passOnUniformity(Module &module, const TargetMachine &machine, unsigned waveSize) {
  std::map<const Function *, TargetTransformInfo> targets;
  const auto targetOf = [&](const Function &function) {
    return &targets.emplace(&function, machine.getTargetTransformInfo(function)).first->second;
  };
  // All verdicts are read before anything changes.
  SmallVector<std::pair<Function *, Hints>, 0> found;
  // A scalar register serves a whole wave, even if a kernel's subgroups are narrower.
  UniformityOptions options;
  options.subgroupSize = waveSize;
  ModuleUniformity ours(options, targetOf);
  options.refine = false;
  ModuleUniformity theirs(options, targetOf);
  for (Function &function : module)
    if (!function.isDeclaration())
      found.emplace_back(&function, Search(ours.of(function), theirs.of(function)).run(function));
  for (const auto &[function, hints] : found) {
    options.target = targetOf(*function);
    apply(*function, hints, options);
  }
}

void passOnPromises(Module &module) {
  for (Function &function : module)
    for (Instruction &instruction : instructions(function)) {
      auto *call = dyn_cast<CallInst>(&instruction);
      if (!call || !call->hasFnAttr(alwaysUniformAttribute) ||
          !(call->getType()->isIntOrIntVectorTy() || call->getType()->isFPOrFPVectorTy()))
        continue;
      IRBuilder<> builder(call->getNextNode());
      Value *first = createBuiltinCall(builder, BuiltinId::SubGroupBroadcastFirst, call);
      call->replaceUsesWithIf(first, [&](const Use &use) { return use.getUser() != first; });
    }
}

} // namespace lanewise::amdgpu
