#include "ir/Verifier.h"

#include "image/ImageTypes.h"
#include "ir/KernelIR.h"
#include "ir/OperandRules.h"
#include "ir/Spellings.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Why something is refused. Empty means that it is not.
using Objection = std::string;

std::string sourceName(const Function &function) {
  const std::optional<MangledName> mangled = demangleOpenCL(function.getName());
  return mangled ? mangled->name.str() : demangle(function.getName().split(".body").first);
}

bool isPortable(const IntrinsicInst &call) {
  const Intrinsic::ID id = call.getIntrinsicID();
  return isTriviallyVectorizable(id) || call.isAssumeLikeIntrinsic() ||
         isa<MemIntrinsic, WithOverflowInst>(call) ||
         call.getCalledFunction()->getName().starts_with("llvm.vector.reduce.") ||
         is_contained(
             {Intrinsic::expect, Intrinsic::trap, Intrinsic::ptrmask, Intrinsic::donothing}, id);
}

/// Whether the call can be passed to the AMDGPU back end as it is. An intrinsic with pointer
/// operands cannot, because kernel IR numbers address spaces differently.
bool isLeftToAmdgpu(const CallInst &call) {
  const Function *callee = call.getCalledFunction();
  return call.isInlineAsm() ||
         (callee && callee->getName().starts_with("llvm.amdgcn.") &&
          callee->getIntrinsicID() != Intrinsic::not_intrinsic &&
          none_of(call.getFunctionType()->subtypes(), std::mem_fn(&Type::isPointerTy)));
}

Objection checkCall(const CallInst &call, Undefined undefined) {
  if (undefined == Undefined::AllowAmdgpu && isLeftToAmdgpu(call))
    return {};
  if (call.isInlineAsm()) {
    const StringRef reason = stringOf(call.getMetadata(refusalMetadata));
    return reason.empty() ? "inline assembly is not supported" : reason.str();
  }
  const Function *callee = call.getCalledFunction();
  if (const auto *named = dyn_cast<Function>(call.getCalledOperand()); named && !callee)
    return formatv("the call does not have the type of '{0}'", sourceName(*named));
  if (!callee)
    return "indirect calls are not supported";
  if (const Builtin *entry = builtinOf(*callee))
    return checkBuiltinCall(call, *entry);
  if (!callee->isDeclaration())
    return callee->isVarArg() ? "variadic functions are not supported" : "";
  if (callee->isIntrinsic())
    return isPortable(cast<IntrinsicInst>(call))
               ? Objection()
               : formatv("the intrinsic '{0}' is not supported", callee->getName());
  if (undefined == Undefined::AllowPromised &&
      (call.hasFnAttr(alwaysUniformAttribute) || call.hasFnAttr(Attribute::NoDivergenceSource)))
    return {};
  // The front end leaves a call to an OpenCL function alone if its operands are wrong.
  if (const Builtin *entry = builtinSpelledBy(*callee); entry && entry->isPure())
    return describeMisfit(call, *entry, sourceName(*callee));
  return formatv("function '{0}' is called but not defined", sourceName(*callee));
}

class Checker {
public:
  explicit Checker(Undefined undefined) : undefined(undefined) {}

  Error check(const Function &function) {
    if (const Objection objection = checkType(*function.getFunctionType()); !objection.empty())
      return errorAt(locationOf(function), objection);
    // Allocas are checked last. They have no debug location, so an error at a use is more helpful.
    for (const bool variables : {false, true})
      for (const Instruction &instruction : instructions(function))
        if (isa<AllocaInst>(instruction) == variables)
          if (const Objection objection = check(instruction); !objection.empty())
            return errorAt(locationOf(instruction), objection);
    return Error::success();
  }

private:
  Objection checkType(const Type &type) {
    if (!seenTypes.insert(&type).second)
      return {};
    if (imageTypeOf(type) || isSamplerType(type))
      return {};
    if (type.isPointerTy() && type.getPointerAddressSpace() > GenericSpace)
      return "only private, global, constant, local and generic memory is supported";
    const bool oddFloat =
        type.isFloatingPointTy() && !type.isHalfTy() && !type.isFloatTy() && !type.isDoubleTy();
    if (oddFloat || type.isTargetExtTy() || type.isTokenTy() || type.isX86_AMXTy() ||
        isa<ScalableVectorType>(type) || (type.isIntegerTy() && type.getIntegerBitWidth() > 128))
      return formatv("the type '{0}' is not supported", type);
    for (const Type *part : type.subtypes())
      if (Objection objection = checkType(*part); !objection.empty())
        return objection;
    return {};
  }

  /// Looks through constant expressions and initializers, without recursion.
  Objection checkConstant(const Constant &root) {
    for (SmallVector<const Constant *> pending{&root}; !pending.empty();) {
      const Constant *constant = pending.pop_back_val();
      if (isa<ConstantData>(constant) || !seenConstants.insert(constant).second)
        continue;
      if (isa<Function, BlockAddress, GlobalIFunc>(constant))
        return "pointers to code are not supported";
      if (const auto *variable = dyn_cast<GlobalVariable>(constant)) {
        if (variable->isDeclaration() && !variable->hasMetadata(managedMetadata))
          return formatv("variable '{0}' is used but not defined", variable->getName());
        if (Objection objection = checkType(*variable->getValueType()); !objection.empty())
          return objection;
      }
      for (const Value *operand : constant->operand_values())
        pending.push_back(cast<Constant>(operand));
    }
    return {};
  }

  Objection checkOperand(const Value &operand) {
    const Objection objection = checkType(*operand.getType());
    const auto *constant = dyn_cast<Constant>(&operand);
    return objection.empty() && constant ? checkConstant(*constant) : objection;
  }

  Objection check(const Instruction &instruction) {
    if (isa<InvokeInst, CallBrInst, IndirectBrInst, VAArgInst, ResumeInst>(instruction) ||
        instruction.isEHPad())
      return formatv("the instruction '{0}' is not supported", instruction.getOpcodeName());
    if (Objection objection = checkType(*instruction.getType()); !objection.empty())
      return objection;
    const auto *call = dyn_cast<CallInst>(&instruction);
    for (const Value *operand : call ? call->args() : instruction.operands())
      if (Objection objection = checkOperand(*operand); !objection.empty())
        return objection;
    if (const auto *variable = dyn_cast<AllocaInst>(&instruction))
      return variable->isStaticAlloca()
                 ? checkType(*variable->getAllocatedType())
                 : "an 'alloca' must have a constant size, and be in the entry block";
    return call ? checkCall(*call, undefined) : Objection();
  }

  Undefined undefined;
  DenseSet<const Type *> seenTypes;
  DenseSet<const Constant *> seenConstants;
};

/// A depth-first search of the call graph. A call to a function that is on the stack is a cycle.
Error checkRecursion(ArrayRef<const Function *> roots) {
  DenseMap<const Function *, bool> isOpen;
  SmallVector<std::pair<const Function *, const_inst_iterator>> stack;
  const auto enter = [&](const Function &function) {
    if (isOpen.try_emplace(&function, true).second)
      stack.emplace_back(&function, inst_begin(function));
  };
  for (const Function *root : roots)
    for (enter(*root); !stack.empty();) {
      auto &[function, next] = stack.back();
      if (next == inst_end(function)) {
        isOpen[function] = false;
        stack.pop_back();
      } else if (const auto *call = dyn_cast<CallInst>(&*next++); call && !call->isInlineAsm()) {
        const Function &callee = *call->getCalledFunction();
        if (isOpen.lookup(&callee))
          return errorAt(
              locationOf(*call),
              "recursion is not supported: '" + sourceName(callee) + "' calls itself" +
                  (&callee == function ? "" : " through '" + sourceName(*function) + "'"));
        enter(callee);
      }
    }
  return Error::success();
}

} // namespace

Error verifyKernelIR(const Function &root, Undefined undefined) {
  Checker checker(undefined);
  SetVector<const Function *> reached;
  reached.insert(&root);
  for (size_t next = 0; next < reached.size(); ++next) {
    if (Error error = checker.check(*reached[next]))
      return error;
    for (const Instruction &instruction : instructions(*reached[next]))
      if (const auto *call = dyn_cast<CallBase>(&instruction))
        if (const Function *callee = call->getCalledFunction(); callee && !callee->isDeclaration())
          reached.insert(callee);
  }
  return checkRecursion(&root);
}

Error verifyKernelIR(const Module &module, Undefined undefined) {
  Checker checker(undefined);
  for (const Function &function : module)
    if (!function.isDeclaration())
      if (Error error = checker.check(function))
        return error;
  if (Error error = checkRecursion(to_vector(make_pointer_range(module))))
    return error;
  std::string report;
  raw_string_ostream out(report);
  if (verifyModule(module, &out))
    return errorAt({module.getModuleIdentifier()},
                   "invalid IR: " + StringRef(report).split('\n').first);
  return Error::success();
}

} // namespace lanewise
