#include "random/RandomCfg.h"

#include "random/Graph.h"
#include "random/RandomValues.h"
#include "random/Trial.h"

#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/TargetParser/Triple.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

using namespace llvm;

namespace lanewise::test {
namespace {

/// Gives a function a random graph, and fills the blocks. Each value is picked from those of the
/// dominators, so many are used after their loop. Counts and the hash start as variables.
class BodyBuilder {
public:
  BodyBuilder(Random &random, Function &function, Resources resources, unsigned size,
              bool irreducible)
      : random(random), function(function), resources(std::move(resources)),
        builder(function.getContext()), graph(randomGraph(random, size, irreducible)), pools(size),
        counts(size), resets(size) {
    for (unsigned index = 0; index < size; ++index)
      blocks.push_back(BasicBlock::Create(function.getContext(), "b" + Twine(index), &function));
    for (unsigned index = 0; index < size; ++index)
      addTerminator(index);
  }

  void build(bool withBarrier, bool knownHeaders) {
    DominatorTree dominators(function);
    CycleInfo cycles;
    cycles.compute(function);
    const bool subgroupOperations = resources.subgroupOperations;
    addPrologue(withBarrier);
    // A dominator has a lower number, since forward edges alone reach every block.
    for (auto [index, block] : enumerate(blocks)) {
      if (index != 0)
        pools[index] = poolOf(dominators[block]->getIDom()->getBlock());
      resources.subgroupOperations = subgroupOperations;
      for (const Cycle *cycle = cycles.getCycle(block); cycle; cycle = cycle->getParentCycle())
        resources.subgroupOperations &= cycle->isReducible() || knownHeaders;
      fill(index);
    }
    for (const auto &[phi, calm] : phis)
      addIncoming(*phi, calm, poolOf(dominators[phi->getParent()]->getIDom()->getBlock()));
    PromoteMemToReg(variables, dominators);
    for (BasicBlock *block : blocks)
      for (Instruction &instruction : *block)
        if (!instruction.hasName() && !instruction.getType()->isVoidTy())
          instruction.setName("v");
  }

private:
  Pool &poolOf(const BasicBlock *block) { return pools[find(blocks, block) - blocks.begin()]; }
  Value *load(Value *variable) { return builder.CreateLoad(builder.getInt32Ty(), variable); }

  Value *query(BuiltinId builtin, unsigned axis) {
    return createBuiltinCall(builder, builtin, builder.getInt32(axis));
  }

  /// The linear id and the linear size.
  std::pair<Value *, Value *> linear(bool global) {
    Value *id = nullptr, *size = nullptr;
    for (const unsigned axis : {0, 1, 2}) {
      Value *place = query(global ? BuiltinId::GlobalId : BuiltinId::LocalId, axis);
      if (global)
        place = builder.CreateSub(place, query(BuiltinId::GlobalOffset, axis));
      Value *extent = query(global ? BuiltinId::GlobalSize : BuiltinId::LocalSize, axis);
      id = id ? builder.CreateAdd(id, builder.CreateMul(place, size)) : place;
      size = size ? builder.CreateMul(size, extent) : extent;
    }
    return {id, size};
  }

  AllocaInst *addVariable(const Twine &name) {
    variables.push_back(builder.CreateAlloca(builder.getInt32Ty(), nullptr, name));
    builder.CreateStore(builder.getInt32(0), variables.back());
    return variables.back();
  }

  void addTile(Value *value) {
    Type *type = ArrayType::get(builder.getInt32Ty(), largestGroup);
    resources.tile = new GlobalVariable(*function.getParent(), type, false,
                                        GlobalValue::InternalLinkage, UndefValue::get(type), "tile",
                                        nullptr, GlobalValue::NotThreadLocal, LocalSpace);
    const auto [id, size] = linear(false);
    builder.CreateStore(value, builder.CreateGEP(builder.getInt32Ty(), resources.tile, id));
    createBuiltinCall(builder, BuiltinId::Barrier, builder.getInt32(1));
    resources.tileWords = builder.CreateTrunc(size, builder.getInt32Ty());
  }

  void addPrologue(bool withBarrier) {
    builder.SetInsertPoint(blocks[0]->getTerminator());
    Pool &pool = pools[0];
    for (Argument &argument : function.args())
      if (argument.getType()->isIntegerTy())
        pool.add(&argument, true);
    hash = addVariable("hash");
    for (auto [index, node] : enumerate(graph)) {
      counts[index] = node.counts ? addVariable("count") : nullptr;
      resets[index] = node.counts && random.percent(75);
    }
    RandomValues values(random, builder, pool, resources);
    for (unsigned slots = resources.callee ? 1 : random.below(3); slots > 0; --slots) {
      Value *slot =
          builder.CreateAlloca(ArrayType::get(builder.getInt32Ty(), slotWords), nullptr, "slot");
      for (unsigned word = 0; word < slotWords; ++word)
        builder.CreateStore(values.operand(true),
                            builder.CreateConstGEP1_32(builder.getInt32Ty(), slot, word));
      resources.slots.push_back(slot);
    }
    if (resources.loan)
      pool.add(values.borrowed(), true);
    if (!isKernel(function))
      return;
    row = builder.CreateGEP(ArrayType::get(builder.getInt32Ty(), outputRows), function.getArg(0),
                            linear(true).first, "row");
    for (const bool calm : {true, false, false})
      pool.add(builder.CreateTrunc(values.id(calm), builder.getInt32Ty()), calm);
    if (withBarrier)
      addTile(values.operand(false));
  }

  /// The back edge comes first. `finish` sets the operand.
  void addTerminator(unsigned index) {
    builder.SetInsertPoint(blocks[index]);
    SmallVector<BasicBlock *> targets;
    if (graph[index].back)
      targets.push_back(blocks[*graph[index].back]);
    for (const unsigned target : graph[index].forward)
      targets.push_back(blocks[target]);
    if (targets.empty()) {
      builder.CreateRet(isKernel(function) ? nullptr : builder.getInt32(0));
    } else if (targets.size() == 1) {
      builder.CreateBr(targets[0]);
    } else if (targets.size() == 2 && (graph[index].leavesAtLimit || random.percent(90))) {
      builder.CreateCondBr(builder.getTrue(), targets[0], targets[1]);
    } else {
      SwitchInst *choice = builder.CreateSwitch(builder.getInt32(0), targets.pop_back_val());
      if (random.percent(40))
        targets.push_back(random.pick(ArrayRef(targets).drop_front(targets.size() > 1 ? 1 : 0)));
      for (auto [value, target] : enumerate(targets))
        choice->addCase(builder.getInt32(value), target);
    }
  }

  void finish(unsigned index, RandomValues &values) {
    const GraphNode &node = graph[index];
    Instruction &terminator = *blocks[index]->getTerminator();
    if (isa<ReturnInst>(terminator)) {
      if (row)
        builder.CreateStore(load(hash), row);
      else
        terminator.setOperand(0, values.operand(random.percent(70)));
    }
    if (terminator.getNumSuccessors() < 2)
      return;
    const bool calm = random.percent(50);
    Value *mayLoop = nullptr;
    if (node.leavesAtLimit || (node.back && !graph[*node.back].leavesAtLimit)) {
      Value *limit = random.percent(50) ? builder.getInt32(random.between(2, 3))
                                        : builder.CreateAnd(values.operand(calm), 3);
      mayLoop = builder.CreateICmpULE(load(counts[node.back.value_or(index)]), limit);
    }
    if (auto *choice = dyn_cast<SwitchInst>(&terminator)) {
      Value *value = values.operand(calm);
      if (random.percent(70))
        value = builder.CreateAnd(value, 3);
      pools[index].add(value, calm);
      choice->setCondition(mayLoop ? builder.CreateSelect(mayLoop, value, builder.getInt32(9))
                                   : value);
    } else if (!mayLoop) {
      terminator.setOperand(0, values.condition(calm));
    } else {
      terminator.setOperand(
          0, random.percent(55) ? mayLoop : builder.CreateAnd(mayLoop, values.condition(calm)));
    }
  }

  void addPhis(unsigned index) {
    BasicBlock &block = *blocks[index];
    builder.SetInsertPoint(block.begin());
    const unsigned edges = pred_size(&block);
    for (unsigned left = edges > 1 ? random.between(1, 3) : random.percent(25);
         index != 0 && left > 0; --left) {
      PHINode *phi = builder.CreatePHI(builder.getIntNTy(random.percent(20) ? 1 : 32), edges);
      phis.emplace_back(phi, random.percent(70));
      pools[index].add(phi, phis.back().second);
    }
  }

  /// A phi is of constants, of one value, of equal instructions, of increments, or of anything.
  void addIncoming(PHINode &phi, bool calm, Pool &above) {
    const unsigned style = random.below(10);
    RandomValues common(random, builder, above, resources);
    Value *same = common.operand(calm), *step = common.constant();
    for (BasicBlock *from : predecessors(phi.getParent())) {
      builder.SetInsertPoint(from->getTerminator());
      RandomValues values(random, builder, poolOf(from), resources);
      const bool isBack = find(blocks, from) >= find(blocks, phi.getParent());
      Value *value = nullptr;
      if (phi.getBasicBlockIndex(from) >= 0)
        value = phi.getIncomingValueForBlock(from);
      else if (phi.getType()->isIntegerTy(1))
        value = style < 5 ? builder.getInt1(random.percent(50)) : values.condition(calm);
      else if (style < 2)
        value = values.constant();
      else if (style == 2)
        value = isBack && random.percent(50) ? &phi : same;
      else if (style == 3)
        value = builder.CreateAdd(same, random.percent(85) ? step : values.constant());
      else if (style < 6 && isBack && is_contained(poolOf(from).all, &phi))
        value = builder.CreateAdd(&phi, random.percent(70) ? step : values.operand(calm));
      else
        value = values.operand(calm);
      if (value == &phi && value->getType() == same->getType() &&
          !is_contained(poolOf(from).all, &phi))
        value = same;
      phi.addIncoming(value, from);
    }
  }

  void fill(unsigned index) {
    addPhis(index);
    builder.SetInsertPoint(blocks[index]->getTerminator());
    Pool &pool = pools[index];
    RandomValues values(random, builder, pool, resources);
    for (unsigned later = index + 1; later < graph.size(); ++later)
      if (resets[later])
        builder.CreateStore(builder.getInt32(0), counts[later]);
    if (counts[index]) {
      pool.add(builder.CreateAdd(load(counts[index]), builder.getInt32(1)), true);
      builder.CreateStore(pool.all.back(), counts[index]);
    }
    for (unsigned left = random.below(4); left > 0; --left)
      values.emit();
    if (row)
      observe(index, values);
    finish(index, values);
  }

  void observe(unsigned index, RandomValues &values) {
    Value *seen = builder.CreateAdd(values.operand(false), builder.getInt32(index + 1));
    if (resources.subgroupOperations && random.percent(40)) {
      Value *ballot = createBuiltinCall(builder, BuiltinId::SubGroupBallot, builder.getTrue());
      seen = builder.CreateXor(seen, builder.CreateExtractElement(ballot, uint64_t(0)));
    }
    builder.CreateStore(
        builder.CreateAdd(builder.CreateMul(load(hash), builder.getInt32(31)), seen), hash);
    if (random.percent(40)) {
      Value *value = values.operand(random.percent(70));
      builder.CreateStore(value, builder.CreateConstGEP1_32(builder.getInt32Ty(), row,
                                                            1 + index % (outputRows - 1)));
    }
  }

  Random &random;
  Function &function;
  Resources resources;
  Builder builder;
  std::vector<GraphNode> graph;
  std::vector<BasicBlock *> blocks;
  std::vector<Pool> pools;
  std::vector<AllocaInst *> variables, counts;
  /// Whether lower blocks reset the block's count.
  std::vector<bool> resets;
  /// With whether each is calm.
  std::vector<std::pair<PHINode *, bool>> phis;
  Value *hash = nullptr;
  /// The work-item's words of `out`. Null in a function that is no kernel.
  Value *row = nullptr;
};

Function &declare(Module &module, StringRef name, Type *result,
                  ArrayRef<std::pair<Type *, const char *>> parameters) {
  auto *type = FunctionType::get(result, to_vector(make_first_range(parameters)), false);
  Function &function = *Function::Create(type, GlobalValue::ExternalLinkage, name, module);
  function.setConvergent();
  for (auto [argument, parameter] : zip(function.args(), parameters))
    argument.setName(parameter.second);
  return function;
}

} // namespace

std::unique_ptr<Module> randomCfg(uint64_t seed, LLVMContext &context, const CfgOptions &options) {
  Random random(seed);
  auto module = std::make_unique<Module>("random", context);
  module->setTargetTriple(Triple("spir64-unknown-unknown"));
  module->setDataLayout(module->getTargetTriple().computeDataLayout());
  Type *word = Type::getInt32Ty(context), *buffer = PointerType::get(context, GlobalSpace);

  Resources resources;
  resources.deterministic = options.deterministic;
  const bool knownHeaders = options.knownHeaders || !options.deterministic;
  const bool subgroupOperations = options.subgroupOperations && random.percent(50);
  // Only the analysis treats a callee that leaves its slot alone specially.
  const bool lends = !options.deterministic && seed % 3 == 0;
  if (options.callsAndBarriers && random.percent(lends ? 100 : 30)) {
    Function &callee = declare(
        *module, "f", word,
        {{buffer, "in"}, {PointerType::get(context, PrivateSpace), "p"}, {word, "x"}, {word, "y"}});
    callee.setLinkage(GlobalValue::InternalLinkage);
    Resources inner = resources;
    inner.input = callee.getArg(0);
    if (lends)
      inner.loan = callee.getArg(1);
    else
      inner.slots = {callee.getArg(1)};
    inner.subgroupOperations = subgroupOperations && knownHeaders;
    const unsigned size = random.between(1, 5);
    BodyBuilder(random, callee, inner, size, random.percent(25)).build(false, knownHeaders);
    resources.callee = &callee;
    resources.lends = lends;
  }

  Function &kernel =
      declare(*module, "k", Type::getVoidTy(context),
              {{buffer, "out"}, {buffer, "in"}, {buffer, "shared"}, {word, "a"}, {word, "b"}});
  kernel.setCallingConv(CallingConv::SPIR_KERNEL);
  resources.input = kernel.getArg(1);
  resources.shared = kernel.getArg(2);
  resources.subgroupOperations = subgroupOperations;
  const bool irreducible = random.percent(65),
             withBarrier = options.callsAndBarriers && random.percent(15);
  const unsigned size = random.between(4, options.mostBlocks);
  BodyBuilder(random, kernel, resources, size, irreducible).build(withBarrier, knownHeaders);
  return module;
}

} // namespace lanewise::test
