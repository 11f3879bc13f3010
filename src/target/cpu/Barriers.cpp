#include "target/cpu/Barriers.h"

#include "ir/Builtins.h"
#include "target/cpu/Crossings.h"
#include "target/cpu/Regions.h"
#include "target/cpu/TurnTaking.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

/// Removes each call of the builtin and splits its block there. Returns the *resume* blocks, which
/// follow them.
SmallVector<BasicBlock *> splitAt(BuiltinId stop, Function &function) {
  SmallVector<Instruction *> calls;
  for (Instruction &instruction : instructions(function))
    if (isBuiltinCall(instruction, stop))
      calls.push_back(&instruction);
  SmallVector<BasicBlock *> resumes;
  for (Instruction *call : calls)
    resumes.push_back(call->getParent()->splitBasicBlock(call->getNextNode(), "resume"));
  for (Instruction *call : calls)
    call->eraseFromParent();
  return resumes;
}

class RegionBuilder {
public:
  /// The first `barriers` of `resumes` follow barriers, and the others follow yield points.
  RegionBuilder(Function &function, VectorArrays &arrays, ArrayRef<BasicBlock *> resumes,
                size_t barriers, Crossings crossings)
      : function(function), arrays(arrays), crossings(std::move(crossings)),
        builder(function.getContext()), barriers(barriers) {
    BasicBlock *body = &function.getEntryBlock();
    starts.push_back(body);
    append_range(starts, resumes);
    for (auto [index, start] : enumerate(starts))
      regionAt[start] = index;
    for (auto [index, crossing] : enumerate(this->crossings.values))
      crossingIn[crossing.variable] = index;

    BasicBlock *entry = BasicBlock::Create(function.getContext(), "group", &function, body);
    for (Instruction &instruction : make_early_inc_range(*body))
      if (isa<AllocaInst>(instruction))
        instruction.moveBefore(*entry, entry->end());
    loops = planVectorLoops(starts);
    setups.resize(starts.size());
    for (const VectorLoop &loop : loops) {
      BasicBlock *setup = newBlock("region");
      for (const RegionIndex region : loop.regions)
        setups[region] = setup;
    }
    exit = newBlock("group.done");
    ReturnInst::Create(function.getContext(), exit);

    builder.SetInsertPoint(entry);
    nextRegion = builder.CreateAlloca(builder.getInt32Ty());
    assignHomes();
    if (!this->crossings.groupStaysTogether)
      waitingAt = arrays.add(sizeof(RegionIndex), Align(sizeof(RegionIndex)));
    builder.CreateStore(builder.getInt32(0), nextRegion);
    builder.CreateBr(setups.front());
    if (barriers != resumes.size())
      emitTurns();
  }

  void run() {
    for (const VectorLoop &loop : loops)
      emitLoop(loop);
    EliminateUnreachableBlocks(function);
  }

private:
  using CrossingSet = SetVector<unsigned>;

  /// Where a crossing waits at a barrier: in an array, or else in one variable for the group.
  struct Home {
    std::optional<VectorArrays::Array> array;
    AllocaInst *groupCopy = nullptr;
  };

  BasicBlock *newBlock(const Twine &name) {
    return BasicBlock::Create(function.getContext(), name, &function);
  }

  Value *read(AllocaInst *variable) {
    return builder.CreateLoad(variable->getAllocatedType(), variable);
  }

  ArrayRef<unsigned> liveAt(RegionIndex region) { return crossings.liveAt[starts[region]]; }

  /// The crossing whose variable the instruction loads or stores, if any.
  std::optional<unsigned> crossingOf(const Instruction &instruction) const {
    const auto found = crossingIn.find(getLoadStorePointerOperand(&instruction));
    return found == crossingIn.end() ? std::nullopt : std::optional(found->second);
  }

  /// Those that the loop reads or defines. The others wait where they are while it runs.
  CrossingSet crossingsUsedIn(const VectorLoop &loop) const {
    CrossingSet used;
    for (const BasicBlock *block : loop.blocks)
      for (const Instruction &instruction : *block)
        if (const std::optional<unsigned> index = crossingOf(instruction))
          used.insert(*index);
    return used;
  }

  /// The values of the shared loop form one record for each vector. As separate arrays they would
  /// each have a loop-invariant address, which would be live throughout that loop.
  void assignHomes() {
    const auto typeOf = [&](unsigned index) {
      return crossings.values[index].variable->getAllocatedType();
    };
    homes.resize(crossings.values.size());
    if (const auto shared = find_if(loops, std::mem_fn(&VectorLoop::isShared));
        shared != loops.end()) {
      const CrossingSet fields = crossingsUsedIn(*shared);
      for (auto [index, array] : zip(fields, arrays.addRecords(map_to_vector(fields, typeOf))))
        homes[index].array = array;
    }
    for (auto [index, home] : enumerate(homes)) {
      if (home.array)
        continue;
      if (crossings.values[index].isUniform)
        home.groupCopy = builder.CreateAlloca(typeOf(index));
      else
        home.array = arrays.add(*typeOf(index));
    }
  }

  Value *addressOf(const Home &home) {
    return home.array ? arrays.address(builder, *home.array) : home.groupCopy;
  }

  /// Makes a block of the shared loop access the arrays in place of the variables. To save and
  /// restore each value at each barrier that it crosses would take a quadratic amount of code.
  void accessArraysDirectly(BasicBlock &block) {
    for (Instruction &instruction : block)
      if (const std::optional<unsigned> index = crossingOf(instruction)) {
        builder.SetInsertPoint(&instruction);
        instruction.replaceUsesOfWith(crossings.values[*index].variable, addressOf(homes[*index]));
      }
  }

  void emitTurns() {
    builder.SetInsertPoint(turns = newBlock("turn"));
    Value *region = chooseNextRegion(builder, arrays, *waitingAt, *exit);
    builder.CreateStore(region, nextRegion);
    SwitchInst *dispatch = builder.CreateSwitch(region, exit);
    for (const auto [index, setup] : drop_begin(enumerate(setups)))
      dispatch->addCase(builder.getInt32(index), setup);
  }

  /// Emits an exit from the loop's body. It records which region is next, and saves the values
  /// that are live there and defined here.
  void leave(RegionIndex next, const VectorLoop &loop) {
    if (waitingAt)
      builder.CreateStore(
          builder.getInt32(turns && next <= barriers ? next | blockedAtBarrier : next),
          arrays.address(builder, *waitingAt));
    if (next == finished)
      return;
    builder.CreateStore(builder.getInt32(next), nextRegion);
    if (loop.isShared())
      return;
    for (const unsigned index : liveAt(next)) {
      const BarrierCrossing &crossing = crossings.values[index];
      if (loop.blocks.contains(const_cast<BasicBlock *>(crossing.definedIn)))
        builder.CreateStore(read(crossing.variable), addressOf(homes[index]));
    }
  }

  /// Clones the loop's blocks, with every exit redirected to `latch`, and ends the current block
  /// with a jump to the start of `region`. Returns the regions that can come next.
  SetVector<RegionIndex> copyBody(const VectorLoop &loop, Value *region, BasicBlock *latch) {
    BasicBlock *before = builder.GetInsertBlock();
    SetVector<RegionIndex> followers;
    ValueToValueMapTy map;
    SmallVector<BasicBlock *> copies;
    for (BasicBlock *block : loop.blocks) {
      BasicBlock *copy = copies.emplace_back(CloneBasicBlock(block, map, "", &function));
      map[block] = copy;
      for (PHINode &phi : copy->phis())
        phi.removeIncomingValueIf(
            [&](unsigned index) { return !loop.blocks.contains(phi.getIncomingBlock(index)); },
            false);
      if (loop.isShared())
        accessArraysDirectly(*copy);

      const auto next = regionAt.find(block->getSingleSuccessor());
      if (next == regionAt.end() && !succ_empty(block))
        continue;
      copy->getTerminator()->eraseFromParent();
      builder.SetInsertPoint(copy);
      leave(succ_empty(block) ? finished : next->second, loop);
      builder.CreateBr(latch);
      if (!succ_empty(block))
        followers.insert(next->second);
    }
    remapInstructionsInBlocks(copies, map);

    builder.SetInsertPoint(before);
    if (!loop.isShared()) {
      builder.CreateBr(copies.front());
      return followers;
    }
    SwitchInst *resume = builder.CreateSwitch(region, copies.front());
    for (const RegionIndex other : drop_begin(loop.regions))
      resume->addCase(builder.getInt32(other), cast<BasicBlock>(map[starts[other]]));
    return followers;
  }

  /// The crossings that the loop loads into their variables before each vector runs.
  SmallVector<unsigned> crossingsToRestore(const VectorLoop &loop) {
    if (loop.isShared())
      return {};
    const CrossingSet used = crossingsUsedIn(loop);
    return filter_to_vector(liveAt(loop.regions.front()),
                            [&](unsigned index) { return used.contains(index); });
  }

  void emitLoop(const VectorLoop &loop) {
    BasicBlock *setup = setups[loop.regions.front()];
    builder.SetInsertPoint(setup);
    Value *region = loop.isShared() ? read(nextRegion) : builder.getInt32(loop.regions.front());
    // Read group-uniform values before the loop, since the first vector may overwrite them.
    const SmallVector<unsigned> restored = crossingsToRestore(loop);
    SmallVector<Value *> before;
    for (const unsigned index : restored)
      before.push_back(homes[index].groupCopy ? read(homes[index].groupCopy) : nullptr);
    builder.CreateStore(builder.getInt32(finished), nextRegion);
    BasicBlock *header = newBlock("vector");
    builder.CreateBr(header);

    builder.SetInsertPoint(header);
    PHINode *vector = builder.CreatePHI(builder.getInt32Ty(), 2, "vector");
    BasicBlock *restore = newBlock("restore");
    BasicBlock *latch = BasicBlock::Create(function.getContext(), "vector.done");
    Value *isHere = builder.getTrue();
    if (waitingAt && loop.regions.back() != 0) {
      isHere = builder.CreateICmpEQ(
          builder.CreateLoad(builder.getInt32Ty(), arrays.address(builder, *waitingAt)), region);
      // Before region 0, the array holds nothing yet.
      if (loop.regions.front() == 0)
        isHere = builder.CreateLogicalOr(builder.CreateIsNull(region), isHere);
    }
    builder.CreateCondBr(isHere, restore, latch);

    builder.SetInsertPoint(restore);
    for (auto [index, value] : zip(restored, before)) {
      const BarrierCrossing &crossing = crossings.values[index];
      builder.CreateStore(value ? value
                                : builder.CreateLoad(crossing.variable->getAllocatedType(),
                                                     addressOf(homes[index])),
                          crossing.variable);
    }
    const SetVector<RegionIndex> followers = copyBody(loop, region, latch);
    numberVector(make_range(header->getIterator(), function.end()), *vector);

    latch->insertInto(&function);
    builder.SetInsertPoint(latch);
    Value *following = builder.CreateAdd(vector, builder.getInt32(1), "", true, true);
    vector->addIncoming(builder.getInt32(0), setup);
    vector->addIncoming(following, latch);
    BasicBlock *done = newBlock("region.done");
    builder.CreateCondBr(
        builder.CreateICmpULT(following, createBuiltinCall(builder, BuiltinId::NumSubGroups)),
        header, done);

    builder.SetInsertPoint(done);
    if (turns) {
      builder.CreateBr(turns);
      return;
    }
    SwitchInst *dispatch = builder.CreateSwitch(read(nextRegion), exit);
    for (const RegionIndex follower : followers)
      dispatch->addCase(builder.getInt32(follower), setups[follower]);
  }

  static void numberVector(iterator_range<Function::iterator> blocks, Value &vector) {
    for (BasicBlock &block : blocks)
      for (Instruction &instruction : make_early_inc_range(block))
        if (isBuiltinCall(instruction, BuiltinId::SubGroupId)) {
          instruction.replaceAllUsesWith(&vector);
          instruction.eraseFromParent();
        }
  }

  Function &function;
  VectorArrays &arrays;
  Crossings crossings;
  IRBuilder<> builder;
  size_t barriers;

  /// For each region, its first block in the original code, and the preheader of its loop.
  SmallVector<BasicBlock *> starts;
  SmallVector<BasicBlock *> setups;
  DenseMap<const BasicBlock *, RegionIndex> regionAt;
  std::vector<VectorLoop> loops;
  BasicBlock *exit;
  /// Chooses each next region, if there are yield points.
  BasicBlock *turns = nullptr;

  AllocaInst *nextRegion;
  /// For each crossing's variable, the index of the crossing.
  DenseMap<const Value *, unsigned> crossingIn;
  /// One for each crossing.
  SmallVector<Home> homes;
  /// If vectors may reach different barriers or return early: the region that each runs next.
  std::optional<VectorArrays::Array> waitingAt;
};

} // namespace

uint64_t loopOverVectors(Function &function) {
  VectorArrays arrays(*function.getParent());
  EliminateUnreachableBlocks(function);
  SmallVector<BasicBlock *> resumes = splitAt(BuiltinId::Barrier, function);
  const size_t barriers = resumes.size();
  append_range(resumes, splitAt(BuiltinId::Yield, function));
  RegionBuilder(function, arrays, resumes, barriers,
                resumes.empty()
                    ? Crossings()
                    : findCrossings(function, resumes, arrays, resumes.size() != barriers))
      .run();
  return arrays.bytesPerVector;
}

} // namespace lanewise::cpu
