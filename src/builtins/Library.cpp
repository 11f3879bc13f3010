#include "builtins/Library.h"

#include "builtins/Expansions.h"
#include "ir/KernelIR.h"
#include "support/Assert.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise {

/// The functions of src/builtins/math.
StringRef mathBitcode();

namespace {

/// Prefixes of a library function's name: for a copy that is an ordinary function and no longer
/// `lw.*`, and for the variant that Vulkan needs.
constexpr StringLiteral plainPrefix = "math.", vulkanPrefix = "vulkan.";

/// Replaces the float type within a scalar, a vector or a pair by `component`. Integers are
/// unchanged.
Type *withFloats(Type *type, Type *component) {
  if (type->isStructTy())
    return StructType::get(withFloats(type->getStructElementType(0), component),
                           withFloats(type->getStructElementType(1), component));
  return type->isFPOrFPVectorTy() ? type->getWithNewType(component) : type;
}

Value *castFloats(IRBuilderBase &builder, Value *value, Type *component) {
  if (!value->getType()->isStructTy())
    return builder.CreateFPCast(value, withFloats(value->getType(), component));
  Value *first = castFloats(builder, builder.CreateExtractValue(value, 0), component);
  return makePair(builder, first,
                  castFloats(builder, builder.CreateExtractValue(value, 1), component));
}

class MathLowering {
public:
  /// Without `keeps`, the library's functions keep their names as builtins.
  MathLowering(Module &module, function_ref<bool(const CallInst &)> keeps, bool forVulkan)
      : module(module), builder(module.getContext()), keeps(keeps), forVulkan(forVulkan) {}

  Error run() {
    lowerCalls(/*glslOnly=*/true);
    lowerCalls(/*glslOnly=*/false);
    for (Function &function : make_early_inc_range(module))
      if (function.isDeclaration() && function.use_empty() && builtinOf(function))
        function.eraseFromParent();
    return library ? link() : Error::success();
  }

private:
  void lowerCalls(bool glslOnly) {
    SmallVector<CallInst *> calls;
    for (Function &function : module)
      for (Instruction &instruction : instructions(function))
        if (const Builtin *entry = builtinOf(instruction);
            entry && entry->isPure() && entry->isGlslOnly() == glslOnly)
          if (auto *call = cast<CallInst>(&instruction);
              call->getCalledFunction()->isDeclaration() && !(keeps && keeps(*call)))
            calls.push_back(call);
    for (CallInst *call : calls) {
      builder.SetInsertPoint(call);
      builder.setFastMathFlags(isa<FPMathOperator>(call) ? call->getFastMathFlags()
                                                         : FastMathFlags());
      call->replaceAllUsesWith(
          lower(*builtinOf(*call), SmallVector<Value *>(call->args()), call->getType()));
      call->eraseFromParent();
    }
  }

  Value *lower(const Builtin &entry, BuiltinOperands operands, Type *result) {
    if (entry.isGlslOnly())
      return expandGlsl(builder, entry.id, operands, result);
    if (forVulkan && entry.id == BuiltinId::Fma)
      return lowerCostly(entry, operands, result);
    if (entry.resultLetters() == "I" || entry.resultLetters() == "W") {
      if (Value *value = expandInteger(builder, entry.id, operands))
        return value;
    } else if (operands[0]->getType()->getScalarType()->isHalfTy() && !dependsOnFormat(entry)) {
      return lowerHalves(entry, operands, result);
    } else if (entry.kind == BuiltinKind::Geometric) {
      return expandGeometric(builder, entry.id, operands);
    } else if (Value *value = expandFloat(builder, entry.id, operands, result)) {
      return value;
    }
    if (entry.intrinsic != Intrinsic::not_intrinsic)
      return builder.CreateIntrinsic(result, entry.intrinsic, operands);
    if (!keeps && is_contained({BuiltinId::Sin, BuiltinId::Cos}, entry.id))
      return lowerAsHalfOfSincos(entry, operands, result);
    return result->isStructTy() ? lowerPair(entry, operands, result)
                                : lowerCostly(entry, operands, result);
  }

  static bool dependsOnFormat(const Builtin &entry) {
    return is_contained({BuiltinId::Nextafter, BuiltinId::Fract, BuiltinId::NarrowFloat}, entry.id);
  }

  /// Computes in float, and rounds to half. `fma` uses double, as rounding twice via float could be
  /// wrong.
  Value *lowerHalves(const Builtin &entry, BuiltinOperands operands, Type *result) {
    Type *wide = entry.id == BuiltinId::Fma ? builder.getDoubleTy() : builder.getFloatTy();
    const auto widened =
        map_to_vector(operands, [&](Value *operand) { return castFloats(builder, operand, wide); });
    return castFloats(builder, lower(entry, widened, withFloats(result, wide)),
                      builder.getHalfTy());
  }

  Value *lowerCostly(const Builtin &entry, BuiltinOperands operands, Type *result) {
    const Function *code = libraryFunction("lw", entry, operands);
    LANEWISE_ASSERT(code || entry.preciseForm, "each costly builtin has library code");
    if (!code)
      return lower(builtin(*entry.preciseForm), operands, result);
    return byComponent(builder, operands, result, [&](BuiltinOperands components) {
      if (!keeps)
        return createBuiltinCall(builder, entry.id, components);
      return builder.CreateCall(module.getOrInsertFunction(code->getName(), code->getFunctionType(),
                                                           code->getAttributes()),
                                components);
    });
  }

  /// The sine and the cosine of one value become equal calls, which LLVM merges. Where only one is
  /// needed, the other is dead code after inlining. So merging cannot change a result.
  Value *lowerAsHalfOfSincos(const Builtin &entry, BuiltinOperands operands, Type *result) {
    loadLibrary();
    return byComponent(builder, operands, result, [&](BuiltinOperands components) {
      return builder.CreateExtractValue(createBuiltinCall(builder, BuiltinId::Sincos, components),
                                        entry.id == BuiltinId::Sin ? 0 : 1);
    });
  }

  /// Lowers a builtin with two results. Each is another builtin, as for `sincos`, or else the
  /// library function `first.NAME` or `second.NAME`.
  Value *lowerPair(const Builtin &entry, BuiltinOperands operands, Type *result) {
    using enum BuiltinId;
    const auto part = [&](unsigned index, std::optional<BuiltinId> other) {
      Type *type = result->getStructElementType(index);
      if (other)
        return lower(builtin(*other), operands, type);
      const Function &code = *libraryFunction(index == 0 ? "first" : "second", entry, operands);
      const FunctionCallee callee =
          module.getOrInsertFunction(code.getName(), code.getFunctionType());
      return byComponent(builder, operands, type, [&](BuiltinOperands components) {
        return toInline.emplace_back(builder.CreateCall(callee, components));
      });
    };
    Value *first = entry.id == Sincos    ? part(0, Sin)
                   : entry.id == LgammaR ? part(0, Lgamma)
                   : entry.id == Remquo  ? part(0, Remainder)
                                         : part(0, std::nullopt);
    return makePair(builder, first, entry.id == Sincos ? part(1, Cos) : part(1, std::nullopt));
  }

  void loadLibrary() {
    if (!library)
      library = cantFail(getLazyBitcodeModule({mathBitcode(), "math"}, module.getContext()));
  }

  const Function *libraryFunction(StringRef prefix, const Builtin &entry,
                                  BuiltinOperands operands) {
    loadLibrary();
    const unsigned bits = operands[0]->getType()->getScalarSizeInBits();
    const std::string name = (prefix + "." + entry.name + ".f" + Twine(bits)).str();
    if (!keeps)
      return library->getFunction(name);
    const std::string plainName = plainPrefix.str() + name;
    Function *code = library->getFunction(plainName);
    if (!code && forVulkan)
      code = library->getFunction(vulkanPrefix.str() + name);
    if (!code)
      code = library->getFunction(name);
    if (code)
      code->setName(plainName);
    return code;
  }

  /// Brings in the bodies of the functions that the module now declares.
  Error link() {
    if (Error error = library->materializeMetadata())
      return error;
    for (NamedMDNode &metadata : make_early_inc_range(library->named_metadata()))
      metadata.eraseFromParent();
    library->setTargetTriple(module.getTargetTriple());
    library->setDataLayout(module.getDataLayout());

    SmallVector<std::pair<std::string, AttributeList>> declared;
    for (const Function &function : module)
      if (function.isDeclaration() && !function.isIntrinsic() &&
          library->getFunction(function.getName()))
        declared.emplace_back(function.getName(), function.getAttributes());
    if (Linker::linkModules(module, std::move(library), Linker::LinkOnlyNeeded))
      return errorAt({module.getModuleIdentifier()}, "cannot link the math library");
    for (const auto &[name, attributes] : declared) {
      LANEWISE_ASSERT(!module.getFunction(name)->isDeclaration(),
                      "linking defines each library function that is called");
      module.getFunction(name)->setLinkage(GlobalValue::InternalLinkage);
      module.getFunction(name)->setAttributes(attributes);
    }
    for (CallInst *call : toInline) {
      Function *callee = call->getCalledFunction();
      InlineFunctionInfo info;
      InlineFunction(*call, info);
      if (callee->use_empty())
        callee->eraseFromParent();
    }
    return Error::success();
  }

  Module &module;
  IRBuilder<> builder;
  function_ref<bool(const CallInst &)> keeps;
  bool forVulkan;
  std::unique_ptr<Module> library;
  SmallVector<CallInst *> toInline;
};

} // namespace

Value *byComponent(IRBuilderBase &builder, BuiltinOperands operands, Type *type,
                   function_ref<Value *(BuiltinOperands)> scalar) {
  const auto *vector = dyn_cast<FixedVectorType>(operands[0]->getType());
  if (!vector)
    return scalar(operands);
  const bool isPair = type->isStructTy();
  SmallVector<Value *, 2> results;
  for (Type *part : isPair ? type->subtypes() : ArrayRef(type))
    results.push_back(PoisonValue::get(part));
  for (unsigned index = 0; index < vector->getNumElements(); ++index) {
    Value *value = scalar(map_to_vector(
        operands, [&](Value *operand) { return builder.CreateExtractElement(operand, index); }));
    for (auto [part, result] : enumerate(results))
      result = builder.CreateInsertElement(
          result, isPair ? builder.CreateExtractValue(value, part) : value, index);
  }
  return isPair ? makePair(builder, results[0], results[1]) : results[0];
}

Error lowerBuiltins(Module &module) { return MathLowering(module, nullptr, false).run(); }

Error lowerBuiltinsToFunctions(Module &module, function_ref<bool(const CallInst &)> keeps,
                               bool forVulkan) {
  return MathLowering(module, keeps, forVulkan).run();
}

bool isLibraryFunction(const Function &function) {
  return function.getName().starts_with(plainPrefix);
}

} // namespace lanewise
