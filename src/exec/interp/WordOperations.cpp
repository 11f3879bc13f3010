#include "exec/interp/WordOperations.h"

#include "ir/Builtins.h"

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Operator.h>

#include <cmath>

using namespace llvm;

namespace lanewise::interp {
namespace {

using Function = WordOperation::Function;
/// Empty means giving up. Bits above the result's width are dropped.
using Word = std::optional<uint64_t>;

/// One lane's operands.
struct In {
  WordOperation operation;
  uint64_t x, y, z;

  int64_t extend(uint64_t word) const { return SignExtend64(word, operation.width); }
  int64_t sx() const { return extend(x); }
  int64_t sy() const { return extend(y); }
  int64_t sz() const { return extend(z); }
};

/// Makes a loop over the lanes from a lambda without captures, which takes an `In`.
template <typename Compute> Function inLanes(Compute) {
  return [](const WordOperation &given, const WordOperation::Operands &operands, uint64_t *result,
            LaneSet lanes) {
    // These copies cannot alias the result, so they stay in registers.
    const WordOperation operation = given;
    const auto [x, y, z] = operands;
    const uint64_t mask = maxUIntN(operation.resultWidth);
    for (const unsigned lane : lanes) {
      const Word word = Compute()(In{operation, x[lane], y[lane], z[lane]});
      if (!word)
        return false;
      result[lane] = *word & mask;
    }
    return true;
  };
}

/// An addition, a subtraction or a multiplication, which is exact in 128 bits.
template <typename Arithmetic> Function wrapping(Arithmetic) {
  return inLanes([](const In &in) -> Word {
    const uint64_t word = Arithmetic()(in.x, in.y) & maxUIntN(in.operation.width);
    if ((in.operation.noSignedWrap &&
         Arithmetic()(__int128_t(in.sx()), __int128_t(in.sy())) != in.extend(word)) ||
        (in.operation.noUnsignedWrap && Arithmetic()(__uint128_t(in.x), __uint128_t(in.y)) != word))
      return {};
    return word;
  });
}

Word shiftLeft(const In &in) {
  if (in.y >= in.operation.width)
    return {};
  const uint64_t word = in.x << in.y & maxUIntN(in.operation.width);
  if ((in.operation.noSignedWrap && in.extend(word) >> in.y != in.sx()) ||
      (in.operation.noUnsignedWrap && word >> in.y != in.x))
    return {};
  return word;
}

#define IN_LANES(expression) inLanes([](const In &in) -> Word { return expression; })
#define IN_LANES_IF(condition, expression) IN_LANES((condition) ? Word(expression) : Word())

Function integerOperator(unsigned opcode) {
  switch (opcode) {
    // clang-format off
  case Instruction::Add: return wrapping(std::plus());
  case Instruction::Sub: return wrapping(std::minus());
  case Instruction::Mul: return wrapping(std::multiplies());
  case Instruction::And: return IN_LANES(in.x & in.y);
  case Instruction::Or: return IN_LANES(in.x | in.y);
  case Instruction::Xor: return IN_LANES(in.x ^ in.y);
  case Instruction::Shl: return IN_LANES(shiftLeft(in));
  case Instruction::LShr: return IN_LANES_IF(in.y < in.operation.width, in.x >> in.y);
  case Instruction::AShr: return IN_LANES_IF(in.y < in.operation.width, in.sx() >> in.y);
  case Instruction::UDiv: return IN_LANES_IF(in.y != 0, in.x / in.y);
  case Instruction::URem: return IN_LANES_IF(in.y != 0, in.x % in.y);
  case Instruction::SDiv: return IN_LANES_IF(in.sy() > 0, in.sx() / in.sy());
  case Instruction::SRem: return IN_LANES_IF(in.sy() > 0, in.sx() % in.sy());
  case Instruction::Trunc: case Instruction::ZExt: case Instruction::Freeze:
  case Instruction::PtrToInt: case Instruction::IntToPtr: return IN_LANES(in.x);
  case Instruction::SExt: return IN_LANES(in.sx());
  case Instruction::Select: return IN_LANES(in.x != 0 ? in.y : in.z);
  // clang-format on
  default:
    return nullptr;
  }
}

Function integerComparison(CmpInst::Predicate predicate) {
  switch (predicate) {
    // clang-format off
  case CmpInst::ICMP_EQ: return IN_LANES(in.x == in.y);
  case CmpInst::ICMP_NE: return IN_LANES(in.x != in.y);
  case CmpInst::ICMP_ULT: return IN_LANES(in.x < in.y);
  case CmpInst::ICMP_ULE: return IN_LANES(in.x <= in.y);
  case CmpInst::ICMP_UGT: return IN_LANES(in.x > in.y);
  case CmpInst::ICMP_UGE: return IN_LANES(in.x >= in.y);
  case CmpInst::ICMP_SLT: return IN_LANES(in.sx() < in.sy());
  case CmpInst::ICMP_SLE: return IN_LANES(in.sx() <= in.sy());
  case CmpInst::ICMP_SGT: return IN_LANES(in.sx() > in.sy());
  case CmpInst::ICMP_SGE: return IN_LANES(in.sx() >= in.sy());
  // clang-format on
  default:
    return nullptr;
  }
}

Function integerFunction(BuiltinId id) {
  switch (id) {
    // clang-format off
  case BuiltinId::SMin: return IN_LANES(std::min(in.sx(), in.sy()));
  case BuiltinId::SMax: return IN_LANES(std::max(in.sx(), in.sy()));
  case BuiltinId::UMin: return IN_LANES(std::min(in.x, in.y));
  case BuiltinId::UMax: return IN_LANES(std::max(in.x, in.y));
  case BuiltinId::SClamp: return IN_LANES_IF(in.sy() <= in.sz(), std::clamp(in.sx(), in.sy(), in.sz()));
  case BuiltinId::UClamp: return IN_LANES_IF(in.y <= in.z, std::clamp(in.x, in.y, in.z));
  case BuiltinId::Rotate: return IN_LANES_IF(in.y != 0 && in.y < in.operation.width, in.x << in.y | in.x >> (in.operation.width - in.y));
  // clang-format on
  default:
    return nullptr;
  }
}

/// The operations on `float` or on `double`.
template <typename Float> struct Floats {
  using Bits = std::conditional_t<sizeof(Float) == 4, uint32_t, uint64_t>;

  static Word wordOf(bool truth) { return truth; }
  static Word wordOf(Word word) { return word; }
  static Word wordOf(float value) { return std::isnan(value) ? Word() : bit_cast<uint32_t>(value); }
  static Word wordOf(double value) {
    return std::isnan(value) ? Word() : bit_cast<uint64_t>(value);
  }

  /// `Compute` takes the operation and `Count` floats, which are never NaN.
  template <unsigned Count, typename Compute> static Function of(Compute) {
    return inLanes([](const In &in) -> Word {
      const auto x = bit_cast<Float>(Bits(in.x));
      const auto y = Count > 1 ? bit_cast<Float>(Bits(in.y)) : x;
      const auto z = Count > 2 ? bit_cast<Float>(Bits(in.z)) : x;
      if (std::isnan(x) || std::isnan(y) || std::isnan(z))
        return {};
      const auto result = Compute()(in.operation, x, y, z);
      if constexpr (std::is_floating_point_v<decltype(result)>)
        if (in.operation.noInfinities && std::isinf(result))
          return {};
      if (in.operation.noInfinities && (std::isinf(x) || std::isinf(y)))
        return {};
      return wordOf(result);
    });
  }

  /// Gives up unless the value is well inside the range of the integer.
  static Word toInteger(const WordOperation &operation, Float x, bool isSigned) {
    const auto limit = Float(uint64_t(1) << (operation.resultWidth - 1));
    if (isSigned)
      return std::fabs(x) < limit ? Word(int64_t(x)) : Word();
    return x >= 0 && x < 2 * limit ? Word(uint64_t(x)) : Word();
  }

#define ON_FLOATS(count, expression)                                                               \
  of<count>([]([[maybe_unused]] const WordOperation &operation, Float x, [[maybe_unused]] Float y, \
               [[maybe_unused]] Float z) { return expression; })

  static Function comparison(CmpInst::Predicate predicate) {
    switch (FCmpInst::getOrderedPredicate(predicate)) {
      // clang-format off
    case CmpInst::FCMP_OEQ: return ON_FLOATS(2, x == y);
    case CmpInst::FCMP_ONE: return ON_FLOATS(2, x != y);
    case CmpInst::FCMP_OLT: return ON_FLOATS(2, x < y);
    case CmpInst::FCMP_OLE: return ON_FLOATS(2, x <= y);
    case CmpInst::FCMP_OGT: return ON_FLOATS(2, x > y);
    case CmpInst::FCMP_OGE: return ON_FLOATS(2, x >= y);
    // clang-format on
    default:
      return nullptr;
    }
  }

  static Function function(BuiltinId id) {
    switch (id) {
      // clang-format off
    case BuiltinId::Fma: case BuiltinId::Mad: return ON_FLOATS(3, std::fma(x, y, z));
    case BuiltinId::Sqrt: return ON_FLOATS(1, std::sqrt(x));
    case BuiltinId::Fabs: return ON_FLOATS(1, std::fabs(x));
    case BuiltinId::Floor: return ON_FLOATS(1, std::floor(x));
    // Of two zeros, the negative one is the smaller.
    case BuiltinId::Fmin: return ON_FLOATS(2, x < y || (x == y && std::signbit(x)) ? x : y);
    case BuiltinId::Fmax: return ON_FLOATS(2, x < y || (x == y && std::signbit(x)) ? y : x);
    // clang-format on
    default:
      return nullptr;
    }
  }

  static Function instruction(const Instruction &instruction) {
    const Type &result = *instruction.getType()->getScalarType();
    switch (instruction.getOpcode()) {
      // clang-format off
    case Instruction::FAdd: return ON_FLOATS(2, x + y);
    case Instruction::FSub: return ON_FLOATS(2, x - y);
    case Instruction::FMul: return ON_FLOATS(2, x * y);
    case Instruction::FDiv: return ON_FLOATS(2, x / y);
    case Instruction::FNeg: return ON_FLOATS(1, -x);
    case Instruction::FCmp: return comparison(cast<FCmpInst>(instruction).getPredicate());
    case Instruction::FPExt: return ON_FLOATS(1, double(x));
    case Instruction::FPTrunc: return result.isFloatTy() ? ON_FLOATS(1, float(x)) : nullptr;
    case Instruction::FPToSI: return ON_FLOATS(1, toInteger(operation, x, true));
    case Instruction::FPToUI: return ON_FLOATS(1, toInteger(operation, x, false));
    case Instruction::SIToFP: return IN_LANES(wordOf(Float(in.sx())));
    case Instruction::UIToFP: return IN_LANES(wordOf(Float(in.x)));
    // clang-format on
    default:
      return nullptr;
    }
  }
};

std::optional<BuiltinId> builtinCalledBy(const CallInst &call) {
  if (const Builtin *entry = builtinOf(call))
    return entry->id;
  if (const Intrinsic::ID id = call.getIntrinsicID())
    for (const Builtin &entry : builtinTable())
      if (entry.intrinsic == id && entry.isPure())
        return entry.id;
  return std::nullopt;
}

Function functionOf(const Instruction &instruction) {
  const Type &type =
      *(isa<SIToFPInst, UIToFPInst>(instruction) ? &instruction : instruction.getOperand(0))
           ->getType()
           ->getScalarType();
  if (const auto *call = dyn_cast<CallInst>(&instruction)) {
    const std::optional<BuiltinId> id = builtinCalledBy(*call);
    return !id                 ? nullptr
           : type.isFloatTy()  ? Floats<float>::function(*id)
           : type.isDoubleTy() ? Floats<double>::function(*id)
                               : integerFunction(*id);
  }
  if (const auto *comparison = dyn_cast<ICmpInst>(&instruction))
    return integerComparison(comparison->getPredicate());
  return type.isFloatTy()    ? Floats<float>::instruction(instruction)
         : type.isDoubleTy() ? Floats<double>::instruction(instruction)
                             : integerOperator(instruction.getOpcode());
}

} // namespace

WordOperation wordOperationOf(const Instruction &instruction) {
  if (instruction.getNumOperands() == 0 || !instruction.getType()->isSingleValueType())
    return {};
  WordOperation operation{nullptr, scalarWidth(*instruction.getOperand(0)->getType()),
                          scalarWidth(*instruction.getType())};
  if (operation.width > 64 || operation.resultWidth > 64)
    return {};
  if (isa<FPMathOperator>(instruction)) {
    operation.noInfinities = instruction.hasNoInfs();
  } else if (isa<BinaryOperator>(instruction) && isa<OverflowingBinaryOperator>(instruction)) {
    operation.noSignedWrap = instruction.hasNoSignedWrap();
    operation.noUnsignedWrap = instruction.hasNoUnsignedWrap();
  } else if (instruction.hasPoisonGeneratingFlags()) {
    return {};
  }
  operation.run = functionOf(instruction);
  return operation;
}

} // namespace lanewise::interp
