#include "target/cpu/Guards.h"

#include "ir/Builtins.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::cpu {
namespace {

/// Bounds the walks over chains of blocks and of conditions.
constexpr unsigned mostSteps = 32;

/// Whether nothing that outlives the work-item can tell that the block ran.
bool hasNoEffect(const BasicBlock &block) {
  return all_of(block, [](const Instruction &instruction) {
    if (instruction.isVolatile() || instruction.isAtomic())
      return false;
    const Value *written = nullptr;
    if (const auto *store = dyn_cast<StoreInst>(&instruction))
      written = store->getPointerOperand();
    else if (const auto *fill = dyn_cast<MemIntrinsic>(&instruction))
      written = fill->getDest();
    if (written)
      return isa<AllocaInst>(getUnderlyingObject(written));
    return !instruction.mayHaveSideEffects() || instruction.isLifetimeStartOrEnd();
  });
}

bool onlyReturns(const BasicBlock *block) {
  for (unsigned step = 0; block && step < mostSteps && hasNoEffect(*block); ++step) {
    if (isa<ReturnInst>(block->getTerminator()))
      return true;
    block = block->getSingleSuccessor();
  }
  return false;
}

/// Whether the value, which must have a formula, is the same for all work-items.
bool isFreeOfIds(const Value &value) {
  if (dimensionOf(value))
    return builtinOf(value)->atMost == Scope::Dispatch;
  const auto *instruction = dyn_cast<Instruction>(&value);
  return !instruction || all_of(instruction->operand_values(),
                                [](const Value *operand) { return isFreeOfIds(*operand); });
}

/// The dimension d if the value, which must have a formula, is `global_id(d)` plus a uniform term.
std::optional<unsigned> growsAlong(const Value &value) {
  if (isBuiltinCall(value, BuiltinId::GlobalId))
    return dimensionOf(value);
  Value *left = nullptr, *right = nullptr;
  if (match(&value, m_Trunc(m_Value(left))))
    return growsAlong(*left);
  // A sum may have wrapped before it is extended. An id alone, which has 31 bits, has not.
  if (match(&value, m_ZExtOrSExt(m_CombineAnd(m_Value(left), m_Trunc(m_Value(right))))))
    return left->getType()->getIntegerBitWidth() >= 32 && isBuiltinCall(*right, BuiltinId::GlobalId)
               ? dimensionOf(*right)
               : std::nullopt;
  const bool adds = match(&value, m_Add(m_Value(left), m_Value(right)));
  if (!adds && !match(&value, m_Sub(m_Value(left), m_Value(right))))
    return std::nullopt;
  if (isFreeOfIds(*right))
    return growsAlong(*left);
  return adds && isFreeOfIds(*left) ? growsAlong(*right) : std::nullopt;
}

struct FoundGuard {
  Guard guard;
  ICmpInst *comparison;
  /// The comparison's result for a work-item that goes on.
  bool passes;
};

class GuardFinder {
public:
  GuardFinder(Function &kernel, FormulaBuilder &formulas) : formulas(formulas) {
    BasicBlock *block = &kernel.getEntryBlock();
    for (unsigned step = 0; step < mostSteps && hasNoEffect(*block); ++step) {
      const auto *branch = dyn_cast<BranchInst>(block->getTerminator());
      if (!branch)
        return;
      block = branch->getSuccessor(0);
      if (branch->isConditional()) {
        const bool passes = onlyReturns(branch->getSuccessor(1));
        if (!passes && !onlyReturns(block))
          return;
        require(*branch->getCondition(), passes, 0);
        block = branch->getSuccessor(passes ? 0 : 1);
      }
      if (!block->getSinglePredecessor())
        return;
    }
  }

  SmallVector<FoundGuard> found;

private:
  /// Records the guards that follow from `condition == passes`.
  void require(Value &condition, bool passes, unsigned depth) {
    Value *left = nullptr, *right = nullptr;
    if (depth > Log2_32(mostSteps))
      return;
    if (match(&condition, m_Not(m_Value(left)))) {
      require(*left, !passes, depth + 1);
    } else if (passes ? match(&condition, m_LogicalAnd(m_Value(left), m_Value(right)))
                      : match(&condition, m_LogicalOr(m_Value(left), m_Value(right)))) {
      require(*left, passes, depth + 1);
      require(*right, passes, depth + 1);
    } else if (auto *comparison = dyn_cast<ICmpInst>(&condition)) {
      add(*comparison, passes);
    }
  }

  void add(ICmpInst &comparison, bool passes) {
    Value *index = comparison.getOperand(0), *bound = comparison.getOperand(1);
    // A narrower index could wrap several times within one launch.
    if (index->getType()->getScalarSizeInBits() < 32 || !formulas.add(*index) ||
        !formulas.add(*bound))
      return;
    CmpInst::Predicate predicate =
        passes ? comparison.getPredicate() : comparison.getInversePredicate();
    if (isFreeOfIds(*index)) {
      std::swap(index, bound);
      predicate = CmpInst::getSwappedPredicate(predicate);
    }
    const std::optional<unsigned> dimension = growsAlong(*index);
    if (dimension && isFreeOfIds(*bound))
      found.push_back({{*dimension, predicate, *formulas.add(*index), *formulas.add(*bound)},
                       &comparison,
                       passes});
  }

  FormulaBuilder &formulas;
};

} // namespace

std::vector<Guard> findGuards(Function &kernel, FormulaBuilder &formulas) {
  std::vector<Guard> guards;
  for (const FoundGuard &each : GuardFinder(kernel, formulas).found)
    guards.push_back(each.guard);
  return guards;
}

void removeGuards(Function &kernel) {
  std::vector<FormulaNode> nodes;
  FormulaBuilder formulas(nodes);
  for (const FoundGuard &each : GuardFinder(kernel, formulas).found)
    each.comparison->replaceAllUsesWith(ConstantInt::getBool(kernel.getContext(), each.passes));
}

std::optional<Box> clip(ArrayRef<Guard> guards, ArrayRef<FormulaNode> nodes,
                        const FormulaValues &values, const Size3 &globalSize) {
  Box box{{}, globalSize};
  for (const Guard &guard : guards) {
    const unsigned bits = nodes[guard.index].bits;
    uint64_t &begin = box.begin[guard.dimension], &end = box.end[guard.dimension];
    const std::optional<ConstantRange> passing =
        ConstantRange::makeExactICmpRegion(guard.predicate, APInt(bits, values[guard.bound]))
            .subtract(APInt(bits, values[guard.index]))
            .exactIntersectWith({APInt(bits, begin), APInt(bits, end)});
    if (!passing)
      return std::nullopt;
    if (passing->isEmptySet())
      return Box{};
    begin = passing->getLower().getZExtValue();
    end = passing->getUpper().getZExtValue();
  }
  return box;
}

} // namespace lanewise::cpu
