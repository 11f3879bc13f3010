#include "target/cpu/Footprints.h"

#include "ir/KernelIR.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::cpu {
namespace {

using Bounds = std::optional<Interval>;

/// The test runs at each launch, so a kernel with more index arithmetic than this gets none.
constexpr size_t mostValues = 400;

/// Interval arithmetic on integers, each taken as signed.
class IntervalEmitter {
public:
  IntervalEmitter(IRBuilder<> &builder, Function &kernel, LeafIntervals leaves)
      : hold(builder.getTrue()), builder(builder), leaves(leaves), dominators(kernel),
        loops(dominators) {}

  Value *hold;

  Interval hull(Interval left, Interval right) {
    return {builder.CreateBinaryIntrinsic(Intrinsic::smin, left.low, right.low),
            builder.CreateBinaryIntrinsic(Intrinsic::smax, left.high, right.high)};
  }

  /// The bytes of the access, as offsets from the object that `address` is left at.
  Bounds ofAccess(const Instruction &access, const Value *&address) {
    const DataLayout &layout = access.getDataLayout();
    Interval bytes{number(0),
                   number(int64_t(layout.getTypeStoreSize(getLoadStoreType(&access))) - 1)};
    while (isa<GetElementPtrInst, AddrSpaceCastInst>(address)) {
      const auto &step = *cast<Instruction>(address);
      address = step.getOperand(0);
      SmallMapVector<Value *, APInt, 4> terms;
      APInt constant(64, 0);
      if (isa<GetElementPtrInst>(step) &&
          !cast<GEPOperator>(step).collectOffset(layout, 64, terms, constant))
        return std::nullopt;
      bytes = sum(bytes, exactly(constant));
      for (const auto &[index, scale] : terms) {
        const Bounds term = of(*index, *step.getParent());
        if (!term)
          return std::nullopt;
        bytes = sum(bytes, product(*term, exactly(scale)));
      }
    }
    return bytes;
  }

private:
  Value *number(int64_t value) { return ConstantInt::getSigned(builder.getInt128Ty(), value); }
  Interval exactly(const APInt &value) {
    return {number(value.getSExtValue()), number(value.getSExtValue())};
  }

  Interval sum(Interval left, Interval right) {
    return {builder.CreateAdd(left.low, right.low), builder.CreateAdd(left.high, right.high)};
  }

  Interval product(Interval left, Interval right) {
    const auto point = [&](Value *first, Value *second) {
      Value *value = builder.CreateMul(first, second);
      return Interval{value, value};
    };
    return hull(hull(point(left.low, right.low), point(left.low, right.high)),
                hull(point(left.high, right.low), point(left.high, right.high)));
  }

  void require(Interval interval, int64_t lowest, int64_t highest) {
    hold = builder.CreateAnd({hold, builder.CreateICmpSGE(interval.low, number(lowest)),
                              builder.CreateICmpSLE(interval.high, number(highest))});
  }

  /// For a use of the value in `block`.
  Bounds of(const Value &value, const BasicBlock &block) {
    if (!value.getType()->isIntegerTy() || value.getType()->getIntegerBitWidth() > 64)
      return std::nullopt;
    if (const auto *constant = dyn_cast<ConstantInt>(&value))
      return exactly(constant->getValue());
    // A counter is within its bound only behind the loop's test.
    if (const auto *phi = dyn_cast<PHINode>(&value); phi && loops.isLoopHeader(phi->getParent()))
      if (&block == phi->getParent() || !loops.getLoopFor(phi->getParent())->contains(&block))
        return std::nullopt;
    if (const auto [place, isNew] = known.try_emplace(&value); !isNew || known.size() > mostValues)
      return place->second;
    Bounds result = leaves(value);
    if (const auto *instruction = dyn_cast<Instruction>(&value); instruction && !result)
      result = fromOperands(*instruction);
    if (const unsigned bits = value.getType()->getIntegerBitWidth(); result)
      require(*result, minIntN(bits), maxIntN(bits));
    return known[&value] = result;
  }

  Bounds fromOperands(const Instruction &instruction) {
    const auto operand = [&](unsigned index) {
      return of(*instruction.getOperand(index), *instruction.getParent());
    };
    if (const auto *phi = dyn_cast<PHINode>(&instruction))
      return loops.isLoopHeader(phi->getParent()) ? ofCounter(*phi) : std::nullopt;
    if (isa<SExtInst, ZExtInst, TruncInst>(instruction)) {
      const Bounds source = operand(0);
      if (source && isa<ZExtInst>(instruction))
        require(*source, 0, INT64_MAX);
      return source;
    }
    if (!isa<BinaryOperator>(instruction))
      return std::nullopt;
    const Bounds left = operand(0), right = left ? operand(1) : std::nullopt;
    if (!left || !right)
      return std::nullopt;
    const APInt *amount = nullptr;
    switch (instruction.getOpcode()) {
    case Instruction::Add:
      return sum(*left, *right);
    case Instruction::Sub:
      return Interval{builder.CreateSub(left->low, right->high),
                      builder.CreateSub(left->high, right->low)};
    case Instruction::Mul:
      return product(*left, *right);
    default:
      return match(&instruction, m_Shl(m_Value(), m_APInt(amount))) && amount->ult(32)
                 ? Bounds(product(*left, exactly(APInt::getOneBitSet(64, amount->getZExtValue()))))
                 : std::nullopt;
    }
  }

  /// For `for (i = start; i < bound; i += step)`, or the same with `<=`.
  Bounds ofCounter(const PHINode &phi) {
    const Loop &loop = *loops.getLoopFor(phi.getParent());
    const BasicBlock *before = loop.getLoopPredecessor(), *latch = loop.getLoopLatch();
    CmpPredicate predicate;
    Value *bound = nullptr, *increment = nullptr;
    BasicBlock *body = nullptr, *exit = nullptr;
    if (!before || !latch ||
        !match(phi.getParent()->getTerminator(),
               m_Br(m_ICmp(predicate, m_Specific(&phi), m_Value(bound)), body, exit)) ||
        loop.contains(exit) || !(ICmpInst::isLT(predicate) || ICmpInst::isLE(predicate)) ||
        !match(phi.getIncomingValueForBlock(latch), m_c_Add(m_Specific(&phi), m_Value(increment))))
      return std::nullopt;
    const Bounds start = of(*phi.getIncomingValueForBlock(before), *before),
                 limit = of(*bound, *phi.getParent()), step = of(*increment, *latch);
    if (!start || !limit || !step)
      return std::nullopt;
    // The counter then only rises, never wraps, and compares alike as signed and as unsigned.
    const int64_t largest = maxIntN(phi.getType()->getIntegerBitWidth());
    require(*step, 0, largest);
    require(sum(*limit, *step), minIntN(phi.getType()->getIntegerBitWidth()), largest);
    if (ICmpInst::isUnsigned(predicate))
      require(hull(*start, *limit), 0, largest);
    Value *last = builder.CreateSub(limit->high, number(ICmpInst::isLT(predicate) ? 1 : 0));
    return Interval{start->low, builder.CreateBinaryIntrinsic(Intrinsic::smax, start->low, last)};
  }

  IRBuilder<> &builder;
  LeafIntervals leaves;
  const DominatorTree dominators;
  const LoopInfo loops;
  DenseMap<const Value *, Bounds> known;
};

bool isGlobalPointer(const Value *value) {
  return value->getType()->isPtrOrPtrVectorTy() &&
         !is_contained<unsigned>({PrivateSpace, LocalSpace},
                                 value->getType()->getPointerAddressSpace());
}

} // namespace

std::optional<Footprints> emitFootprints(IRBuilder<> &builder, Function &kernel,
                                         LeafIntervals leaves) {
  IntervalEmitter emitter(builder, kernel, leaves);
  MapVector<unsigned, Interval> bytes;
  for (const Instruction &instruction : instructions(kernel)) {
    if (!instruction.mayReadOrWriteMemory() ||
        none_of(instruction.operand_values(), isGlobalPointer))
      continue;
    const Value *address = getLoadStorePointerOperand(&instruction);
    if (address && isa<GlobalVariable, AllocaInst>(getUnderlyingObject(address)))
      continue;
    const Bounds own = address ? emitter.ofAccess(instruction, address) : std::nullopt;
    if (!own || !isa<Argument>(address))
      return std::nullopt;
    if (const auto [place, isNew] = bytes.try_emplace(cast<Argument>(address)->getArgNo(), *own);
        !isNew)
      place->second = emitter.hull(place->second, *own);
  }
  return Footprints{{bytes.begin(), bytes.end()}, emitter.hold};
}

} // namespace lanewise::cpu
