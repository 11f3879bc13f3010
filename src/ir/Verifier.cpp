#include "ir/Verifier.h"

#include "ir/KernelIR.h"
#include "ir/Spellings.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>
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
  return (mangled ? mangled->name : function.getName().split(".body").first).str();
}

bool fitsLetter(char letter, Type *type, Type *generic) {
  if ((letter == 'F' || letter == 'G') && !type->isFPOrFPVectorTy())
    return false;
  if (letter == 'I' && !(type->isIntOrIntVectorTy() &&
                         is_contained({8U, 16U, 32U, 64U}, type->getScalarSizeInBits())))
    return false;
  if (letter == 'G')
    return type == generic->getWithNewType(type->getScalarType());
  if (letter == 'p')
    return type->isPointerTy();
  return type == typeOfLetter(letter, generic, type->getContext());
}

bool resultFits(const Builtin &row, Type *result, Type *generic) {
  const StringRef letters = row.resultLetters();
  if (letters.size() == 1)
    return fitsLetter(letters[0], result, generic);
  return result->isStructTy() && result->getStructNumElements() == 2 &&
         fitsLetter(letters[0], result->getStructElementType(0), generic) &&
         fitsLetter(letters[1], result->getStructElementType(1), generic);
}

bool isConstantUpTo(const Value *value, unsigned last) {
  const auto *constant = dyn_cast<ConstantInt>(value);
  return constant && constant->getValue().ule(last);
}

/// The rules that a signature's letters cannot state.
Objection checkOperandValues(const CallInst &call, const Builtin &row, const Type &generic) {
  const auto *vector = dyn_cast<FixedVectorType>(&generic);
  const unsigned components = vector ? vector->getNumElements() : 1;
  if (row.operandLetters() == "uT" &&
      !isConstantUpTo(call.getArgOperand(0), unsigned(GroupOperation::Xor)))
    return "needs a constant group operation as its first operand";
  if (row.resultLetters() == "G" &&
      !isConstantUpTo(call.getArgOperand(1), unsigned(Rounding::TowardNegative)))
    return "needs a constant rounding mode as its last operand";
  if (row.kind == BuiltinKind::Geometric && components > 4)
    return "takes at most four components";
  if (row.id == BuiltinId::Cross && components < 3)
    return "takes three or four components";
  return {};
}

Objection checkBuiltinCall(const CallInst &call, const Builtin &row) {
  const auto operands = map_to_vector(call.args(), [](const Use &use) { return use->getType(); });
  const size_t position = row.operandLetters().find_first_of("FIT");
  Type *generic = position < operands.size() ? operands[position] : call.getType();
  const StringRef name = call.getCalledFunction()->getName();
  if (!operandsFit(row, operands, generic) || !resultFits(row, call.getType(), generic))
    return formatv("'{0}' has the signature {1}, which '{2}' does not fit; 'lanewise builtins' "
                   "explains the letters",
                   name, row.signature, *call.getFunctionType());
  const Objection objection = checkOperandValues(call, row, *generic);
  return objection.empty() ? objection : formatv("'{0}' {1}", name, objection);
}

bool isPortable(const IntrinsicInst &call) {
  const Intrinsic::ID id = call.getIntrinsicID();
  return isTriviallyVectorizable(id) || call.isAssumeLikeIntrinsic() ||
         isa<MemIntrinsic, WithOverflowInst>(call) ||
         call.getCalledFunction()->getName().starts_with("llvm.vector.reduce.") ||
         is_contained(
             {Intrinsic::expect, Intrinsic::trap, Intrinsic::ptrmask, Intrinsic::donothing}, id);
}

Objection checkCall(const CallInst &call, Undefined undefined) {
  if (call.isInlineAsm())
    return "inline assembly is not supported";
  const Function *callee = call.getCalledFunction();
  if (const auto *named = dyn_cast<Function>(call.getCalledOperand()); named && !callee)
    return formatv("the call does not have the type of '{0}'", sourceName(*named));
  if (!callee)
    return "indirect calls are not supported";
  if (const Builtin *row = builtinOf(*callee))
    return checkBuiltinCall(call, *row);
  if (!callee->isDeclaration())
    return callee->isVarArg() ? "variadic functions are not supported" : "";
  if (callee->isIntrinsic())
    return isPortable(cast<IntrinsicInst>(call))
               ? Objection()
               : formatv("the intrinsic '{0}' is not supported", callee->getName());
  if (undefined == Undefined::AllowPromised &&
      (call.hasFnAttr(alwaysUniformAttribute) || call.hasFnAttr(Attribute::NoDivergenceSource)))
    return {};
  return formatv("function '{0}' is called but not defined", sourceName(*callee));
}

class Checker {
public:
  explicit Checker(Undefined undefined) : undefined(undefined) {}

  Error check(const Function &function) {
    if (const Objection objection = checkType(*function.getFunctionType()); !objection.empty())
      return errorAt(locationOf(function), objection);
    // Variables come last, as only their uses have a line.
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
    if (type.isTargetExtTy() &&
        (type.getTargetExtName().contains("Image") || type.getTargetExtName().contains("Sampler")))
      return "images and samplers are not supported";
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
        if (variable->isDeclaration())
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

/// A depth-first search: a call to a function that is still open closes a cycle.
Error checkRecursion(const Module &module) {
  DenseMap<const Function *, bool> isOpen;
  SmallVector<std::pair<const Function *, const_inst_iterator>> stack;
  const auto enter = [&](const Function &function) {
    if (isOpen.try_emplace(&function, true).second)
      stack.emplace_back(&function, inst_begin(function));
  };
  for (const Function &root : module)
    for (enter(root); !stack.empty();) {
      auto &[function, next] = stack.back();
      if (next == inst_end(function)) {
        isOpen[function] = false;
        stack.pop_back();
      } else if (const auto *call = dyn_cast<CallInst>(&*next++)) {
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

bool operandsFit(const Builtin &row, ArrayRef<Type *> operands, Type *generic) {
  StringRef letters = row.operandLetters();
  const bool open = letters.consume_back(".");
  if (operands.size() < letters.size() || (!open && operands.size() != letters.size()))
    return false;
  if (row.signature.find_first_of("FIT") != StringRef::npos && !generic->isIntOrIntVectorTy() &&
      !generic->isFPOrFPVectorTy())
    return false;
  return all_of(zip(letters, operands), [&](auto pair) {
    return fitsLetter(std::get<0>(pair), std::get<1>(pair), generic);
  });
}

Error verifyKernelIR(const Module &module, Undefined undefined) {
  Checker checker(undefined);
  for (const Function &function : module)
    if (!function.isDeclaration())
      if (Error error = checker.check(function))
        return error;
  if (Error error = checkRecursion(module))
    return error;
  std::string report;
  raw_string_ostream out(report);
  if (verifyModule(module, &out))
    return errorAt({module.getModuleIdentifier()},
                   "invalid IR: " + StringRef(report).split('\n').first);
  return Error::success();
}

} // namespace lanewise
