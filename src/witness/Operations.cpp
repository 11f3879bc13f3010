#include "witness/Operations.h"

#include "ir/Builtins.h"

#include <cmath>

using namespace llvm;

namespace lanewise::witness {
namespace {

using Word = uint64_t;

/// Applies one operation to each lane, or just once if its operands are uniform.
struct Evaluation {
  const Node &node;
  /// The width of the first operand.
  unsigned from;
  Register &result;
  const Register &a, &b, &c;
  ArrayRef<Lane> lanes;
  unsigned count;

  void apply(auto compute) const {
    if (a.isUniform() && b.isUniform() && c.isUniform()) {
      result.setAll(compute(Lane(0)));
      return;
    }
    Word *values = result.spread(count);
    for (const Lane lane : lanes)
      values[lane] = compute(lane);
  }
  void integer(auto compute) const {
    apply([&, mask = maskTrailingOnes<Word>(node.bits)](Lane lane) {
      return Word(compute(a[lane], b[lane])) & mask;
    });
  }
  void withSign(auto compute) const {
    integer([&](Word x, Word y) { return compute(SignExtend64(x, from), SignExtend64(y, from)); });
  }
  Word rounded(double value) const {
    return bit_cast<Word>(node.bits == 32 ? double(float(value)) : value);
  }
  void real(auto compute) const {
    apply([&](Lane lane) {
      return rounded(compute(bit_cast<double>(a[lane]), bit_cast<double>(b[lane])));
    });
  }
  void compareIntegers() const {
    const auto predicate = CmpInst::Predicate(node.immediate);
    const Word flip = ICmpInst::isSigned(predicate) ? Word(1) << (from - 1) : 0;
    const auto holds = [&](Word x, Word y) {
      return ICmpInst::compare(APInt(2, x), APInt(2, y), predicate);
    };
    integer([flip, less = holds(0, 1), equal = holds(0, 0), greater = holds(1, 0)](Word x, Word y) {
      return x == y ? equal : (x ^ flip) < (y ^ flip) ? less : greater;
    });
  }
  void run() const;
};

void Evaluation::run() const {
  const unsigned bits = node.bits;
  switch (node.op) {
  case Op::Add:
    return integer(std::plus());
  case Op::Sub:
    return integer(std::minus());
  case Op::Mul:
    return integer(std::multiplies());
  case Op::UDiv:
    return integer([](Word x, Word y) { return y == 0 ? 0 : x / y; });
  case Op::URem:
    return integer([](Word x, Word y) { return y == 0 ? 0 : x % y; });
  case Op::SDiv:
    return withSign([](int64_t x, int64_t y) { return y == 0 ? 0 : y == -1 ? -Word(x) : x / y; });
  case Op::SRem:
    return withSign([](int64_t x, int64_t y) { return y == 0 || y == -1 ? 0 : x % y; });
  case Op::Shl:
    return integer([=](Word x, Word y) { return y < bits ? x << y : 0; });
  case Op::LShr:
    return integer([=](Word x, Word y) { return y < bits ? x >> y : 0; });
  case Op::AShr:
    return withSign([=](int64_t x, Word y) { return y < bits ? x >> y : 0; });
  case Op::And:
    return integer(std::bit_and());
  case Op::Or:
    return integer(std::bit_or());
  case Op::Xor:
    return integer(std::bit_xor());
  case Op::UMin:
    return integer(std::ranges::min);
  case Op::UMax:
    return integer(std::ranges::max);
  case Op::SMin:
    return withSign([](int64_t x, int64_t y) { return std::min(x, y); });
  case Op::SMax:
    return withSign([](int64_t x, int64_t y) { return std::max(x, y); });
  case Op::UMulHi:
    return integer([=](Word x, Word y) { return __uint128_t(x) * y >> bits; });
  case Op::Abs:
    return withSign([](int64_t x, int64_t) { return x < 0 ? -Word(x) : x; });
  case Op::Clz:
    return integer([=](Word x, Word) { return bits - bit_width(x); });
  case Op::Ctz:
    return integer([=](Word x, Word) { return std::min<unsigned>(bits, countr_zero(x)); });
  case Op::Popcount:
    return integer([](Word x, Word) { return popcount(x); });
  case Op::Resize:
    return integer([](Word x, Word) { return x; });
  case Op::SExt:
    return withSign([](int64_t x, int64_t) { return x; });
  case Op::Select:
    return apply([&](Lane lane) { return a[lane] != 0 ? b[lane] : c[lane]; });
  case Op::ICmp:
    return compareIntegers();
  case Op::FCmp:
    return integer([&](Word x, Word y) {
      return FCmpInst::compare(APFloat(bit_cast<double>(x)), APFloat(bit_cast<double>(y)),
                               CmpInst::Predicate(node.immediate));
    });
  case Op::FAdd:
    return real(std::plus());
  case Op::FSub:
    return real(std::minus());
  case Op::FMul:
    return real(std::multiplies());
  case Op::FDiv:
    return real(std::divides());
  case Op::Floor:
    return real([](double x, double) { return std::floor(x); });
  case Op::Ceil:
    return real([](double x, double) { return std::ceil(x); });
  case Op::Sqrt:
    return real([](double x, double) { return std::sqrt(x); });
  case Op::FResize:
    return real([](double x, double) { return x; });
  case Op::SToFloat:
    return apply([&](Lane lane) { return rounded(double(SignExtend64(a[lane], from))); });
  case Op::UToFloat:
    return apply([&](Lane lane) { return rounded(double(a[lane])); });
  case Op::ToInteger:
    return integer([](Word x, Word) {
      return std::abs(bit_cast<double>(x)) < 0x1p63 ? int64_t(bit_cast<double>(x)) : 0;
    });
  default:
    llvm_unreachable("the other nodes are not pure");
  }
}

SmallVector<Op, 2> operationsOfIntrinsic(Intrinsic::ID intrinsic) {
  static const SmallDenseMap<Intrinsic::ID, SmallVector<Op, 2>> table{
      {Intrinsic::umin, {Op::UMin}},   {Intrinsic::umax, {Op::UMax}},
      {Intrinsic::smin, {Op::SMin}},   {Intrinsic::smax, {Op::SMax}},
      {Intrinsic::abs, {Op::Abs}},     {Intrinsic::ctlz, {Op::Clz}},
      {Intrinsic::cttz, {Op::Ctz}},    {Intrinsic::ctpop, {Op::Popcount}},
      {Intrinsic::floor, {Op::Floor}}, {Intrinsic::ceil, {Op::Ceil}},
      {Intrinsic::sqrt, {Op::Sqrt}},   {Intrinsic::fmuladd, {Op::FMul, Op::FAdd}}};
  return table.lookup(intrinsic);
}

} // namespace

std::optional<uint64_t> numberOf(const Value &value) {
  if (const auto *integer = dyn_cast<ConstantInt>(&value))
    return integer->getLimitedValue();
  if (value.getType()->isFloatTy() || value.getType()->isDoubleTy())
    if (const auto *real = dyn_cast<ConstantFP>(&value))
      return bit_cast<Word>(real->getValue().convertToDouble());
  return isa<ConstantPointerNull>(value) ? std::optional(0) : std::nullopt;
}

Op operationOf(unsigned opcode) {
  using I = Instruction;
  static const SmallDenseMap<unsigned, Op> table{
      {I::Add, Op::Add},         {I::Sub, Op::Sub},          {I::Mul, Op::Mul},
      {I::UDiv, Op::UDiv},       {I::SDiv, Op::SDiv},        {I::URem, Op::URem},
      {I::SRem, Op::SRem},       {I::Shl, Op::Shl},          {I::LShr, Op::LShr},
      {I::AShr, Op::AShr},       {I::And, Op::And},          {I::Or, Op::Or},
      {I::Xor, Op::Xor},         {I::Trunc, Op::Resize},     {I::ZExt, Op::Resize},
      {I::PtrToInt, Op::Resize}, {I::SExt, Op::SExt},        {I::Select, Op::Select},
      {I::ICmp, Op::ICmp},       {I::FCmp, Op::FCmp},        {I::FAdd, Op::FAdd},
      {I::FSub, Op::FSub},       {I::FMul, Op::FMul},        {I::FDiv, Op::FDiv},
      {I::FPExt, Op::FResize},   {I::FPTrunc, Op::FResize},  {I::SIToFP, Op::SToFloat},
      {I::UIToFP, Op::UToFloat}, {I::FPToSI, Op::ToInteger}, {I::FPToUI, Op::ToInteger}};
  return table.lookup(opcode);
}

SmallVector<Op, 2> operationsOf(const CallInst &call) {
  using enum BuiltinId;
  static const std::map<BuiltinId, SmallVector<Op, 2>> table{{UMin, {Op::UMin}},
                                                             {UMax, {Op::UMax}},
                                                             {SMin, {Op::SMin}},
                                                             {SMax, {Op::SMax}},
                                                             {UClamp, {Op::UMax, Op::UMin}},
                                                             {SClamp, {Op::SMax, Op::SMin}},
                                                             {SAbs, {Op::Abs}},
                                                             {UMulHi, {Op::UMulHi}},
                                                             {UMul24, {Op::Mul}},
                                                             {SMul24, {Op::Mul}},
                                                             {UMad24, {Op::Mul, Op::Add}},
                                                             {SMad24, {Op::Mul, Op::Add}},
                                                             {Clz, {Op::Clz}},
                                                             {Ctz, {Op::Ctz}}};
  const Builtin *builtin = builtinOf(call);
  if (const auto found = builtin ? table.find(builtin->id) : table.end(); found != table.end())
    return found->second;
  return operationsOfIntrinsic(builtin ? builtin->intrinsic : call.getIntrinsicID());
}

bool isUnary(Op op) {
  return is_contained({Op::Abs, Op::Clz, Op::Ctz, Op::Popcount, Op::Floor, Op::Ceil, Op::Sqrt}, op);
}

void evaluate(NodeId node, ArrayRef<Node> nodes, MutableArrayRef<Register> registers,
              ArrayRef<Lane> lanes, unsigned count) {
  const ArrayRef<NodeId> operands = nodes[node].operands;
  const auto operand = [&](size_t number) -> const Register & {
    return registers[operands[std::min(number, operands.size() - 1)]];
  };
  Evaluation{nodes[node],     nodes[operands.front()].bits,
             registers[node], operand(0),
             operand(1),      operand(2),
             lanes,           count}
      .run();
}

} // namespace lanewise::witness
