#include "target/cpu/LaunchTest.h"

#include "ir/Builtins.h"
#include "support/Limits.h"
#include "target/cpu/Footprints.h"
#include "transform/Passes.h"

#include <llvm/IR/Module.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

enum TestParameter : unsigned { Arguments, State, Begin, End };

/// All of its arithmetic is on i128, where nothing that a launch can give overflows.
class TestEmitter {
public:
  TestEmitter(Function &test, Function &kernel, const KernelTraits &traits)
      : test(test), kernel(kernel), traits(traits),
        builder(BasicBlock::Create(test.getContext(), "", &test)) {}

  Specialization run() {
    Specialization assumed{.localSize = std::nullopt, .smallIds = true};
    for (const unsigned axis : seq(3U)) {
      begin[axis] = number(0);
      end[axis] = field(offsetof(LaunchState, global), axis);
      require(builder.CreateICmpSLT(
          builder.CreateAdd(end[axis], field(offsetof(LaunchState, offset), axis)),
          number(smallIdLimit - limits::workGroupSize)));
    }
    assumed.clipped = !traits.guards.empty() && none_of(traits.guards, [](const Guard &guard) {
      return guard.predicate == CmpInst::ICMP_NE;
    });
    if (assumed.clipped)
      for_each(traits.guards, [&](const Guard &guard) { clipTo(guard); });
    if (const auto footprints =
            emitFootprints(builder, kernel, [&](const Value &value) { return leaf(value); })) {
      requireApart(*footprints);
      assumed.distinct = ~ParameterSet();
      assumed.smallBuffers = true;
    }
    for (const unsigned axis : seq(3U))
      for (const auto &[parameter, value] :
           {std::pair(Begin, begin[axis]), std::pair(End, end[axis])})
        builder.CreateStore(
            builder.CreateTrunc(value, builder.getInt64Ty()),
            builder.CreateConstGEP1_64(builder.getInt64Ty(), test.getArg(parameter), axis));
    builder.CreateRet(builder.CreateZExt(passes, builder.getInt32Ty()));
    return assumed;
  }

private:
  Value *number(int64_t value) { return ConstantInt::getSigned(builder.getInt128Ty(), value); }
  Value *extend(Value *value, bool isSigned) {
    return builder.CreateIntCast(value, builder.getInt128Ty(), isSigned);
  }
  void require(Value *condition) { passes = builder.CreateAnd(condition, passes); }

  Value *field(size_t offset, unsigned axis) {
    Value *address = builder.CreatePtrAdd(test.getArg(State),
                                          builder.getInt64(offset + axis * sizeof(uint64_t)));
    return extend(builder.CreateLoad(builder.getInt64Ty(), address), false);
  }

  Value *slot(uint64_t parameter) {
    return builder.CreateLoad(
        builder.getPtrTy(),
        builder.CreateConstGEP1_64(builder.getPtrTy(), test.getArg(Arguments), parameter));
  }

  Value *integerArgument(uint64_t parameter) {
    return builder.CreateAlignedLoad(kernel.getArg(parameter)->getType(), slot(parameter),
                                     Align(1));
  }

  /// For the launch's first work-item.
  Value *query(BuiltinId id, unsigned axis) {
    switch (id) {
    case BuiltinId::GlobalId:
    case BuiltinId::GlobalOffset:
      return field(offsetof(LaunchState, offset), axis);
    case BuiltinId::GlobalSize:
      return field(offsetof(LaunchState, global), axis);
    case BuiltinId::LocalSize:
      return field(offsetof(LaunchState, local), axis);
    case BuiltinId::NumGroups:
      return field(offsetof(LaunchState, groups), axis);
    default:
      return number(0);
    }
  }

  Value *formula(FormulaIndex index) {
    const FormulaNode &node = traits.formulas[index];
    Type *type = builder.getIntNTy(node.bits);
    if (node.kind == FormulaNode::Constant)
      return ConstantInt::get(type, node.number);
    if (node.kind == FormulaNode::Parameter)
      return integerArgument(node.number);
    if (node.kind == FormulaNode::Query)
      return builder.CreateTrunc(query(BuiltinId(node.code), node.number), type);
    Value *left = formula(node.left);
    return Instruction::isCast(node.code)
               ? builder.CreateCast(Instruction::CastOps(node.code), left, type)
               : builder.CreateBinOp(Instruction::BinaryOps(node.code), left, formula(node.right));
  }

  /// A launch in which the guard's index wraps fails the test.
  void clipTo(const Guard &guard) {
    const bool isSigned = !CmpInst::isUnsigned(guard.predicate);
    const unsigned bits = traits.formulas[guard.index].bits, axis = guard.dimension;
    Value *first = extend(formula(guard.index), isSigned);
    require(
        builder.CreateICmpSLE(builder.CreateAdd(first, field(offsetof(LaunchState, global), axis)),
                              builder.getInt(APInt::getOneBitSet(128, bits - isSigned))));
    Value *equal = builder.CreateSub(extend(formula(guard.bound), isSigned), first);
    Value *after = builder.CreateAdd(equal, number(1));
    const auto within = [&](Value *id) {
      return builder.CreateBinaryIntrinsic(
          Intrinsic::smin, end[axis],
          builder.CreateBinaryIntrinsic(Intrinsic::smax, begin[axis], id));
    };
    const CmpInst::Predicate predicate = guard.predicate;
    if (!ICmpInst::isGT(predicate) && !ICmpInst::isGE(predicate))
      end[axis] = within(ICmpInst::isLT(predicate) ? equal : after);
    if (!ICmpInst::isLT(predicate) && !ICmpInst::isLE(predicate))
      begin[axis] = within(ICmpInst::isGT(predicate) ? after : equal);
  }

  std::optional<Interval> leaf(const Value &value) {
    if (const auto *parameter = dyn_cast<Argument>(&value)) {
      Value *given = extend(integerArgument(parameter->getArgNo()), true);
      return Interval{given, given};
    }
    const std::optional<unsigned> axis = dimensionOf(value);
    if (!axis)
      return std::nullopt;
    const BuiltinId id = builtinOf(value)->id;
    Value *first = query(id, *axis);
    const auto below = [&](Value *count) {
      return builder.CreateSub(builder.CreateAdd(first, count), number(1));
    };
    if (id == BuiltinId::GlobalId)
      return Interval{builder.CreateAdd(first, begin[*axis]), below(end[*axis])};
    if (id == BuiltinId::LocalId || id == BuiltinId::GroupId)
      return Interval{
          first, below(query(id == BuiltinId::LocalId ? BuiltinId::LocalSize : BuiltinId::NumGroups,
                             *axis))};
    return Interval{first, first};
  }

  void requireApart(const Footprints &footprints) {
    require(footprints.hold);
    SmallVector<std::pair<bool, Interval>> earlier;
    for (const auto &[parameter, bytes] : footprints.bytes) {
      require(builder.CreateICmpSGT(bytes.low, number(-int64_t(smallBufferBytes / 2))));
      require(builder.CreateICmpSLT(bytes.high, number(smallBufferBytes / 2)));
      Value *buffer = builder.CreatePtrToInt(slot(parameter), builder.getInt128Ty());
      const Interval own{builder.CreateAdd(buffer, bytes.low),
                         builder.CreateAdd(buffer, bytes.high)};
      const bool isWritten = (parameterBit(parameter) & ~traits.written) == 0;
      for (const auto &[otherIsWritten, other] : earlier)
        if (isWritten || otherIsWritten)
          require(builder.CreateOr(builder.CreateICmpSLT(own.high, other.low),
                                   builder.CreateICmpSLT(other.high, own.low)));
      earlier.emplace_back(isWritten, own);
    }
  }

  Function &test;
  Function &kernel;
  const KernelTraits &traits;
  IRBuilder<> builder;
  Value *passes = builder.getTrue();
  std::array<Value *, 3> begin{}, end{};
};

} // namespace

Specialization emitLaunchTest(Module &module, const Twine &name, Function &kernel,
                              const KernelTraits &traits) {
  IRBuilder<> builder(module.getContext());
  Type *pointer = builder.getPtrTy();
  Function *test = Function::Create(
      FunctionType::get(builder.getInt32Ty(), {pointer, pointer, pointer, pointer}, false),
      GlobalValue::ExternalLinkage, name, module);
  test->setDoesNotThrow();
  Specialization assumed = TestEmitter(*test, kernel, traits).run();
  cantFail(runPasses(*test, "early-cse,instcombine<no-verify-fixpoint>,adce"));
  return assumed;
}

} // namespace lanewise::cpu
