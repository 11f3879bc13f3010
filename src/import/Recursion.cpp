// Turns recursion into a loop with a stack in private memory, so that every call can be inlined.
//
// Functions that call each other are first merged into one that calls only itself. In that one, a
// call saves the values that are live across it in its frame, and jumps back to the start. A return
// jumps to the call that the frame below names. Lanes at different depths share the loop.
#include "import/Passes.h"
#include "ir/KernelIR.h"
#include "transform/Liveness.h"
#include "transform/Passes.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace lanewise {
namespace {

/// The stack has this many frames, or as many as fit in `stackBytes`: CUDA's own limit.
constexpr uint64_t mostFrames = 4096, stackBytes = 512 << 10;

SmallVector<CallInst *> callsOf(Function &callee) {
  SmallVector<CallInst *> calls;
  for (User *user : callee.users())
    if (auto *call = dyn_cast<CallInst>(user); call && call->getCalledFunction() == &callee)
      calls.push_back(call);
  return calls;
}

/// A scope for the merged function, without which inlining would lose the source lines.
DebugLoc describe(Function &merged, ArrayRef<Function *> members) {
  for (const Function *member : members)
    if (DISubprogram *model = member->getSubprogram()) {
      DIBuilder builder(*merged.getParent(), true, model->getUnit());
      merged.setSubprogram(builder.createFunction(
          model->getFile(), model->getName(), "", model->getFile(), model->getLine(),
          model->getType(), model->getLine(), DINode::FlagZero, DISubprogram::SPFlagDefinition));
      return DILocation::get(merged.getContext(), model->getLine(), 0, merged.getSubprogram());
    }
  return {};
}

/// The merged function takes a member's number and the parameters of all members. It returns a
/// struct with a field for each.
Function *merge(ArrayRef<Function *> members) {
  LLVMContext &context = members.front()->getContext();
  IRBuilder<> builder(context);
  SmallVector<Type *> parameters = {builder.getInt32Ty()}, results;
  for (const Function *member : members) {
    append_range(parameters, member->getFunctionType()->params());
    results.push_back(member->getReturnType()->isVoidTy() ? builder.getInt8Ty()
                                                          : member->getReturnType());
  }
  Type *resultType = StructType::get(context, results);
  Function *merged = Function::Create(
      FunctionType::get(resultType, parameters, false), GlobalValue::InternalLinkage,
      members.front()->getName() + ".all", members.front()->getParent());
  merged->setCallingConv(CallingConv::SPIR_FUNC);
  merged->setConvergent();
  builder.SetInsertPoint(BasicBlock::Create(context, "entry", merged));
  builder.SetCurrentDebugLocation(describe(*merged, members));
  SwitchInst *choice = builder.CreateSwitch(merged->getArg(0), builder.GetInsertBlock());

  const SmallVector<Value *> passed(make_pointer_range(merged->args()));
  SmallVector<CallInst *> bodies;
  unsigned first = 1;
  for (const auto [number, member] : enumerate(members)) {
    for (CallInst *call : callsOf(*member)) {
      IRBuilder<> there(call);
      SmallVector<Value *> arguments(map_range(parameters, Constant::getNullValue));
      arguments[0] = builder.getInt32(number);
      copy(call->args(), arguments.begin() + first);
      CallInst *replacement = there.CreateCall(merged, arguments);
      replacement->setCallingConv(CallingConv::SPIR_FUNC);
      if (!call->use_empty())
        call->replaceAllUsesWith(there.CreateExtractValue(replacement, number));
      call->eraseFromParent();
    }
    builder.SetInsertPoint(BasicBlock::Create(context, member->getName(), merged));
    if (number == 0)
      choice->setDefaultDest(builder.GetInsertBlock());
    else
      choice->addCase(builder.getInt32(number), builder.GetInsertBlock());
    CallInst *body = bodies.emplace_back(
        builder.CreateCall(member, ArrayRef(passed).slice(first, member->arg_size())));
    body->setCallingConv(member->getCallingConv());
    body->setAttributes(member->getAttributes().removeFnAttributes(context));
    Value *zeros = Constant::getNullValue(resultType);
    builder.CreateRet(body->getType()->isVoidTy() ? zeros
                                                  : builder.CreateInsertValue(zeros, body, number));
    first += member->arg_size();
  }
  for (CallInst *body : bodies) {
    InlineFunctionInfo info;
    InlineFunction(*body, info, false, nullptr, /*InsertLifetime=*/false);
  }
  return merged;
}

class CallStack {
public:
  explicit CallStack(Function &function)
      : function(function), layout(function.getDataLayout()), builder(function.getContext()) {}

  void run() {
    cantFail(runPasses(function, "unreachableblockelim,sroa<preserve-cfg>"));
    SmallVector<AllocaInst *> locals;
    for (Instruction &instruction : function.getEntryBlock())
      if (auto *local = dyn_cast<AllocaInst>(&instruction); local && local->isStaticAlloca())
        locals.push_back(local);
    SmallVector<Instruction *> exits;
    for (BasicBlock &block : function)
      if (isa<ReturnInst>(block.back()))
        exits.push_back(&block.back());
    makeEntry();
    splitAtCalls();
    findSavedValues();
    SmallVector<uint64_t> offsets;
    for (const AllocaInst *local : locals)
      offsets.push_back(addSlot(*local->getAllocationSize(layout), local->getAlign()));
    makeStack();
    for (auto [local, offset] : zip(locals, offsets))
      moveToFrame(*local, offset);
    makeReturns(exits);
    for (const auto [number, site] : enumerate(sites))
      makeCall(site, number);
    cantFail(runPasses(function, "mem2reg"));
  }

private:
  struct Site {
    CallInst *call;
    BasicBlock *resume;
    /// The variables that are live across the call, and their offsets in the frame.
    SmallVector<std::pair<AllocaInst *, uint64_t>> saved = {};
  };

  BasicBlock *newBlock(const Twine &name) {
    return BasicBlock::Create(function.getContext(), name, &function);
  }
  AllocaInst *newVariable(Type *type) {
    return new AllocaInst(type, PrivateSpace, "", function.getEntryBlock().begin());
  }
  Value *read(AllocaInst *variable) {
    return builder.CreateLoad(variable->getAllocatedType(), variable);
  }
  uint64_t addSlot(uint64_t bytes, Align alignment) {
    frameAlignment = std::max(frameAlignment, alignment);
    frameBytes = alignTo(frameBytes, alignment) + bytes;
    return frameBytes - bytes;
  }
  Value *slotAt(uint64_t offset) {
    Value *frame = builder.CreateNUWMul(builder.CreateZExt(read(depth), builder.getInt64Ty()),
                                        builder.getInt64(frameBytes));
    return builder.CreateInBoundsPtrAdd(stack,
                                        builder.CreateNUWAdd(frame, builder.getInt64(offset)));
  }

  /// Adds a block before the start, which passes the parameters in variables.
  void makeEntry() {
    start = &function.getEntryBlock();
    builder.SetInsertPoint(BasicBlock::Create(function.getContext(), "first", &function, start));
    builder.SetInsertPoint(builder.CreateBr(start));
    depth = newVariable(builder.getInt32Ty());
    result = newVariable(function.getReturnType());
    builder.CreateStore(builder.getInt32(0), depth);
    for (Argument &parameter : function.args()) {
      AllocaInst *variable = parameters.emplace_back(newVariable(parameter.getType()));
      parameter.replaceAllUsesWith(new LoadInst(parameter.getType(), variable, "", start->begin()));
      builder.CreateStore(&parameter, variable);
    }
  }

  void splitAtCalls() {
    for (CallInst *call : callsOf(function))
      if (call->getFunction() == &function) {
        BasicBlock *resume = call->getParent()->splitBasicBlock(call->getNextNode(), "resume");
        call->replaceAllUsesWith(new LoadInst(call->getType(), result, "", resume->begin()));
        sites.push_back({call, resume});
      }
  }

  void findSavedValues() {
    const SmallPtrSet<BasicBlock *, 16> resumes(from_range,
                                                map_range(sites, std::mem_fn(&Site::resume)));
    for (Instruction *value : to_vector(make_pointer_range(instructions(function)))) {
      const SmallVector<BasicBlock *> needing = blocksNeeding(*value, resumes);
      if (needing.empty() || isa<AllocaInst>(value))
        continue;
      AllocaInst *variable = DemoteRegToStack(*value);
      const uint64_t offset =
          addSlot(layout.getTypeAllocSize(value->getType()), variable->getAlign());
      for (Site &site : sites)
        if (is_contained(needing, site.resume))
          site.saved.emplace_back(variable, offset);
    }
  }

  void makeStack() {
    frameBytes = alignTo(frameBytes, frameAlignment);
    frames = std::clamp<uint64_t>(stackBytes / frameBytes, 1, mostFrames);
    stack = newVariable(ArrayType::get(builder.getInt8Ty(), frames * frameBytes));
    stack->setName("call.stack");
    stack->setAlignment(frameAlignment);
  }

  void moveToFrame(AllocaInst &local, uint64_t offset) {
    for (Use &use : make_early_inc_range(local.uses())) {
      if (isa<LifetimeIntrinsic>(use.getUser())) {
        cast<Instruction>(use.getUser())->eraseFromParent();
        continue;
      }
      builder.SetInsertPoint(pointOf(use));
      use.set(slotAt(offset));
    }
    local.eraseFromParent();
  }

  /// The first word of a frame is the number of the call that it waits for.
  void makeReturns(ArrayRef<Instruction *> exits) {
    BasicBlock *returning = newBlock("return"), *popping = newBlock("pop"),
               *done = newBlock("done");
    for (Instruction *exit : exits) {
      builder.SetInsertPoint(exit);
      builder.CreateStore(exit->getOperand(0), result);
      ReplaceInstWithInst(exit, BranchInst::Create(returning));
    }
    builder.SetInsertPoint(returning);
    builder.CreateCondBr(builder.CreateIsNull(read(depth)), done, popping);
    builder.SetInsertPoint(done);
    builder.CreateRet(read(result));
    builder.SetInsertPoint(popping);
    builder.CreateStore(builder.CreateSub(read(depth), builder.getInt32(1)), depth);
    dispatch = builder.CreateSwitch(builder.CreateLoad(builder.getInt32Ty(), slotAt(0)), done);
  }

  void makeCall(const Site &site, unsigned number) {
    BasicBlock *overflow = newBlock("overflow");
    site.call->getParent()->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(site.call->getParent());
    builder.SetCurrentDebugLocation(site.call->getDebugLoc());
    builder.CreateStore(builder.getInt32(number), slotAt(0));
    for (const auto &[variable, offset] : site.saved)
      builder.CreateStore(read(variable), slotAt(offset));
    for (auto [argument, variable] : zip(site.call->args(), parameters))
      builder.CreateStore(argument, variable);
    Value *deeper = builder.CreateAdd(read(depth), builder.getInt32(1));
    builder.CreateStore(deeper, depth);
    builder.CreateCondBr(builder.CreateICmpULT(deeper, builder.getInt32(frames)), start, overflow);
    site.call->eraseFromParent();

    builder.SetInsertPoint(overflow);
    builder.CreateIntrinsic(Intrinsic::trap, {});
    builder.CreateUnreachable();

    dispatch->addCase(builder.getInt32(number), site.resume);
    builder.SetInsertPoint(site.resume, site.resume->begin());
    for (const auto &[variable, offset] : site.saved)
      builder.CreateStore(builder.CreateLoad(variable->getAllocatedType(), slotAt(offset)),
                          variable);
  }

  Function &function;
  const DataLayout &layout;
  IRBuilder<> builder;
  BasicBlock *start = nullptr;
  SwitchInst *dispatch = nullptr;
  SmallVector<Site> sites;
  SmallVector<AllocaInst *> parameters;
  AllocaInst *depth = nullptr, *result = nullptr, *stack = nullptr;
  uint64_t frameBytes = sizeof(uint32_t), frames = 0;
  Align frameAlignment{sizeof(uint32_t)};
};

} // namespace

void removeRecursion(Module &module) {
  std::vector<SmallVector<Function *>> cycles;
  {
    CallGraph graph(module);
    for (auto component = scc_begin(&graph); !component.isAtEnd(); ++component)
      if (component.hasCycle())
        cycles.emplace_back(map_range(*component, std::mem_fn(&CallGraphNode::getFunction)));
  }
  for (const SmallVector<Function *> &members : cycles) {
    if (any_of(members, std::mem_fn(&Function::isVarArg)))
      continue;
    CallStack(*merge(members)).run();
  }
}

} // namespace lanewise
