#include "target/cpu/GroupFunction.h"

#include "ir/Builtins.h"
#include "ir/Components.h"
#include "ir/KernelIR.h"
#include "ir/WorkGroup.h"
#include "support/Printf.h"
#include "target/cpu/Scratch.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

enum GroupParameter : unsigned { Arguments, DispatchInfo, ScratchMemory, GroupX };

Function *declare(Function &group, const Twine &name) {
  IRBuilder<> builder(group.getContext());
  Type *pointer = builder.getPtrTy();
  Type *id = builder.getInt64Ty();
  Function *function = Function::Create(
      FunctionType::get(builder.getVoidTy(), {pointer, pointer, pointer, id, id, id}, false),
      GlobalValue::ExternalLinkage, name, group.getParent());
  function->setDoesNotThrow();
  for (const StringRef fastMath : {"no-nans-fp-math", "no-infs-fp-math"})
    if (group.hasFnAttribute(fastMath))
      function->addFnAttr(group.getFnAttribute(fastMath));
  for (const GroupParameter parameter : {Arguments, DispatchInfo, ScratchMemory})
    function->addParamAttr(parameter, Attribute::NoAlias);
  function->addDereferenceableParamAttr(DispatchInfo, sizeof(LaunchState));
  function->addParamAttr(DispatchInfo,
                         Attribute::getWithAlignment(group.getContext(), Align::Of<LaunchState>()));
  function->addParamAttr(ScratchMemory,
                         Attribute::getWithAlignment(group.getContext(), Align(scratchAlignment)));
  return function;
}

Value *loadArgument(IRBuilder<> &builder, Function &function, const Argument &parameter) {
  Type *type = parameter.getType();
  Value *slot = builder.CreateConstInBoundsGEP1_64(builder.getPtrTy(), function.getArg(Arguments),
                                                   parameter.getArgNo());
  if (!type->isPointerTy())
    return builder.CreateAlignedLoad(type, builder.CreateLoad(builder.getPtrTy(), slot), Align(1));
  if (type->getPointerAddressSpace() != LocalSpace)
    return builder.CreateLoad(type, slot);
  return builder.CreateAddrSpaceCast(
      builder.CreateInBoundsPtrAdd(function.getArg(ScratchMemory),
                                   builder.CreateLoad(builder.getInt64Ty(), slot)),
      type);
}

class BuiltinLowering {
public:
  BuiltinLowering(Function &function, const Specialization &assumed, const LaneLayout &lanes)
      : function(function), assumed(assumed), lanes(lanes), builder(function.getContext()) {}

  void run() {
    for (Instruction &instruction : make_early_inc_range(instructions(function))) {
      const Builtin *entry = builtinOf(instruction);
      if (!entry || entry->isPure() || entry->kind == BuiltinKind::Pointer)
        continue;
      builder.SetInsertPoint(&instruction);
      if (Value *result = lower(entry->id, cast<CallInst>(instruction)))
        instruction.replaceAllUsesWith(result);
      instruction.eraseFromParent();
    }
  }

  /// Scratch memory holds local variables, private ones from `privateStart` on, and then the
  /// buffers in local memory. Every other address is global.
  void lowerSpaceOf(Instruction &call, uint64_t privateStart, const GroupLayout &layout) {
    builder.SetInsertPoint(&call);
    Type *word = builder.getInt64Ty();
    Value *address = builder.CreatePtrToInt(call.getOperand(0), word);
    Value *offset =
        builder.CreateSub(address, builder.CreatePtrToInt(function.getArg(ScratchMemory), word));
    Value *privateBytes =
        builder.CreateAdd(builder.CreateMul(builder.CreateZExt(vectors(), word),
                                            builder.getInt64(layout.bytesPerVector)),
                          builder.getInt64(layout.localBytes - privateStart));
    Value *isPrivate = builder.CreateICmpULE(
        builder.CreateSub(offset, builder.getInt64(privateStart)), privateBytes);
    Value *inScratch =
        builder.CreateICmpULE(offset, field(word, offsetof(LaunchState, scratch_bytes)));
    Value *other = builder.CreateSelect(inScratch, builder.getInt32(LocalSpace),
                                        builder.getInt32(GlobalSpace));
    call.replaceAllUsesWith(builder.CreateSelect(isPrivate, builder.getInt32(PrivateSpace), other));
    call.eraseFromParent();
  }

private:
  Value *vectors() {
    return assumed.localSize && !lanes.inRuns
               ? builder.getInt32(lanes.vectorsIn(*assumed.localSize))
               : field(builder.getInt32Ty(), offsetof(LaunchState, vectors));
  }

  Value *field(Type *type, size_t offset) {
    LoadInst *load =
        builder.CreateLoad(type, builder.CreateInBoundsPtrAdd(function.getArg(DispatchInfo),
                                                              builder.getInt64(offset)));
    load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(function.getContext(), {}));
    return load;
  }

  Value *lower(BuiltinId id, const CallInst &call) {
    const auto dimension = [&] { return cast<ConstantInt>(call.getArgOperand(0))->getZExtValue(); };
    const auto along = [&](size_t offset) {
      return field(call.getType(), offset + dimension() * sizeof(uint64_t));
    };
    switch (id) {
    case BuiltinId::GroupId:
      return function.getArg(GroupX + dimension());
    case BuiltinId::GlobalSize:
      return along(offsetof(LaunchState, global));
    case BuiltinId::LocalSize:
      return along(offsetof(LaunchState, local));
    case BuiltinId::NumGroups:
      return along(offsetof(LaunchState, groups));
    case BuiltinId::GlobalOffset:
      return along(offsetof(LaunchState, offset));
    case BuiltinId::WorkDim:
      return field(call.getType(), offsetof(LaunchState, dimensions));
    case BuiltinId::NumSubGroups:
      return vectors();
    case BuiltinId::Printf:
      return print(call);
    case BuiltinId::Clock:
      return readClock();
    case BuiltinId::Allocate:
      return callLibrary("malloc", call.getType(), {call.getArgOperand(0)});
    case BuiltinId::Release:
      callLibrary("free", call.getType(), {call.getArgOperand(0)});
      return nullptr;
    case BuiltinId::MemFence:
      // One thread runs the whole group, so only the compiler could reorder its local accesses.
      builder.CreateFence(AtomicOrdering::SequentiallyConsistent,
                          call.getArgOperand(0) == builder.getInt32(localMemoryFence)
                              ? SyncScope::SingleThread
                              : SyncScope::System);
      return nullptr;
    case BuiltinId::SubGroupBarrier:
      // The lanes of a vector always run in lockstep.
      return nullptr;
    default:
      llvm_unreachable("earlier steps remove the other builtins");
    }
  }

  Value *callLibrary(StringRef name, Type *result, ArrayRef<Value *> operands) {
    const SmallVector<Type *> types(map_range(operands, std::mem_fn(&Value::getType)));
    return builder.CreateCall(
        function.getParent()->getOrInsertFunction(name, FunctionType::get(result, types, false)),
        operands);
  }

  Value *readClock() {
    BasicBlock &entry = function.getEntryBlock();
    Type *word = builder.getInt64Ty();
    Value *time = IRBuilder<>(&entry, entry.begin()).CreateAlloca(ArrayType::get(word, 2));
    callLibrary("clock_gettime", builder.getInt32Ty(), {builder.getInt32(CLOCK_MONOTONIC), time});
    return builder.CreateAdd(
        builder.CreateMul(builder.CreateLoad(word, time), builder.getInt64(std::nano::den)),
        builder.CreateLoad(word, builder.CreateConstGEP1_64(word, time, 1)));
  }

  void appendWords(Value *operand, SmallVectorImpl<Value *> &words) {
    Type *type = operand->getType();
    const unsigned count = componentCount(*type);
    const uint64_t kind = type->isFPOrFPVectorTy()     ? PrintfOperand::Float
                          : type->isPtrOrPtrVectorTy() ? PrintfOperand::Pointer
                                                       : PrintfOperand::Integer;
    words.push_back(builder.getInt64(kind << 32 | count));
    for (const unsigned index : seq(count)) {
      Value *value = type->isVectorTy() ? builder.CreateExtractElement(operand, index) : operand;
      if (kind == PrintfOperand::Float)
        value = builder.CreateFPExt(value, builder.getDoubleTy());
      words.push_back(kind == PrintfOperand::Integer
                          ? builder.CreateZExtOrTrunc(value, builder.getInt64Ty())
                          : builder.CreateBitOrPointerCast(value, builder.getInt64Ty()));
    }
  }

  Value *print(const CallInst &call) {
    SmallVector<Value *> words;
    for (Value *operand : drop_begin(call.args()))
      appendWords(operand, words);
    BasicBlock &entry = function.getEntryBlock();
    Value *buffer = IRBuilder<>(&entry, entry.begin())
                        .CreateAlloca(ArrayType::get(builder.getInt64Ty(), words.size()));
    for (auto [index, word] : enumerate(words))
      builder.CreateStore(word, builder.CreateConstGEP1_64(word->getType(), buffer, index));
    Type *pointer = builder.getPtrTy();
    return builder.CreateCall(
        FunctionType::get(call.getType(), {pointer, pointer, builder.getInt32Ty()}, false),
        field(pointer, offsetof(LaunchState, print)),
        {builder.CreateAddrSpaceCast(call.getArgOperand(0), pointer), buffer,
         builder.getInt32(call.arg_size() - 1)});
  }

  Function &function;
  const Specialization &assumed;
  const LaneLayout &lanes;
  IRBuilder<> builder;
};

/// A program that links the kernel has no runtime to call. It polls on, and traps at a deadlock.
Function *defineSuspension(Module &module) {
  IRBuilder<> builder(module.getContext());
  auto *type = FunctionType::get(builder.getVoidTy(), builder.getInt32Ty(), false);
  Function *runtime =
      Function::Create(type, GlobalValue::ExternalWeakLinkage, StringRef(suspendSymbol), module);
  Function *function = Function::Create(type, GlobalValue::InternalLinkage, "suspend", module);
  builder.SetInsertPoint(BasicBlock::Create(module.getContext(), "entry", function));
  Instruction *end = builder.CreateRetVoid(), *present = nullptr, *absent = nullptr;
  builder.SetInsertPoint(end);
  SplitBlockAndInsertIfThenElse(builder.CreateIsNotNull(runtime), end, &present, &absent);
  IRBuilder<>(present).CreateCall(runtime, function->getArg(0));
  builder.SetInsertPoint(absent);
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(
      builder.CreateICmpNE(function->getArg(0), builder.getInt32(uint32_t(Suspension::Polling))),
      absent, /*Unreachable=*/true));
  builder.CreateIntrinsic(Intrinsic::trap, {});
  return function;
}

/// Returns whether there are any.
bool lowerSuspensions(Function &function) {
  Function *suspend = nullptr;
  for (Instruction &instruction : make_early_inc_range(instructions(function)))
    if (isBuiltinCall(instruction, BuiltinId::Suspend)) {
      suspend = suspend ? suspend : defineSuspension(*function.getParent());
      IRBuilder<>(&instruction).CreateCall(suspend, instruction.getOperand(0));
      instruction.eraseFromParent();
    }
  return suspend != nullptr;
}

/// One thread runs the whole group, so nothing else can touch its local memory.
void dropLocalAtomicity(Function &function) {
  for (Instruction &instruction : make_early_inc_range(instructions(function))) {
    if (auto *update = dyn_cast<AtomicRMWInst>(&instruction);
        update && update->getPointerAddressSpace() == LocalSpace)
      lowerAtomicRMWInst(update);
    else if (auto *exchange = dyn_cast<AtomicCmpXchgInst>(&instruction);
             exchange && exchange->getPointerAddressSpace() == LocalSpace)
      lowerAtomicCmpXchgInst(exchange);
    else if (auto *store = dyn_cast<StoreInst>(&instruction);
             store && store->getPointerAddressSpace() == LocalSpace)
      store->setAtomic(AtomicOrdering::NotAtomic);
  }
}

} // namespace

Function *makeGroupFunction(Function &group, const Twine &name, const Specialization &assumed,
                            GroupLayout &layout) {
  Function *function = declare(group, name);
  IRBuilder<> builder(BasicBlock::Create(group.getContext(), "entry", function));
  SmallVector<Value *> arguments;
  for (const Argument &parameter : group.args())
    arguments.push_back(loadArgument(builder, *function, parameter));
  CallInst *call = builder.CreateCall(&group, arguments);
  builder.CreateRetVoid();
  InlineFunctionInfo info;
  InlineFunction(*call, info, false, nullptr, /*InsertLifetime=*/false);
  group.eraseFromParent();

  layout.suspends = lowerSuspensions(*function);
  BuiltinLowering lowering(*function, assumed, layout.lanes);
  lowering.run();
  dropLocalAtomicity(*function);
  SmallVector<Instruction *> questions;
  for (Instruction &instruction : instructions(*function))
    if (isBuiltinCall(instruction, BuiltinId::SpaceOf))
      questions.push_back(&instruction);
  const uint64_t privateStart = layOutScratch(*function, *function->getArg(ScratchMemory), layout,
                                              /*separatesSpaces=*/!questions.empty());
  for (Instruction *question : questions)
    lowering.lowerSpaceOf(*question, privateStart, layout);
  return function;
}

} // namespace lanewise::cpu
