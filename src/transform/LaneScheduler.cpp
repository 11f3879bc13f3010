#include "transform/LaneScheduler.h"

#include "analysis/WarpMasks.h"
#include "ir/WorkGroup.h"
#include "transform/Iterations.h"
#include "transform/Passes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace lanewise {
namespace {

using Blocks = SetVector<BasicBlock *>;

/// What a lane waits for.
enum LaneState : uint8_t { Ended, AtBarrier, Polling, AtWarpBarrier, AtBallot, AtShuffle };

/// The iterations that a loop polls in lockstep before its lanes park. One that writes as well is
/// probably written for lockstep, and gets enough for each thread of a block to have its turn.
constexpr uint32_t patience = 8, patienceOfWriter = 2 * largestBlock;

struct Stop {
  /// The call of `warp_mask`, or null.
  Instruction *mask;
  Instruction *operation;
  LaneState state;
  /// Lanes may be missing here while the warp is still in lockstep.
  bool isChecked;
  /// For a `yield`, the iterations that are left before its lanes park.
  AllocaInst *tries = nullptr;
};

std::optional<Stop> stopAt(Instruction &instruction) {
  if (isBuiltinCall(instruction, BuiltinId::Barrier))
    return Stop{nullptr, &instruction, AtBarrier, false};
  if (isBuiltinCall(instruction, BuiltinId::Yield))
    return Stop{nullptr, &instruction, Polling, false};
  if (!isBuiltinCall(instruction, BuiltinId::WarpMask))
    return std::nullopt;
  auto &operation = const_cast<Instruction &>(*maskedOperation(instruction));
  return Stop{&instruction, &operation,
              isBuiltinCall(operation, BuiltinId::SubGroupBallot)    ? AtBallot
              : isBuiltinCall(operation, BuiltinId::SubGroupShuffle) ? AtShuffle
                                                                     : AtWarpBarrier,
              false};
}

/// Gives each stop a block to itself, and marks those between a hazard and the next barrier.
std::vector<Stop> isolateStops(Function &kernel, ArrayRef<LockstepHazard> hazards,
                               bool checksEveryBarrier) {
  Blocks exposed;
  for (const LockstepHazard &hazard : hazards)
    exposed.insert_range(successors(hazard.split));
  unpinIterations(kernel);
  std::vector<Stop> stops;
  for (Instruction &instruction : instructions(kernel))
    if (const std::optional<Stop> stop = stopAt(instruction))
      stops.push_back(*stop);
  SmallPtrSet<const BasicBlock *, 8> barriers;
  for (const Stop &stop : stops) {
    if (stop.mask && stop.mask != stop.operation)
      stop.mask->moveBefore(stop.operation->getIterator());
    BasicBlock *own = stop.operation->getParent()->splitBasicBlock(
        stop.mask ? stop.mask : stop.operation, "stop");
    own->splitBasicBlock(stop.operation->getNextNode(), "resume");
    if (stop.state == AtBarrier)
      barriers.insert(own);
  }
  for (size_t next = 0; next < exposed.size(); ++next)
    if (!barriers.contains(exposed[next]))
      exposed.insert_range(successors(exposed[next]));
  for (Stop &stop : stops)
    stop.isChecked = checksEveryBarrier || exposed.contains(stop.operation->getParent());
  return stops;
}

/// The blocks at whose start the variable holds a value that may still be read.
Blocks whereLive(AllocaInst &variable) {
  SmallPtrSet<const BasicBlock *, 8> writing;
  Blocks live;
  for (User *user : variable.users())
    if (isa<StoreInst>(user))
      writing.insert(cast<StoreInst>(user)->getParent());
  for (User *user : variable.users())
    if (auto *load = dyn_cast<LoadInst>(user);
        load && none_of(variable.users(), [&](User *other) {
          const auto *store = dyn_cast<StoreInst>(other);
          return store && store->getParent() == load->getParent() && store->comesBefore(load);
        }))
      live.insert(load->getParent());
  for (size_t next = 0; next < live.size(); ++next)
    for (BasicBlock *before : predecessors(live[next]))
      if (!writing.contains(before))
        live.insert(before);
  return live;
}

class LaneScheduler {
public:
  LaneScheduler(Function &kernel, std::vector<Stop> stops)
      : kernel(kernel), stops(std::move(stops)), builder(kernel.getContext()),
        word(builder.getInt32Ty()), offerType(word) {}

  void run(function_ref<void(IRBuilderBase &)> deadlock) {
    countTries();
    cantFail(runPasses(kernel, "reg2mem"));
    Blocks scheduled;
    for (const Stop &stop : stops)
      if (stop.isChecked)
        scheduled.insert(stop.operation->getParent());
    for (size_t next = 0; next < scheduled.size(); ++next)
      scheduled.insert_range(successors(scheduled[next]));
    erase_if(stops,
             [&](const Stop &stop) { return !scheduled.contains(stop.operation->getParent()); });
    findKeptVariables();
    declareState();

    ValueToValueMapTy copyOf;
    SmallVector<BasicBlock *> copies;
    for (BasicBlock *block : scheduled)
      copyOf[block] = copies.emplace_back(CloneBasicBlock(block, copyOf, ".lanes", &kernel));
    remapInstructionsInBlocks(copies, copyOf);
    const SmallVector<BasicBlock *> exits(make_filter_range(
        make_pointer_range(kernel), [](const BasicBlock *block) { return succ_empty(block); }));
    meeting = newBlock("lanes.meet");
    latch = newBlock("lanes.stopped");
    SwitchInst &dispatch = buildScheduler(deadlock);
    for (const auto [number, stop] : enumerate(stops)) {
      Stop copy = stop;
      copy.mask = stop.mask ? cast<Instruction>(copyOf[stop.mask]) : nullptr;
      copy.operation = cast<Instruction>(copyOf[stop.operation]);
      dispatch.addCase(builder.getInt32(number), cut(copy, number));
      if (stop.isChecked)
        check(stop, number);
    }
    for (BasicBlock *exit : exits) {
      exit->getTerminator()->eraseFromParent();
      builder.SetInsertPoint(exit);
      park(nullptr, 0);
      builder.CreateBr(is_contained(copies, exit) ? latch : meeting);
    }
    EliminateUnreachableBlocks(kernel);
    cantFail(runPasses(kernel, "mem2reg"));
  }

private:
  BasicBlock *newBlock(const Twine &name) {
    return BasicBlock::Create(kernel.getContext(), name, &kernel);
  }
  AllocaInst *newVariable(Type *type) {
    return IRBuilder<>(&kernel.getEntryBlock().front()).CreateAlloca(type);
  }
  Value *read(AllocaInst *variable) {
    return builder.CreateLoad(variable->getAllocatedType(), variable);
  }
  Value *call(BuiltinId id, ArrayRef<Value *> operands = {}) {
    return createBuiltinCall(builder, id, operands);
  }
  Value *ballot(Value *condition) {
    return builder.CreateExtractElement(call(BuiltinId::SubGroupBallot, condition), uint64_t(0));
  }
  Value *hasAll(Value *lanes, Value *wanted) {
    return builder.CreateIsNull(builder.CreateAnd(wanted, builder.CreateNot(lanes)));
  }
  Value *is(Value *value, uint32_t number) {
    return builder.CreateICmpEQ(value, builder.getInt32(number));
  }

  void countTries() {
    const DominatorTree dominators(kernel);
    const LoopInfo loops(dominators);
    for (Stop &stop : stops) {
      const Loop *loop = loops.getLoopFor(stop.operation->getParent());
      if (stop.state != Polling || !stop.isChecked || !loop)
        continue;
      const bool writes = any_of(loop->blocks(), [](const BasicBlock *block) {
        return any_of(*block, [](const Instruction &each) {
          return (each.isAtomic() || each.isVolatile()) && each.use_empty() &&
                 !isa<FenceInst>(each);
        });
      });
      stop.tries = newVariable(word);
      for (BasicBlock *before : predecessors(loop->getHeader()))
        if (!loop->contains(before))
          IRBuilder<>(before->getTerminator())
              .CreateStore(builder.getInt32(writes ? patienceOfWriter : patience), stop.tries);
    }
  }

  void findKeptVariables() {
    for (Instruction &instruction : kernel.getEntryBlock())
      if (auto *variable = dyn_cast<AllocaInst>(&instruction);
          variable && isAllocaPromotable(variable))
        if (Blocks live = whereLive(*variable); any_of(stops, [&](const Stop &stop) {
              return live.contains(stop.operation->getParent());
            }))
          kept.emplace_back(variable, std::move(live));
    for (const Stop &stop : stops) {
      blockOfStop.push_back(stop.operation->getParent());
      if (stop.state == AtShuffle && bitsOf(*stop.operation) > offerType->getIntegerBitWidth())
        offerType = builder.getIntNTy(bitsOf(*stop.operation));
    }
  }

  static unsigned bitsOf(const Value &value) { return value.getType()->getPrimitiveSizeInBits(); }

  void declareState() {
    for (AllocaInst **variable : {&state, &lastStop, &mask, &source})
      *variable = newVariable(word);
    offer = newVariable(offerType);
    builder.SetInsertPoint(kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    wholeWarp = ballot(builder.getTrue());
  }

  /// Records what the lane waits for: its end if `stop` is null. Variables that it no longer needs
  /// are cleared, or every one that some stop needs would be live everywhere.
  void park(const Stop *stop, uint32_t number) {
    const LaneState waitsFor = stop ? stop->state : Ended;
    Value *zero = builder.getInt32(0), *offered = zero;
    if (waitsFor == AtBallot || waitsFor == AtShuffle)
      offered = builder.CreateBitCast(builder.CreateFreeze(stop->operation->getOperand(0)),
                                      builder.getIntNTy(bitsOf(*stop->operation->getOperand(0))));
    builder.CreateStore(builder.CreateZExt(offered, offerType), offer);
    builder.CreateStore(waitsFor == AtShuffle ? builder.CreateFreeze(stop->operation->getOperand(1))
                                              : zero,
                        source);
    builder.CreateStore(stop && stop->mask ? stop->mask->getOperand(0) : zero, mask);
    builder.CreateStore(builder.getInt32(waitsFor), state);
    builder.CreateStore(builder.getInt32(number), lastStop);
    for (const auto &[variable, live] : kept)
      if (!stop || !live.contains(blockOfStop[number]))
        builder.CreateStore(PoisonValue::get(variable->getAllocatedType()), variable);
  }

  /// Ends the stop's block before its operation. Returns the rest of it.
  BasicBlock *splitBefore(const Stop &stop) {
    BasicBlock *before = stop.operation->getParent();
    BasicBlock *after = before->splitBasicBlock(stop.operation, "go");
    before->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(before);
    return after;
  }

  /// In the code that runs in lockstep, parks the stop's lanes if others are missing.
  void check(const Stop &stop, uint32_t number) {
    BasicBlock *goOn = splitBefore(stop), *apart = newBlock("apart");
    Value *present = ballot(builder.getTrue());
    Value *stays =
        stop.mask ? call(BuiltinId::SubGroupAll,
                         hasAll(present, builder.CreateAnd(stop.mask->getOperand(0), wholeWarp)))
                  : hasAll(present, wholeWarp);
    if (stop.tries) {
      Value *left =
          builder.CreateSub(read(stop.tries), builder.CreateZExt(builder.CreateNot(stays), word));
      builder.CreateStore(left, stop.tries);
      stays = call(BuiltinId::SubGroupAll, builder.CreateIsNotNull(left));
    }
    builder.CreateCondBr(stays, goOn, apart);
    builder.SetInsertPoint(apart);
    park(&stop, number);
    builder.CreateBr(meeting);
  }

  /// In the scheduled code, replaces the stop by a return to the scheduler. Gives its resume point.
  BasicBlock *cut(const Stop &stop, uint32_t number) {
    BasicBlock *resume = splitBefore(stop);
    park(&stop, number);
    builder.CreateBr(latch);
    builder.SetInsertPoint(stop.operation);
    Type *type = stop.operation->getType();
    if (stop.state == AtBallot)
      stop.operation->replaceAllUsesWith(
          builder.CreateInsertElement(Constant::getNullValue(type), votes, uint64_t(0)));
    else if (stop.state == AtShuffle)
      stop.operation->replaceAllUsesWith(builder.CreateBitCast(
          builder.CreateTrunc(fetched, builder.getIntNTy(bitsOf(*stop.operation))), type));
    stop.operation->eraseFromParent();
    return resume;
  }

  /// The lanes whose warp operation can complete. Each iteration takes those that share the first
  /// pending lane's operation and mask.
  Value *findCompleteLanes(Value *own, Value *living) {
    Value *ownMask = read(mask);
    Value *waiting = ballot(builder.CreateICmpUGE(own, builder.getInt32(AtWarpBarrier)));
    BasicBlock *before = builder.GetInsertBlock(), *header = newBlock("lanes.match"),
               *body = newBlock("lanes.match.one"), *done = newBlock("lanes.matched");
    builder.CreateBr(header);
    builder.SetInsertPoint(header);
    PHINode *pending = builder.CreatePHI(word, 2), *complete = builder.CreatePHI(word, 2);
    builder.CreateCondBr(builder.CreateIsNull(pending), done, body);

    builder.SetInsertPoint(body);
    Value *first = builder.CreateBinaryIntrinsic(Intrinsic::cttz, pending, builder.getTrue());
    Value *named = call(BuiltinId::SubGroupBroadcast, {ownMask, first});
    Value *alike = ballot(builder.CreateAnd(
        builder.CreateICmpEQ(ownMask, named),
        builder.CreateICmpEQ(own, call(BuiltinId::SubGroupBroadcast, {own, first}))));
    pending->addIncoming(waiting, before);
    pending->addIncoming(builder.CreateAnd(pending, builder.CreateNot(alike)), body);
    complete->addIncoming(builder.getInt32(0), before);
    complete->addIncoming(builder.CreateSelect(hasAll(alike, builder.CreateAnd(named, living)),
                                               builder.CreateOr(complete, alike), complete),
                          body);
    builder.CreateBr(header);
    builder.SetInsertPoint(done);
    return complete;
  }

  void emitIf(Value *condition, function_ref<void()> emit) {
    BasicBlock *then = newBlock("lanes.then"), *rest = newBlock("lanes.rest");
    builder.CreateCondBr(condition, then, rest);
    builder.SetInsertPoint(then);
    emit();
    builder.CreateBr(rest);
    builder.SetInsertPoint(rest);
  }

  /// Returns the switch that resumes a lane after its stop.
  SwitchInst &buildScheduler(function_ref<void(IRBuilderBase &)> deadlock) {
    BasicBlock *choose = newBlock("lanes.choose"), *alive = newBlock("lanes.alive"),
               *stuck = newBlock("lanes.stuck"), *turn = newBlock("lanes.turn"),
               *done = newBlock("lanes.done");
    BranchInst::Create(meeting, latch);
    ReturnInst::Create(kernel.getContext(), done);
    builder.SetInsertPoint(meeting);
    Value *own = read(state), *living = ballot(builder.CreateNot(is(own, Ended)));
    builder.CreateCondBr(builder.CreateIsNull(living), done, choose);

    builder.SetInsertPoint(choose);
    Value *polling = ballot(is(own, Polling)), *atBarrier = ballot(is(own, AtBarrier));
    Value *passesBarrier = builder.CreateICmpEQ(atBarrier, living);
    Value *going = builder.CreateSelect(passesBarrier, living,
                                        builder.CreateOr(findCompleteLanes(own, living), polling));
    builder.CreateCondBr(builder.CreateIsNull(going), stuck, alive);
    builder.SetInsertPoint(stuck);
    deadlock(builder);
    builder.CreateBr(done);

    builder.SetInsertPoint(alive);
    emitIf(passesBarrier, [&] { call(BuiltinId::Barrier, builder.getInt32(allMemoryFence)); });
    emitIf(builder.CreateIsNotNull(polling), [&] { call(BuiltinId::Yield); });
    call(BuiltinId::SubGroupBarrier, builder.getInt32(allMemoryFence));
    votes = builder.CreateAnd(ballot(builder.CreateIsNotNull(read(offer))), going);
    fetched = call(BuiltinId::SubGroupShuffle, {read(offer), read(source)});
    builder.CreateCondBr(
        builder.CreateTrunc(builder.CreateLShr(going, call(BuiltinId::SubGroupLocalId)),
                            builder.getInt1Ty()),
        turn, latch);
    builder.SetInsertPoint(turn);
    return *builder.CreateSwitch(read(lastStop), latch);
  }

  Function &kernel;
  std::vector<Stop> stops;
  IRBuilder<> builder;
  IntegerType *word, *offerType;
  /// Each stop's block in the code that runs in lockstep.
  SmallVector<BasicBlock *> blockOfStop;
  /// The variables that are live at some stop, and where.
  std::vector<std::pair<AllocaInst *, Blocks>> kept;
  BasicBlock *meeting = nullptr, *latch = nullptr;
  /// Private to a lane: its `LaneState`, its stop, and the operands of its warp operation.
  AllocaInst *state = nullptr, *lastStop = nullptr, *mask = nullptr, *source = nullptr,
             *offer = nullptr;
  /// The lanes that exist, and the results of a ballot and of a shuffle.
  Value *wholeWarp = nullptr, *votes = nullptr, *fetched = nullptr;
};

} // namespace

void scheduleLanes(Function &kernel, ArrayRef<LockstepHazard> hazards, bool checksEveryBarrier,
                   function_ref<void(IRBuilderBase &)> deadlock) {
  LaneScheduler(kernel, isolateStops(kernel, hazards, checksEveryBarrier)).run(deadlock);
  pinIterations(*kernel.getParent());
}

} // namespace lanewise
