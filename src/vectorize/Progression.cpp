#include "vectorize/Progression.h"

#include "ir/Builtins.h"
#include "ir/KernelIR.h"
#include "vectorize/Vectorize.h"

#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {
namespace {

using Match = std::optional<Progression>;

/// How an integer is interpreted: modulo its own width, or sign- or zero-extended to 64 bits.
enum class View : uint8_t { Wrapping, Signed, Unsigned };

constexpr unsigned maxDepth = 40;
/// Larger strides are rejected, so that a stride times a lane number cannot overflow.
constexpr int64_t maxStride = int64_t(1) << 24;

class ProgressionFinder {
public:
  explicit ProgressionFinder(WideningState &lanes) : lanes(lanes), builder(lanes.builder) {}

  Match find(const Use &use, View view) {
    if (use->getType()->isIntegerTy(64) || use->getType()->isPointerTy())
      view = View::Wrapping;
    if (!use->getType()->isIntOrPtrTy() || use->getType()->getScalarSizeInBits() > 64)
      return std::nullopt;
    if (!lanes.isWide(*use))
      return Progression{extend(lanes.formOf(*use), view), 0};
    const auto key = std::pair(use.get(), static_cast<unsigned>(view));
    if (const auto known = results.find(key); known != results.end())
      return known->second;

    Match result;
    if (const auto *instruction = dyn_cast<Instruction>(use); instruction && depth < maxDepth) {
      ++depth;
      result = fromOperands(*instruction, view);
      --depth;
    }
    if (!result && view != View::Wrapping)
      result = extendByTest(find(use, View::Wrapping), view);
    if ((!result || result->condition) && view == View::Wrapping)
      if (const std::optional<int64_t> stride = lanes.uniformity.shapeAt(use).laneStride)
        result = fromFirstLane(*use, *stride);
    if (result && (result->stride > maxStride || result->stride < -maxStride))
      result.reset();
    return results[key] = result;
  }

  bool testsFactor(const Value *condition) const { return factorTests.contains(condition); }

private:
  Value *extend(Value *value, View view) {
    return view == View::Wrapping
               ? value
               : builder.CreateIntCast(value, builder.getInt64Ty(), view == View::Signed);
  }

  Value *both(Value *left, Value *right) {
    Value *all = left && right ? builder.CreateAnd(left, right) : (left ? left : right);
    if (testsFactor(left) || testsFactor(right))
      factorTests.insert(all);
    return all;
  }

  Value *plus(Value *value, int64_t amount) {
    return builder.CreateAdd(value, ConstantInt::getSigned(value->getType(), amount, true));
  }

  Value *lastOf(const Progression &of) { return plus(of.base, of.stride * (lanes.width - 1)); }

  /// Makes a progression whose stride is reduced modulo the bit width of `base`.
  static Progression wrapped(Value *base, uint64_t stride, Value *condition) {
    const unsigned bits =
        base->getType()->isPointerTy() ? 64 : base->getType()->getIntegerBitWidth();
    return {base, SignExtend64(stride, bits), condition};
  }

  Progression fromFirstLane(const Value &value, int64_t stride) {
    Value *first = lanes.scalarOf(value);
    const bool pointer = first->getType()->isPointerTy();
    Type *integer = pointer ? builder.getInt64Ty() : first->getType();
    Value *back = builder.CreateMul(builder.CreateZExtOrTrunc(lanes.firstLane(), integer),
                                    ConstantInt::get(integer, -uint64_t(stride), false, true));
    return wrapped(pointer ? builder.CreatePtrAdd(first, back) : builder.CreateAdd(first, back),
                   stride, nullptr);
  }

  /// Extends a progression to 64 bits, under the condition that it does not wrap within the vector.
  Match extendByTest(const Match &narrow, View view) {
    if (!narrow)
      return std::nullopt;
    Progression wide{extend(narrow->base, view), narrow->stride, narrow->condition};
    if (wide.stride != 0)
      wide.condition =
          both(wide.condition, builder.CreateICmpEQ(lastOf(wide), extend(lastOf(*narrow), view)));
    return wide;
  }

  Match fromOperands(const Instruction &instruction, View view) {
    if (isBuiltinCall(instruction, BuiltinId::SubGroupLocalId))
      return Progression{extend(builder.getInt32(0), view), 1};
    if (isa<FreezeInst>(instruction))
      return find(instruction.getOperandUse(0), view);
    if (isa<SExtInst, ZExtInst>(instruction))
      return fromExtension(cast<CastInst>(instruction), view);
    if (const auto *address = dyn_cast<GetElementPtrInst>(&instruction))
      return fromAddress(*address);
    if (const auto *clamp = dyn_cast<MinMaxIntrinsic>(&instruction))
      return fromClamp(*clamp, view);
    if (Match result = fromGuard(instruction, view))
      return result;
    if (const auto *binary = dyn_cast<BinaryOperator>(&instruction)) {
      if (Match result = fromArithmetic(*binary, view))
        return result;
      if (Match result = fromRows(*binary, view))
        return result;
      if (Match result = view == View::Wrapping ? fromBits(*binary) : std::nullopt)
        return result;
    }
    if (view != View::Wrapping)
      return std::nullopt;
    if (isa<TruncInst, AddrSpaceCastInst>(instruction)) {
      const Match source = find(instruction.getOperandUse(0), view);
      if (!source)
        return std::nullopt;
      return wrapped(builder.CreateCast(cast<CastInst>(instruction).getOpcode(), source->base,
                                        instruction.getType()),
                     source->stride, source->condition);
    }
    return fromUniformOperands(instruction);
  }

  /// Looks through the uniform `select` that transform/Undefined.h adds for a zero divisor or an
  /// oversized shift amount, under the condition that it picks the ordinary result.
  Match fromGuard(const Instruction &instruction, View view) {
    const auto *select = dyn_cast<SelectInst>(&instruction);
    if (!select || lanes.isWide(*select->getCondition()))
      return std::nullopt;
    for (const unsigned arm : {1U, 2U})
      if (const auto *usual = dyn_cast<BinaryOperator>(select->getOperand(arm));
          usual && (usual->isIntDivRem() || usual->isShift()) &&
          match(select->getOperand(3 - arm), m_CombineOr(m_Zero(), m_Neg(m_Value()))))
        if (Match result = find(select->getOperandUse(arm), view)) {
          Value *taken = lanes.formOf(*select->getCondition());
          taken = arm == 1 ? taken : builder.CreateNot(taken);
          // The arm's own condition may be poison if the arm is not taken, hence the logical and.
          result->condition =
              result->condition ? builder.CreateLogicalAnd(taken, result->condition) : taken;
          return result;
        }
    return std::nullopt;
  }

  Match fromExtension(const CastInst &extension, View view) {
    const bool asSigned = isa<SExtInst>(extension) || extension.hasNonNeg();
    if (view == View::Unsigned && isa<SExtInst>(extension))
      return std::nullopt;
    Match result = find(extension.getOperandUse(0), asSigned ? View::Signed : View::Unsigned);
    if (result && view == View::Wrapping)
      return wrapped(builder.CreateTrunc(result->base, extension.getType()), result->stride,
                     result->condition);
    return result;
  }

  /// An index into a small object needs no test for wrapping: that of an active lane is below 2^30,
  /// and that of lane 0 is at most `maxStride` times the width away from it.
  Match fromIndex(const GetElementPtrInst &address, const Use &index) {
    const Match exact = find(index, View::Signed);
    const Use *narrow = exact && !exact->condition ? nullptr : smallIndexOf(address, *index);
    Match small = narrow ? find(*narrow, View::Wrapping) : std::nullopt;
    if (!small)
      return exact;
    small->base = extend(small->base, View::Signed);
    return small;
  }

  Match fromAddress(const GetElementPtrInst &address) {
    Match sum = find(address.getOperandUse(0), View::Wrapping);
    SmallVector<Value *> indices;
    auto step = gep_type_begin(address);
    for (const Use &index : address.indices()) {
      const Match term = step.isStruct() ? Progression{index.get(), 0} : fromIndex(address, index);
      if (!sum || !term)
        return std::nullopt;
      if (term->stride != 0)
        sum->stride += uint64_t(term->stride) * step.getSequentialElementStride(lanes.layout);
      sum->condition = both(sum->condition, term->condition);
      indices.push_back(term->base);
      ++step;
    }
    if (sum)
      sum->base = builder.CreateGEP(address.getSourceElementType(), sum->base, indices);
    return sum;
  }

  /// Handles add, sub, and mul or shl by a constant. An extended view needs `nsw` or `nuw` on them.
  Match fromArithmetic(const BinaryOperator &operation, View view) {
    const bool disjoint = match(&operation, m_DisjointOr(m_Value(), m_Value()));
    if (!disjoint && !isa<OverflowingBinaryOperator>(operation))
      return std::nullopt;
    if (!disjoint && view != View::Wrapping &&
        !(view == View::Signed ? operation.hasNoSignedWrap() : operation.hasNoUnsignedWrap()))
      return std::nullopt;
    const Match left = find(operation.getOperandUse(0), view);
    const Match right = left ? find(operation.getOperandUse(1), view) : std::nullopt;
    if (!right)
      return std::nullopt;

    const Instruction::BinaryOps opcode = disjoint ? Instruction::Add : operation.getOpcode();
    const auto *constant = dyn_cast<ConstantInt>(right->base);
    uint64_t stride = 0;
    if (opcode == Instruction::Add)
      stride = left->stride + right->stride;
    else if (opcode == Instruction::Sub)
      stride = left->stride - right->stride;
    else if (opcode == Instruction::Mul && (left->stride == 0) != (right->stride == 0) && !constant)
      return fromUnitFactor(*left, *right);
    else if (right->stride != 0 || (left->stride != 0 && !constant))
      return std::nullopt;
    else if (left->stride != 0 && opcode == Instruction::Mul)
      stride = uint64_t(left->stride) * constant->getSExtValue();
    else if (left->stride != 0)
      stride = uint64_t(left->stride) << constant->getLimitedValue(63);
    return wrapped(builder.CreateBinOp(opcode, left->base, right->base), stride,
                   both(left->condition, right->condition));
  }

  /// Handles `index * factor` by testing that the uniform factor is 1, as BLAS's `incx` usually is.
  Match fromUnitFactor(Progression index, Progression factor) {
    if (index.stride == 0)
      std::swap(index, factor);
    Value *isOne = builder.CreateICmpEQ(factor.base, ConstantInt::get(factor.base->getType(), 1));
    factorTests.insert(isOne);
    index.condition = both(both(index.condition, factor.condition), isOne);
    return index;
  }

  /// Handles bitwise operations and right shifts with a uniform operand, as in a bitonic sort or
  /// FFT. With 8 lanes and an index that starts at a multiple of 8, the lanes differ only in bits 0
  /// to 2. `i ^ 16` leaves those alone and keeps the stride; `i & 16` and `i >> 3` drop them and
  /// are uniform.
  Match fromBits(const BinaryOperator &operation) {
    const Instruction::BinaryOps opcode = operation.getOpcode();
    const bool shifts = opcode == Instruction::LShr || opcode == Instruction::AShr;
    if (!shifts && !operation.isBitwiseLogicOp())
      return std::nullopt;
    const unsigned own = !shifts && !lanes.isWide(*operation.getOperand(0));
    const Value &shared = *operation.getOperand(1 - own);
    const Match index =
        lanes.isWide(shared) ? std::nullopt : find(operation.getOperandUse(own), View::Wrapping);
    if (!index || index->stride <= 0 || !isPowerOf2_64(index->stride) ||
        Log2_64(index->stride * lanes.width) >= operation.getType()->getIntegerBitWidth())
      return std::nullopt;
    const uint64_t laneBits = index->stride * (lanes.width - 1);
    Value *other = lanes.formOf(shared);
    Value *touched = builder.CreateAnd(other, laneBits);
    const auto *known = dyn_cast<ConstantInt>(touched);
    // Guess from the mask: `i & (n - 1)` keeps the lane bits; `i & -n` and `i & n` drop them.
    const bool keepsAll =
        opcode == Instruction::And &&
        (known ? !known->isZero()
               : match(&shared, m_CombineOr(m_Add(m_Value(), m_AllOnes()),
                                            m_Not(m_Shl(m_AllOnes(), m_Value())))));
    const auto number = [&](uint64_t value) { return ConstantInt::get(other->getType(), value); };
    Value *test = shifts ? builder.CreateICmpUGE(other, number(Log2_64(laneBits) + 1))
                         : builder.CreateICmpEQ(touched, number(keepsAll ? laneBits : 0));
    if (match(test, m_Zero()))
      return std::nullopt;
    test = both(test, builder.CreateIsNull(builder.CreateAnd(index->base, laneBits)));
    const bool drops = shifts || (opcode == Instruction::And && !keepsAll);
    return Progression{builder.CreateBinOp(opcode, index->base, other), drops ? 0 : index->stride,
                       both(index->condition, test)};
  }

  /// Converts a progression of the given integer type from one view to another.
  Match convert(Progression found, View from, Type *type, View to) {
    if (from == to || type->isIntegerTy(64))
      return found;
    const Progression narrow =
        wrapped(builder.CreateTrunc(found.base, type), found.stride, found.condition);
    return to == View::Wrapping ? narrow : extendByTest(narrow, to);
  }

  /// Tests that a 64-bit progression does not wrap within the vector. An extended one cannot.
  Value *staysInOrder(const Progression &of, Type *type, View view) {
    if (!type->isIntegerTy(64))
      return nullptr;
    const auto rises = view == View::Signed ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE;
    return builder.CreateICmp(of.stride > 0 ? rises : CmpInst::getSwappedPredicate(rises), of.base,
                              lastOf(of));
  }

  /// The predicate for comparing bases. Extended ones are compared as signed even in the unsigned
  /// view, because the base is negative if the first lanes are inactive and the index starts near
  /// 0.
  static CmpInst::Predicate ordering(CmpInst::Predicate predicate, Type *type) {
    return type->isIntegerTy(64) ? predicate : ICmpInst::getSignedPredicate(predicate);
  }

  /// Handles `min` and `max` with a uniform bound, by testing that no lane is clamped.
  Match fromClamp(const MinMaxIntrinsic &clamp, View view) {
    const View own = clamp.isSigned() ? View::Signed : View::Unsigned;
    Match index = find(clamp.getArgOperandUse(0), own);
    Match bound = find(clamp.getArgOperandUse(1), own);
    if (!index || !bound || (index->stride == 0) == (bound->stride == 0))
      return view == View::Wrapping ? fromUniformOperands(clamp) : std::nullopt;
    if (index->stride == 0)
      std::swap(index, bound);
    const CmpInst::Predicate inside = CmpInst::getNonStrictPredicate(clamp.getPredicate());
    const bool firstIsNearest = ICmpInst::isGE(inside) == (index->stride > 0);
    Value *test = builder.CreateICmp(ordering(inside, clamp.getType()),
                                     firstIsNearest ? index->base : lastOf(*index), bound->base);
    index->condition = both(both(index->condition, bound->condition),
                            both(test, staysInOrder(*index, clamp.getType(), own)));
    return convert(*index, own, clamp.getType(), view);
  }

  /// Handles `i / n` and `i % n`, which split an index into a row and a column, by testing that all
  /// lanes lie in one row. The quotient is then uniform, and the remainder keeps the stride of `i`.
  Match fromRows(const BinaryOperator &operation, View view) {
    const unsigned opcode = operation.getOpcode();
    const APInt *constant = nullptr;
    Value *length = nullptr;
    if (match(&operation, m_And(m_Value(), m_LowBitMask(constant))) &&
        constant->getActiveBits() < 63)
      length = builder.getInt64(constant->getZExtValue() + 1);
    else if (match(&operation, m_Shr(m_Value(), m_APInt(constant))) && constant->ult(63))
      length = builder.getInt64(uint64_t(1) << constant->getZExtValue());
    else if (!operation.isIntDivRem() || lanes.isWide(*operation.getOperand(1)))
      return std::nullopt;
    const View own = is_contained({Instruction::SDiv, Instruction::SRem, Instruction::AShr}, opcode)
                         ? View::Signed
                         : View::Unsigned;
    const Match index = find(operation.getOperandUse(0), own);
    if (!index || index->stride < 0)
      return std::nullopt;
    if (!length)
      length = extend(lanes.formOf(*operation.getOperand(1)), own);
    const int64_t span = index->stride * (lanes.width - 1);
    // If a row is shorter than the vector, the test could never pass.
    if (const auto *known = dyn_cast<ConstantInt>(length); known && known->getSExtValue() <= span)
      return std::nullopt;

    length = builder.CreateFreeze(length);
    Value *base = builder.CreateFreeze(index->base);
    Value *divisor = builder.CreateBinaryIntrinsic(Intrinsic::smax, length, builder.getInt64(1));
    Value *column = builder.CreateURem(base, divisor);
    Value *test =
        both(builder.CreateIsNotNeg(builder.CreateOr(base, plus(base, span))),
             builder.CreateICmpSLT(column, builder.CreateSub(length, builder.getInt64(span))));
    test = both(index->condition, both(test, builder.CreateIsNotNeg(length)));
    const bool wantsColumn =
        is_contained({Instruction::And, Instruction::URem, Instruction::SRem}, opcode);
    return convert(wantsColumn ? Progression{column, index->stride, test}
                               : Progression{builder.CreateUDiv(base, divisor), 0, test},
                   own, operation.getType(), view);
  }

  /// An operation on operands of stride 0 has stride 0, under the conditions of all of them.
  Match fromUniformOperands(const Instruction &instruction) {
    if (!isa<BinaryOperator, CmpInst, SelectInst, MinMaxIntrinsic>(instruction) ||
        instruction.isIntDivRem())
      return std::nullopt;
    SmallVector<Value *> operands;
    Value *condition = nullptr;
    for (const Use &operand : instruction.operands()) {
      const Match found = find(operand, View::Wrapping);
      if (!found || found->stride != 0)
        return std::nullopt;
      operands.push_back(found->base);
      condition = both(condition, found->condition);
    }
    Instruction *copy = instruction.clone();
    for (auto [use, operand] : zip(copy->operands(), operands))
      use.set(operand);
    copy->dropPoisonGeneratingAnnotations();
    return Progression{builder.Insert(copy), 0, condition};
  }

  WideningState &lanes;
  IRBuilder<> &builder;
  DenseMap<std::pair<const Value *, unsigned>, Match> results;
  /// The conditions that include a test of `fromUnitFactor`.
  SmallPtrSet<const Value *, 4> factorTests;
  unsigned depth = 0;
};

} // namespace

const Use *smallIndexOf(const User &address, const Value &index) {
  const auto *step = dyn_cast<GetElementPtrInst>(&address);
  if (!step || !step->isInBounds() || !isa<SExtInst, ZExtInst>(index) ||
      !index.getType()->isIntegerTy(64))
    return nullptr;
  const Use &narrow = cast<Instruction>(index).getOperandUse(0);
  const bool isSmall =
      is_contained<unsigned>({PrivateSpace, LocalSpace}, step->getAddressSpace()) ||
      step->getFunction()->hasFnAttribute(smallBuffersAttribute);
  return isSmall && narrow->getType()->isIntegerTy(32) ? &narrow : nullptr;
}

std::optional<Progression> findProgression(WideningState &lanes, const Use &address) {
  ProgressionFinder finder(lanes);
  Match result = finder.find(address, View::Wrapping);
  if (result)
    result->needsUnitFactor = finder.testsFactor(result->condition);
  return result;
}

} // namespace lanewise
