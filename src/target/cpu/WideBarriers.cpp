#include "target/cpu/WideBarriers.h"

#include "ir/KernelIR.h"
#include "ir/WorkGroup.h"
#include "target/cpu/Waits.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

constexpr unsigned namedBarriers = 16;
/// Each warp has a turn before any has had one more than there are warps, and a turn may poll for
/// each lane. So this many polls, with no arrival and no other loop's turn, mean a deadlock.
constexpr uint32_t mostIdlePolls = 2 * largestBlock * (largestBlock / warpSize);

SmallVector<CallInst *> callsOf(Function &kernel, BuiltinId id) {
  SmallVector<CallInst *> calls;
  for (Instruction &instruction : instructions(kernel))
    if (isBuiltinCall(instruction, id))
      calls.push_back(cast<CallInst>(&instruction));
  return calls;
}

Value *read(IRBuilderBase &builder, Value *address) {
  LoadInst *load = builder.CreateAlignedLoad(builder.getInt32Ty(), address, Align(4));
  load->setAtomic(AtomicOrdering::Monotonic);
  return load;
}

void write(IRBuilderBase &builder, Value *address, Value *value) {
  builder.CreateAlignedStore(value, address, Align(4))->setAtomic(AtomicOrdering::Monotonic);
}

void barrier(IRBuilderBase &builder) {
  createBuiltinCall(builder, BuiltinId::Barrier, builder.getInt32(allMemoryFence));
}

class NamedBarriers {
public:
  explicit NamedBarriers(Function &kernel) : builder(kernel.getContext()) {
    Type *each = ArrayType::get(builder.getInt32Ty(), namedBarriers);
    arrivals = localVariable(*kernel.getParent(), "barrier.arrivals", each);
    phases = localVariable(*kernel.getParent(), "barrier.phases", each);
    idlePolls = localVariable(*kernel.getParent(), "barrier.polls", builder.getInt32Ty());
    for (CallInst *yield : callsOf(kernel, BuiltinId::Yield)) {
      builder.SetInsertPoint(yield);
      builder.CreateStore(builder.getInt32(0), idlePolls);
    }
    builder.SetInsertPoint(kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    for (const unsigned number : seq(namedBarriers))
      for (Value *array : {arrivals, phases})
        builder.CreateStore(builder.getInt32(0), slot(array, builder.getInt32(number)));
    barrier(builder);
  }

  void lower(CallInst &call) {
    builder.SetInsertPoint(&call);
    Value *number = builder.CreateAnd(call.getArgOperand(0), namedBarriers - 1);
    Value *phase = slot(phases, number);
    Value *lanes = builder.CreateExtractElement(
        inWholeWarp(BuiltinId::SubGroupBallot, builder.getTrue()), uint64_t(0));
    Value *leader = builder.CreateBinaryIntrinsic(Intrinsic::cttz, lanes, builder.getFalse());
    Value *isLeader =
        builder.CreateICmpEQ(createBuiltinCall(builder, BuiltinId::SubGroupLocalId), leader);
    // No other warp runs between this read and the arrival.
    Value *before = read(builder, phase);
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(isLeader, &call, false));
    arrive(slot(arrivals, number), phase, before, call.getArgOperand(1));
    builder.SetInsertPoint(&call);
    Value *ticket = inWholeWarp(BuiltinId::SubGroupShuffle, {before, leader});
    if (call.getArgOperand(2) != builder.getFalse())
      wait(call, phase, ticket);
  }

private:
  Value *slot(Value *array, Value *number) {
    return builder.CreateInBoundsGEP(builder.getInt32Ty(), array, number);
  }

  Value *inWholeWarp(BuiltinId id, ArrayRef<Value *> operands) {
    createBuiltinCall(builder, BuiltinId::WarpMask, builder.getInt32(~0U));
    return createBuiltinCall(builder, id, operands);
  }

  void arrive(Value *count, Value *phase, Value *before, Value *expected) {
    Value *all = builder.CreateMul(createBuiltinCall(builder, BuiltinId::NumSubGroups),
                                   builder.getInt32(warpSize));
    Value *arrived = builder.CreateAdd(read(builder, count), builder.getInt32(warpSize));
    Value *isLast = builder.CreateICmpUGE(
        arrived, builder.CreateSelect(builder.CreateIsNull(expected), all, expected));
    write(builder, count, builder.CreateSelect(isLast, builder.getInt32(0), arrived));
    write(builder, phase, builder.CreateAdd(before, builder.CreateZExt(isLast, before->getType())));
    builder.CreateStore(builder.getInt32(0), idlePolls);
  }

  void wait(CallInst &call, Value *phase, Value *ticket) {
    BasicBlock *test = call.getParent()->splitBasicBlock(&call, "barrier.test");
    BasicBlock *passed = test->splitBasicBlock(&call, "barrier.passed");
    BasicBlock *again = BasicBlock::Create(call.getContext(), "barrier.again", call.getFunction());
    test->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(test);
    builder.CreateCondBr(builder.CreateAnd(builder.CreateICmpEQ(read(builder, phase), ticket),
                                           call.getArgOperand(2)),
                         again, passed);
    builder.SetInsertPoint(again);
    Value *polls =
        builder.CreateAdd(builder.CreateLoad(builder.getInt32Ty(), idlePolls), builder.getInt32(1));
    builder.CreateStore(polls, idlePolls);
    Value *isStuck = builder.CreateICmpUGT(polls, builder.getInt32(mostIdlePolls));
    Instruction *yield = createBuiltinCall(builder, BuiltinId::Yield);
    builder.CreateBr(test);
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(isStuck, yield, false));
    createSuspension(builder, Suspension::Deadlock);
  }

  IRBuilder<> builder;
  /// In local memory. For each barrier, the threads that have arrived and how often it has opened.
  Value *arrivals, *phases;
  Value *idlePolls;
};

} // namespace

/// Any thread may have exited, so the first vector to get past the barrier suspends for all.
void lowerGridBarriers(Function &kernel) {
  for (CallInst *call : callsOf(kernel, BuiltinId::GridBarrier)) {
    IRBuilder<> builder(call);
    Value *isDue = localVariable(*kernel.getParent(), "grid.due", builder.getInt32Ty());
    write(builder, isDue, builder.getInt32(1));
    barrier(builder);
    builder.SetInsertPoint(
        SplitBlockAndInsertIfThen(builder.CreateIsNotNull(read(builder, isDue)), call, false));
    write(builder, isDue, builder.getInt32(0));
    createSuspension(builder, Suspension::GridBarrier);
    builder.SetInsertPoint(call);
    barrier(builder);
    call->eraseFromParent();
  }
}

void lowerNamedBarriers(Function &kernel) {
  std::optional<NamedBarriers> counted;
  for (CallInst *call : callsOf(kernel, BuiltinId::NamedBarrier)) {
    (counted ? *counted : counted.emplace(kernel)).lower(*call);
    call->eraseFromParent();
  }
}

} // namespace lanewise::cpu
