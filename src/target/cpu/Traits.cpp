#include "target/cpu/Traits.h"

#include "ir/Builtins.h"
#include "ir/Components.h"
#include "ir/KernelIR.h"
#include "target/cpu/Prepare.h"
#include "target/cpu/Streams.h"
#include "target/cpu/Waits.h"
#include "transform/Interactions.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::cpu {
namespace {

/// Every launch looks at each loop, so later ones count as part of the kernel's body.
constexpr size_t mostLoops = 64;
constexpr size_t mostAccesses = 512;

/// The number of ordinary instructions that a division or a library call counts as.
constexpr unsigned costlyInstructions = 20;

/// The registers that a value needs for as many lanes as one register has 32-bit values.
unsigned registersFor(const Type &type) {
  return componentCount(type) * (type.getScalarType()->isDoubleTy() ? 2 : 1);
}

bool isInvariant(const Value &value, const Loop &loop, unsigned depth = 0) {
  constexpr unsigned deepest = 6;
  const auto *instruction = dyn_cast<Instruction>(&value);
  return !instruction || !loop.contains(instruction) ||
         (depth < deepest && isa<GetElementPtrInst, CastInst, BinaryOperator>(instruction) &&
          all_of(
              instruction->operand_values(),
              [&](const Value *operand) { return isInvariant(*operand, loop, depth + 1); }));
}

/// Whether the store follows a load from another place in the same array, as for
/// `a[i] += a[i - 1]`.
bool isRecurrence(const StoreInst &store) {
  constexpr size_t window = 32;
  const Value *array = getUnderlyingObject(store.getPointerOperand());
  const Instruction *earlier = store.getPrevNode();
  for (size_t step = 0; earlier && step < window; ++step, earlier = earlier->getPrevNode())
    if (isa<LoadInst>(earlier) && getUnderlyingObject(earlier->getOperand(0)) == array &&
        earlier->getOperand(0) != store.getPointerOperand())
      return true;
  return false;
}

const Value *withoutCasts(const Value *value) {
  while (isa<TruncInst, SExtInst, ZExtInst>(value))
    value = cast<Instruction>(value)->getOperand(0);
  return value;
}

class TraitFinder {
public:
  TraitFinder(Function &kernel, KernelTraits &traits)
      : kernel(kernel), traits(traits), formulas(traits.formulas), dominators(kernel),
        loops(dominators) {}

  void run() {
    if (!traits.seesGroups && !traits.needsOrder)
      traits.guards = findGuards(kernel, formulas);
    formulas.beginEstimates();
    for (const Instruction &instruction : instructions(kernel))
      noteProperties(instruction);
    for (const unsigned dimension : seq(3U))
      if (traits.usesDimension[dimension])
        along[dimension].emplace(kernel, dominators, loops, [&](const Instruction &instruction) {
          return dimensionOf(instruction) == dimension &&
                 builtinOf(instruction)->atMost == Scope::None;
        });
    traits.loops.emplace_back();
    for (Loop *loop : loops.getLoopsInPreorder())
      if (traits.loops.size() < mostLoops)
        addLoop(*loop);
    for (const BasicBlock &block : kernel)
      addBlock(block);
  }

private:
  Slope slopeAlong(unsigned dimension, const Value &value) const {
    return along[dimension] ? along[dimension]->of(value) : Slope{};
  }

  void noteProperties(const Instruction &instruction) {
    traits.hasBarrier |= isBuiltinCall(instruction, BuiltinId::Barrier);
    traits.usesGlobalSize |= isBuiltinCall(instruction, BuiltinId::GlobalSize);
    traits.hasVectorTypes |= instruction.getType()->isVectorTy();
    if (!isBuiltinCall(instruction, BuiltinId::GlobalId) &&
        !isBuiltinCall(instruction, BuiltinId::LocalId))
      return;
    if (const std::optional<unsigned> dimension = dimensionOf(instruction))
      traits.usesDimension[*dimension] = true;
    else
      traits.usesDimension.fill(true);
  }

  void addLoop(Loop &loop) {
    LoopTraits result;
    result.parent = numbers.lookup(loop.getParentLoop());
    traits.loops[result.parent].isInnermost = false;
    SmallVector<BasicBlock *> exiting;
    loop.getExitingBlocks(exiting);
    for (const BasicBlock *block : exiting) {
      const Instruction &exit = *block->getTerminator();
      for (const unsigned dimension : seq(3U))
        result.along[dimension].diverges |= !slopeAlong(dimension, exit).isZero();
      if (const auto *test = dyn_cast<ICmpInst>(exit.getOperand(0)); test && !result.increment)
        for (const unsigned side : {0U, 1U})
          findCounter(loop, *test->getOperand(side), *test->getOperand(1 - side), result);
    }
    numbers[&loop] = traits.loops.size();
    traits.loops.push_back(result);
    if (loop.isInnermost())
      inLoops.try_emplace(&loop, loop, loops);
  }

  void findCounter(const Loop &loop, const Value &tested, const Value &bound, LoopTraits &result) {
    for (const PHINode &phi : loop.getHeader()->phis())
      if (const Value *increment = incrementOf(phi, loop);
          increment && loop.getLoopPredecessor() &&
          match(withoutCasts(&tested),
                m_CombineOr(m_Specific(&phi), m_c_Add(m_Specific(&phi), m_Value())))) {
        result.start = formulas.add(*phi.getIncomingValueForBlock(loop.getLoopPredecessor()));
        result.bound = formulas.add(bound);
        result.increment = formulas.add(*increment);
      }
  }

  /// A sum in memory, such as `out[id] += x`, becomes a phi too.
  static const Value *carriedBy(const Instruction &instruction, const Loop *loop) {
    if (const auto *store = dyn_cast<StoreInst>(&instruction))
      return loop && isInvariant(*store->getPointerOperand(), *loop) ? store->getValueOperand()
                                                                     : nullptr;
    return loop && isa<PHINode>(instruction) && instruction.getParent() == loop->getHeader()
               ? &instruction
               : nullptr;
  }

  void count(const Instruction &instruction, const Loop *loop, LoopTraits &counts) const {
    const unsigned cost = costOf(instruction);
    const Type &type =
        isa<StoreInst>(instruction) ? *getLoadStoreType(&instruction) : *instruction.getType();
    counts.size += cost * divideCeil(registersFor(type), traits.nativeWidth);
    counts.barriers += isBuiltinCall(instruction, BuiltinId::Barrier);
    const Value *carried = carriedBy(instruction, loop);
    counts.hasChain |= carried && carried->getType()->isFPOrFPVectorTy();
    if (const auto *store = dyn_cast<StoreInst>(&instruction); store && loop)
      counts.hasChain |= type.isFPOrFPVectorTy() && isRecurrence(*store);
    for (auto [dimension, lanes] : enumerate(counts.along)) {
      if (slopeAlong(dimension, instruction).isZero())
        continue;
      lanes.wideSize += cost * registersFor(type);
      lanes.divergentBranches += instruction.isTerminator();
      if (carried)
        lanes.carried += registersFor(*carried->getType());
    }
  }

  /// Unless all lanes have one address, an atomic runs lane by lane, like a scatter.
  void addAtomic(const Instruction &atomic, unsigned loop) {
    AccessTraits access{.loop = loop,
                        .bytes = sizeof(uint32_t),
                        .isStore = true,
                        .along = {},
                        .inLoop = {Slope::Irregular}};
    for (auto [dimension, slope] : enumerate(access.along))
      if (!slopeAlong(dimension, *atomic.getOperand(0)).isZero())
        slope = {Slope::Irregular};
    traits.accesses.push_back(access);
  }

  void addBlock(const BasicBlock &block) {
    const Loop *loop = loops.getLoopFor(&block);
    const unsigned number = numbers.lookup(loop);
    const auto inLoop = inLoops.find(loop);
    for (const Instruction &instruction : block) {
      count(instruction, loop, traits.loops[number]);
      if (traits.accesses.size() == mostAccesses)
        continue;
      if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
        addAtomic(instruction, number);
      const Value *address = getLoadStorePointerOperand(&instruction);
      if (!address)
        continue;
      const unsigned space = getLoadStoreAddressSpace(&instruction);
      AccessTraits access{
          number,
          unsigned(kernel.getDataLayout().getTypeStoreSize(getLoadStoreType(&instruction))),
          componentCount(*getLoadStoreType(&instruction)),
          isa<StoreInst>(instruction),
          space != PrivateSpace && space != LocalSpace,
          {slopeAlong(0, *address), slopeAlong(1, *address), slopeAlong(2, *address)},
          inLoop == inLoops.end() ? Slope{} : inLoop->second.of(*address)};
      if (const auto *parameter = dyn_cast<Argument>(getUnderlyingObject(address)))
        access.parameter = parameter->getArgNo();
      access.isOutput = access.isStore && !loop && outputOf(cast<StoreInst>(instruction));
      if (const auto *step = dyn_cast<GetElementPtrInst>(address);
          access.isOutput && step && step->getNumIndices() == 1 &&
          isa<Argument>(step->getOperand(0)))
        access.index = formulas.add(*step->getOperand(1));
      if (space != PrivateSpace || access.along != std::array<Slope, 3>())
        traits.accesses.push_back(access);
    }
  }

  Function &kernel;
  KernelTraits &traits;
  FormulaBuilder formulas;
  const DominatorTree dominators;
  const LoopInfo loops;
  std::array<std::optional<Slopes>, 3> along;
  DenseMap<const Loop *, unsigned> numbers;
  DenseMap<const Loop *, Slopes> inLoops;
};

/// A loop that polls memory may be waiting for another work-item, unless it also counts to a bound
/// in its header, as a loop over a node's edges does.
bool mayWait(Function &kernel) {
  const DominatorTree dominators(kernel);
  const LoopInfo loops(dominators);
  InteractionFinder finder;
  for (const BasicBlock &block : kernel) {
    const Loop *loop = loops.getLoopFor(&block);
    if (!loop || !finder.of(block).polls)
      continue;
    const bool counts = any_of(loop->getHeader()->phis(), [&](const PHINode &phi) {
      return incrementOf(phi, *loop) && any_of(phi.users(), [&](const User *user) {
               return isa<ICmpInst>(user) &&
                      cast<Instruction>(user)->getParent() == phi.getParent();
             });
    });
    if (!counts || loop->getParentLoop())
      return true;
  }
  return false;
}

} // namespace

unsigned costOf(const Instruction &instruction) {
  if (isa<PHINode, GetElementPtrInst, SExtInst, ZExtInst, TruncInst, BitCastInst, AllocaInst,
          ExtractElementInst, InsertElementInst, ShuffleVectorInst>(instruction))
    return 0;
  if (const auto *branch = dyn_cast<BranchInst>(&instruction))
    return branch->isConditional() ? 1 : 0;
  const Builtin *entry = builtinOf(instruction);
  return (entry && entry->isPure()) || instruction.getOpcode() == Instruction::FDiv
             ? costlyInstructions
             : 1;
}

KernelTraits traitsOf(Function &kernel, unsigned nativeWidth) {
  KernelTraits traits;
  traits.nativeWidth = nativeWidth;
  // Which threads wait for each other in a vector depends on whether that vector is a warp.
  traits.usesSubgroups =
      usesSubgroups(kernel) || (isCudaKernel(kernel) && requiredSubgroupSize(kernel));
  traits.hasGridBarrier = hasGridBarrier(kernel);
  traits.requiredSubgroupSize = requiredSubgroupSize(kernel);
  traits.seesGroups = seesGroups(*kernel.getParent());
  traits.needsOrder =
      hasYieldPoints(kernel) || mayWait(kernel) ||
      any_of(instructions(kernel), [](const Instruction &each) {
        return (each.isVolatile() && !each.isAtomic()) || isBuiltinCall(each, BuiltinId::Printf);
      });
  traits.privateBytes = memoryUseOf(kernel).privateBytes;
  traits.written = writtenParameters(kernel);
  for (const Argument &parameter : kernel.args())
    if (parameter.getType()->isIntegerTy() && !parameter.use_empty())
      traits.usedIntegers |= parameterBit(parameter.getArgNo());
  TraitFinder(kernel, traits).run();
  return traits;
}

} // namespace lanewise::cpu
