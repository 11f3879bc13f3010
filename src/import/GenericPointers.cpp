// Works out which address space a generic pointer points into, at compile time where it can.
#include "import/Expand.h"
#include "import/Import.h"
#include "import/Passes.h"
#include "ir/KernelIR.h"
#include "transform/Inline.h"
#include "transform/Passes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Whether it is `to_global`, `to_local`, `to_private` or `get_fence`.
bool asksForSpace(const Function &function) {
  if (!function.isDeclaration() || function.arg_size() != 1 ||
      !function.getArg(0)->getType()->isPointerTy())
    return false;
  if (is_contained({"__to_global", "__to_local", "__to_private"}, function.getName()))
    return function.getReturnType()->isPointerTy();
  const std::optional<MangledName> mangled = demangleOpenCL(function.getName());
  return mangled && mangled->name == "get_fence" && function.getReturnType()->isIntegerTy(32);
}

Value *withoutOffsets(Value *pointer) {
  while (auto *step = dyn_cast<GEPOperator>(pointer))
    pointer = step->getPointerOperand();
  return pointer;
}

/// Computes, as an i32, the address space that a generic pointer was cast from. Each phi and select
/// of pointers on the way gets a parallel phi or select of these numbers. Null if an origin is
/// unknown.
Value *spaceOf(Value *pointer) {
  IRBuilder<> builder(pointer->getContext());
  Value *placeholder = builder.getInt32(GenericSpace);
  DenseMap<Value *, Value *> spaces;
  SetVector<Value *> origins;
  origins.insert(withoutOffsets(pointer));
  for (size_t next = 0; next < origins.size(); ++next) {
    Value *origin = origins[next];
    if (const auto *cast = dyn_cast<AddrSpaceCastOperator>(origin)) {
      spaces[origin] = builder.getInt32(cast->getSrcAddressSpace());
    } else if (isa<ConstantPointerNull, UndefValue>(origin)) {
      spaces[origin] = placeholder;
    } else if (auto *phi = dyn_cast<PHINode>(origin)) {
      PHINode *twin = PHINode::Create(placeholder->getType(), 2, "space", phi->getIterator());
      for (BasicBlock *block : phi->blocks())
        twin->addIncoming(placeholder, block);
      spaces[origin] = twin;
      origins.insert_range(map_range(phi->incoming_values(), withoutOffsets));
    } else if (auto *select = dyn_cast<SelectInst>(origin)) {
      spaces[origin] = SelectInst::Create(select->getCondition(), placeholder, placeholder, "space",
                                          select->getIterator());
      origins.insert_range(map_range(drop_begin(select->operands()), withoutOffsets));
    } else {
      return nullptr;
    }
  }
  for (Value *origin : origins)
    if (auto *twin = dyn_cast<Instruction>(spaces[origin]))
      for (const Use &operand : cast<User>(origin)->operands())
        if (operand->getType()->isPointerTy())
          twin->setOperand(operand.getOperandNo(), spaces[withoutOffsets(operand)]);
  return spaces[origins.front()];
}

void answer(CallInst &call) {
  Value *pointer = call.getArgOperand(0);
  IRBuilder<> builder(&call);
  Value *space = spaceOf(pointer);
  if (!space)
    space = createBuiltinCall(builder, BuiltinId::SpaceOf,
                              builder.CreateAddrSpaceCast(pointer, builder.getPtrTy(GenericSpace)));
  const auto pointsTo = [&](unsigned wanted) {
    return builder.CreateICmpEQ(space, builder.getInt32(wanted));
  };
  Type *type = call.getType();
  call.replaceAllUsesWith(type->isPointerTy()
                              ? builder.CreateSelect(pointsTo(type->getPointerAddressSpace()),
                                                     builder.CreateAddrSpaceCast(pointer, type),
                                                     Constant::getNullValue(type))
                              : builder.CreateSelect(pointsTo(LocalSpace),
                                                     builder.getInt32(localMemoryFence),
                                                     builder.getInt32(globalMemoryFence)));
  call.eraseFromParent();
}

} // namespace

Value *createGetFence(IRBuilderBase &builder, Value *genericPointer) {
  Module &module = *builder.GetInsertBlock()->getModule();
  return builder.CreateCall(module.getOrInsertFunction("_Z9get_fencePU3AS4v", builder.getInt32Ty(),
                                                       genericPointer->getType()),
                            genericPointer);
}

Error resolveGenericPointers(Module &module) {
  if (none_of(module, asksForSpace))
    return Error::success();
  for (Function *kernel : kernelsOf(module)) {
    if (Error error = inlineCalls(*kernel))
      return error;
    cantFail(runPasses(*kernel, "unreachableblockelim,sroa"));
  }
  dropUnreachedFunctions(module);
  for (Function &function : module)
    if (asksForSpace(function))
      for (User *user : make_early_inc_range(function.users()))
        if (auto *call = dyn_cast<CallInst>(user); call && call->getCalledFunction() == &function)
          answer(*call);
  return Error::success();
}

} // namespace lanewise
