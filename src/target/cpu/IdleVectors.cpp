#include "target/cpu/IdleVectors.h"

#include "target/cpu/LoopAnalyses.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::cpu {
namespace {

/// Values below this can be added and doubled a few times without overflowing an i32.
constexpr uint64_t smallValue = 1 << 24;
constexpr unsigned deepest = 6;

Value *withoutFreeze(Value *value) {
  while (isa<FreezeInst>(value))
    value = cast<Instruction>(value)->getOperand(0);
  return value;
}

class IdleLoop {
public:
  IdleLoop(Loop &loop, ScalarEvolution &evolution) : loop(loop), evolution(evolution) {}

  /// The successor of the header that, once it is taken, is taken in all later iterations.
  std::optional<unsigned> findSkip() const {
    BasicBlock *header = loop.getHeader(), *latch = loop.getLoopLatch();
    auto *branch = dyn_cast<BranchInst>(header->getTerminator());
    if (!latch || latch == header || loop.getExitingBlock() != latch || !branch ||
        !isa<BranchInst>(latch->getTerminator()) || !branch->isConditional() ||
        hasEffect(*header) || hasEffect(*latch))
      return std::nullopt;
    for (const unsigned side : {0U, 1U})
      if (BasicBlock *next = branch->getSuccessor(side);
          (next == latch || isIdle(*next)) && staysSo(branch->getCondition(), side == 0) &&
          resultsSettle() && !isa<SCEVCouldNotCompute>(evolution.getBackedgeTakenCount(&loop)))
        return side;
    return std::nullopt;
  }

  /// Makes the latch leave after an iteration that took that successor, and only idle blocks after.
  void endAfterSkip(unsigned side) const {
    BasicBlock *header = loop.getHeader(), *latch = loop.getLoopLatch();
    IRBuilder<> builder(header->getTerminator());
    Value *condition = cast<BranchInst>(header->getTerminator())->getCondition();
    SSAUpdater wasIdle;
    wasIdle.Initialize(builder.getInt1Ty(), "idle");
    wasIdle.AddAvailableValue(header, side == 0 ? condition : builder.CreateNot(condition));
    for (BasicBlock *block : loop.blocks())
      if (block != header && block != latch && !isIdle(*block))
        wasIdle.AddAvailableValue(block, builder.getFalse());
    auto *branch = cast<BranchInst>(latch->getTerminator());
    Value *ends = wasIdle.GetValueAtEndOfBlock(latch);
    builder.SetInsertPoint(branch);
    branch->setCondition(branch->getSuccessor(0) == header
                             ? builder.CreateAnd(branch->getCondition(), builder.CreateNot(ends))
                             : builder.CreateOr(branch->getCondition(), ends));
  }

private:
  static bool hasEffect(const BasicBlock &block) {
    return any_of(block, [](const Instruction &each) { return each.mayHaveSideEffects(); });
  }

  /// Whether the block does nothing, and goes the same way in every iteration.
  bool isIdle(const BasicBlock &block) const {
    const auto *branch = dyn_cast<BranchInst>(block.getTerminator());
    return branch && !hasEffect(block) &&
           (branch->isUnconditional() || loop.isLoopInvariant(branch->getCondition()));
  }

  /// Whether a second idle iteration leaves each of the loop's results as the first one did. That
  /// holds for a choice among invariants and its own value from the iteration before.
  bool resultsSettle() const {
    for (const BasicBlock *block : loop.blocks())
      for (const Instruction &result : *block) {
        if (all_of(result.users(),
                   [&](const User *user) { return loop.contains(cast<Instruction>(user)); }))
          continue;
        SmallSetVector<const Value *, 8> sources;
        sources.insert(&result);
        for (size_t next = 0; next < sources.size(); ++next) {
          if (loop.isLoopInvariant(sources[next]))
            continue;
          const auto *choice = cast<Instruction>(sources[next]);
          const auto *phi = dyn_cast<PHINode>(choice);
          if (phi && phi->getParent() == loop.getHeader()) {
            if (phi->getIncomingValueForBlock(loop.getLoopLatch()) != &result)
              return false;
          } else if (phi ||
                     (isa<SelectInst>(choice) && loop.isLoopInvariant(choice->getOperand(0)))) {
            sources.insert_range(choice->operand_values());
          } else {
            return false;
          }
        }
      }
    return true;
  }

  /// Whether the condition, once it has the value `result`, has it in all later iterations.
  bool staysSo(Value *condition, bool result) const {
    CmpPredicate predicate;
    Value *mask = nullptr;
    if (!match(condition, m_ICmp(predicate, m_BitCast(m_Value(mask)), m_Zero())) ||
        !ICmpInst::isEquality(predicate) || !mask->getType()->isIntOrIntVectorTy(1))
      return staysFalse(condition, result);
    return (predicate == ICmpInst::ICMP_EQ) == result && staysFalse(mask, false);
  }

  /// Whether a lane in which the condition, or else its negation, is false never gets a true one.
  bool staysFalse(Value *condition, bool isNegated) const {
    CmpPredicate matched;
    Value *left = nullptr, *right = nullptr;
    if (!match(withoutFreeze(condition), m_ICmp(matched, m_Value(left), m_Value(right))))
      return false;
    CmpInst::Predicate predicate =
        isNegated ? CmpInst::getInversePredicate(matched) : CmpInst::Predicate(matched);
    if (!loop.isLoopInvariant(right)) {
      std::swap(left, right);
      predicate = CmpInst::getSwappedPredicate(predicate);
    }
    const bool isBelow = ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate) ||
                         (predicate == ICmpInst::ICMP_EQ && match(right, m_Zero()));
    return isBelow && loop.isLoopInvariant(right) && left->getType()->getScalarSizeInBits() >= 32 &&
           boundIfRising(left, 0);
  }

  /// If each lane of the value is small, is not negative, and never falls: a bound for it.
  std::optional<uint64_t> boundIfRising(Value *value, unsigned depth) const {
    value = withoutFreeze(value);
    if (!value->getType()->isIntOrIntVectorTy() || depth > deepest)
      return std::nullopt;
    if (!value->getType()->isVectorTy())
      return boundOfScalar(*value);
    if (Value *scalar = getSplatValue(value))
      return boundIfRising(scalar, depth + 1);
    if (const auto *numbers = dyn_cast<ConstantDataVector>(value)) {
      uint64_t bound = 0;
      for (const uint64_t lane : seq(numbers->getNumElements()))
        bound = std::max(bound, numbers->getElementAsInteger(lane));
      return ifSmall(bound);
    }
    Value *left = nullptr, *right = nullptr;
    const APInt *amount = nullptr;
    if (match(value, m_ZExt(m_Value(left))))
      return boundIfRising(left, depth + 1);
    if (value->getType()->getScalarSizeInBits() < 32)
      return std::nullopt;
    if (match(value, m_Shl(m_Value(left), m_APInt(amount))) && amount->ult(deepest)) {
      const std::optional<uint64_t> bound = boundIfRising(left, depth + 1);
      return bound ? ifSmall(*bound << amount->getZExtValue()) : std::nullopt;
    }
    if (!match(value, m_Add(m_Value(left), m_Value(right))) &&
        !(match(value, m_Or(m_Value(left), m_Value(right))) && fillsLowBits(left, right)))
      return std::nullopt;
    const std::optional<uint64_t> first = boundIfRising(left, depth + 1),
                                  second = boundIfRising(right, depth + 1);
    return first && second ? ifSmall(*first + *second) : std::nullopt;
  }

  /// Whether `high | low` is their sum, as for a vector's first id and the lanes' numbers.
  bool fillsLowBits(Value *high, Value *low) const {
    Value *scalar = high->getType()->isVectorTy() ? getSplatValue(withoutFreeze(high)) : nullptr;
    const std::optional<uint64_t> bound = isa<Constant>(low) ? boundIfRising(low, 0) : std::nullopt;
    return scalar && bound &&
           evolution.getMinTrailingZeros(evolution.getSCEV(withoutFreeze(scalar))) >=
               unsigned(bit_width(*bound));
  }

  std::optional<uint64_t> boundOfScalar(Value &value) const {
    const SCEV *expression = evolution.getSCEV(&value);
    const std::optional<uint64_t> bound =
        ifSmall(evolution.getUnsignedRangeMax(expression).getLimitedValue());
    if (evolution.isLoopInvariant(expression, &loop))
      return bound;
    const auto *counter = dyn_cast<SCEVAddRecExpr>(expression);
    if (!counter || counter->getLoop() != &loop || !counter->isAffine() ||
        value.getType()->getIntegerBitWidth() < 32)
      return std::nullopt;
    const SCEV *step = counter->getStepRecurrence(evolution);
    return ifSmall(evolution.getUnsignedRangeMax(step).getLimitedValue()) ? bound : std::nullopt;
  }

  static std::optional<uint64_t> ifSmall(uint64_t bound) {
    return bound < smallValue ? std::optional(bound) : std::nullopt;
  }

  Loop &loop;
  ScalarEvolution &evolution;
};

} // namespace

void skipIdleVectors(Function &function) {
  LoopAnalyses analyses(function);
  SmallVector<std::pair<IdleLoop, unsigned>> chosen;
  for (Loop *loop : analyses.loops.getLoopsInPreorder()) {
    const IdleLoop candidate(*loop, analyses.evolution);
    if (const std::optional<unsigned> side = candidate.findSkip())
      chosen.emplace_back(candidate, *side);
  }
  for (const auto &[loop, side] : chosen)
    loop.endAfterSkip(side);
}

} // namespace lanewise::cpu
