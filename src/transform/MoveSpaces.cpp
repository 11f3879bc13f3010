#include "transform/MoveSpaces.h"

#include "abi/Launch.h"
#include "ir/SourceMarks.h"
#include "ir/Specialization.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

using namespace llvm;

namespace lanewise {
namespace {

class TypeMapper : public ValueMapTypeRemapper {
public:
  explicit TypeMapper(const SpacePlan &plan) : plan(plan) {}

  Type *remapType(Type *type) override {
    if (Type *known = mapped.lookup(type))
      return known;
    Type *result = rebuild(type);
    return mapped[type] = result;
  }

private:
  Type *rebuild(Type *type) {
    LLVMContext &context = type->getContext();
    if (type->isPointerTy())
      return PointerType::get(context, plan.pointerSpace(type->getPointerAddressSpace()));
    if (type->isTargetExtTy())
      return plan.opaqueType(*type);
    const auto parts = map_to_vector(type->subtypes(), [&](Type *part) { return remapType(part); });
    if (equal(parts, type->subtypes()))
      return type;
    if (type->isArrayTy())
      return ArrayType::get(parts[0], type->getArrayNumElements());
    if (const auto *vector = dyn_cast<VectorType>(type))
      return VectorType::get(parts[0], vector->getElementCount());
    if (const auto *function = dyn_cast<FunctionType>(type))
      return FunctionType::get(parts[0], ArrayRef(parts).drop_front(), function->isVarArg());
    return StructType::get(context, parts, cast<StructType>(type)->isPacked());
  }

  const SpacePlan &plan;
  DenseMap<Type *, Type *> mapped;
};

/// Gives `pointer` its real address space, and its users a cast to the one that they expect.
void moveBehindCast(Value &pointer, Type *real, Type *expected, BasicBlock::iterator before) {
  pointer.mutateType(real);
  auto *cast = new AddrSpaceCastInst(&pointer, expected, "", before);
  pointer.replaceUsesWithIf(cast, [&](const Use &use) {
    return use.getUser() != cast && !isa<LifetimeIntrinsic>(use.getUser());
  });
}

/// Retypes a `byref` argument, and each GEP that is derived from it, as a private pointer.
Error moveToPrivate(Value &pointer) {
  pointer.mutateType(PointerType::get(pointer.getContext(), PrivateSpace));
  for (User *user : to_vector(pointer.users())) {
    auto *instruction = cast<Instruction>(user);
    if (isa<GetElementPtrInst>(user) && !user->getType()->isVectorTy()) {
      if (Error error = moveToPrivate(*user))
        return error;
    } else if (!isa<LoadInst, AddrSpaceCastInst, MemTransferInst>(user)) {
      return errorAt(locationOf(*instruction), "the address of a 'byref' argument cannot escape");
    }
  }
  return Error::success();
}

void privatizeVariables(Function &function) {
  Type *privatePointer = function.getDataLayout().getAllocaPtrType(function.getContext());
  for (Instruction &instruction : instructions(function)) {
    if (isa<AllocaInst>(instruction) && instruction.getType() != privatePointer)
      moveBehindCast(instruction, privatePointer, instruction.getType(),
                     std::next(instruction.getIterator()));
  }
}

/// The name of an intrinsic spells the types of its operands, so each is declared anew.
void remangleIntrinsics(Module &module) {
  SmallVector<std::tuple<CallInst *, Intrinsic::ID, SmallVector<Type *, 3>>> calls;
  for (Function &function : module)
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<IntrinsicInst>(&instruction)) {
        const auto operands =
            map_to_vector(call->args(), [](const Use &use) { return use->getType(); });
        SmallVector<Type *, 3> overloads;
        if (Intrinsic::getIntrinsicSignature(call->getIntrinsicID(),
                                             FunctionType::get(call->getType(), operands, false),
                                             overloads))
          calls.emplace_back(call, call->getIntrinsicID(), overloads);
      }
  for (const auto &[call, id, overloads] : calls)
    call->getCalledFunction()->setName("");
  for (const auto &[call, id, overloads] : calls)
    call->setCalledFunction(Intrinsic::getOrInsertDeclaration(&module, id, overloads));
}

void erase(GlobalValue *global) {
  global->replaceAllUsesWith(PoisonValue::get(global->getType()));
  global->eraseFromParent();
}

/// Builds each variable and function again with its new type, and moves the contents over.
class Move {
public:
  Move(Module &module, const SpacePlan &plan)
      : module(module), plan(plan), types(plan),
        mapper(values, RF_IgnoreMissingLocals | RF_NoModuleLevelChanges, &types) {}

  Error run() {
    const auto variables = to_vector(make_pointer_range(module.globals()));
    const auto functions = to_vector(make_pointer_range(module.functions()));
    for (GlobalVariable *variable : variables)
      declare(*variable);
    for (Function *function : functions)
      declare(*function);
    for (GlobalVariable *variable : variables)
      if (variable->hasInitializer())
        cast<GlobalVariable>(values[variable]->stripPointerCasts())
            ->setInitializer(mapper.mapConstant(*variable->getInitializer()));
    for (Function *function : functions)
      if (Error error = moveBody(*function, *cast<Function>(values[function])))
        return error;

    values.clear();
    for_each(variables, erase);
    for_each(functions, erase);
    remangleIntrinsics(module);
    return Error::success();
  }

private:
  void declare(GlobalVariable &old) {
    const unsigned seen = plan.pointerSpace(old.getAddressSpace());
    auto *variable = new GlobalVariable(
        module, types.remapType(old.getValueType()), old.isConstant(), old.getLinkage(), nullptr,
        "", nullptr, GlobalValue::NotThreadLocal, plan.variableSpace(old.getAddressSpace()));
    variable->takeName(&old);
    variable->setAlignment(old.getAlign());
    variable->setUnnamedAddr(old.getUnnamedAddr());
    for (const StringRef kind : {variableMetadata, managedMetadata, stridesMetadata,
                                 openLengthMetadata, defaultValueMetadata})
      variable->setMetadata(kind, old.getMetadata(kind));
    values[&old] = ConstantExpr::getPointerBitCastOrAddrSpaceCast(
        variable, PointerType::get(module.getContext(), seen));
  }

  void declare(Function &old) {
    const auto parameters = map_to_vector(old.args(), [&](const Argument &argument) {
      Type *type = types.remapType(argument.getType());
      return isKernel(old) && argument.getType()->isPointerTy()
                 ? PointerType::get(module.getContext(), plan.parameterSpace(argument))
                 : type;
    });
    Function *function = Function::Create(
        FunctionType::get(types.remapType(old.getReturnType()), parameters, old.isVarArg()),
        old.getLinkage(), 0, "", &module);
    function->takeName(&old);
    function->updateAfterNameChange();
    function->setCallingConv(old.getCallingConv());
    function->setAttributes(old.getAttributes());
    function->copyMetadata(&old, 0);
    for (const Argument &argument : old.args())
      for (const Attribute attribute : argument.getAttributes())
        if (attribute.isTypeAttribute()) {
          const Attribute::AttrKind kind = attribute.getKindAsEnum();
          const bool byValue = kind == Attribute::ByRef && isKernel(old);
          function->removeParamAttr(argument.getArgNo(), kind);
          function->addParamAttr(argument.getArgNo(),
                                 Attribute::get(module.getContext(),
                                                byValue ? Attribute::ByVal : kind,
                                                types.remapType(attribute.getValueAsType())));
        }
    values[&old] = function;
  }

  Error moveBody(Function &old, Function &function) {
    function.splice(function.end(), &old);
    for (Instruction &instruction : instructions(function))
      mapper.remapInstruction(instruction);
    for (auto [from, to] : zip(old.args(), function.args())) {
      to.takeName(&from);
      Type *expected = types.remapType(from.getType());
      if (!from.use_empty() && expected != to.getType()) {
        if (!from.hasByRefAttr())
          moveBehindCast(from, to.getType(), expected, function.getEntryBlock().begin());
        else if (Error error = moveToPrivate(from))
          return error;
      }
      from.mutateType(to.getType());
      from.replaceAllUsesWith(&to);
    }
    privatizeVariables(function);
    return Error::success();
  }

  Module &module;
  const SpacePlan &plan;
  TypeMapper types;
  ValueToValueMapTy values;
  ValueMapper mapper;
};

} // namespace

Error moveSpaces(Module &module, const SpacePlan &plan) { return Move(module, plan).run(); }

} // namespace lanewise
