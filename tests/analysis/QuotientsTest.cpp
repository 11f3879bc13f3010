// Random loops and quotients of ids and sizes, in which the interpreter tests every claim.
#include "ir/Builtins.h"
#include "random/Cases.h"
#include "random/RandomValues.h"

#include <gtest/gtest.h>
#include <llvm/TargetParser/Triple.h>

using namespace llvm;
using namespace lanewise;
using namespace lanewise::test;

namespace {

/// Writes a nest of loops whose counters start at ids, and compares and divides those counters. The
/// steps and the bounds are mostly multiples of one unit, so many results are uniform or nearly so.
class CounterKernel {
public:
  /// If `isUsual`, no value overflows as long as the arguments are small.
  CounterKernel(Random &random, Module &module, const Size3 &local, bool isUsual)
      : random(random), local(local), isUsual(isUsual), builder(module.getContext()) {
    Type *word = builder.getInt32Ty(), *buffer = builder.getPtrTy(GlobalSpace);
    kernel = Function::Create(
        FunctionType::get(builder.getVoidTy(), {buffer, buffer, buffer, word, word}, false),
        GlobalValue::ExternalLinkage, "k", module);
    kernel->setCallingConv(CallingConv::SPIR_KERNEL);
    builder.SetInsertPoint(newBlock());
    calm = {kernel->getArg(3), kernel->getArg(4), query(BuiltinId::GroupId, 0)};
    addLoop(place(), 2);
    builder.CreateRetVoid();
  }

  Function *kernel = nullptr;
  std::vector<Value *> results;

private:
  using enum Instruction::BinaryOps;

  BasicBlock *newBlock() { return BasicBlock::Create(builder.getContext(), "", kernel); }
  Value *number(int64_t value) { return builder.getInt32(uint32_t(value)); }

  Value *query(BuiltinId id, unsigned axis) {
    return builder.CreateTrunc(createBuiltinCall(builder, id, number(axis)), builder.getInt32Ty());
  }

  Value *apply(Instruction::BinaryOps opcode, Value *a, Value *b) {
    if (random.percent(8)) {
      const bool isSigned = isUsual || random.percent(50);
      a = builder.CreateIntCast(a, builder.getInt64Ty(), isSigned);
      b = builder.CreateIntCast(b, builder.getInt64Ty(), isSigned);
      return builder.CreateTrunc(builder.CreateBinOp(opcode, a, b), builder.getInt32Ty());
    }
    auto *result = cast<Instruction>(builder.CreateBinOp(opcode, a, b));
    result->setHasNoSignedWrap(random.percent(isUsual ? 30 : 70));
    result->setHasNoUnsignedWrap(!isUsual && random.percent(40));
    return result;
  }

  Value *unit() {
    switch (random.percent(85) ? unitKind : random.below(5)) {
    case 0:
      return number(local[0]);
    case 1:
      return number(PowerOf2Ceil(local[0]));
    case 2:
      return apply(Mul, query(BuiltinId::LocalSize, 0), query(BuiltinId::LocalSize, 1));
    default:
      return query(random.percent(80) ? BuiltinId::LocalSize : BuiltinId::GlobalSize, 0);
    }
  }

  Value *multiple() {
    switch (random.below(12)) {
    case 0:
      return random.pick(calm);
    case 1:
      return builder.CreateAnd(random.pick(calm), -PowerOf2Ceil(local[0]));
    case 2:
      return apply(Shl, unit(), number(random.below(3)));
    case 3:
      return apply(Mul, unit(), builder.CreateAnd(query(BuiltinId::LocalId, random.below(2)), 1));
    case 4:
    case 5:
    case 6:
      return unit();
    default:
      return apply(Mul, random.pick(calm), unit());
    }
  }

  Value *place() {
    Value *id = query(random.percent(80) ? BuiltinId::LocalId : BuiltinId::GlobalId,
                      random.percent(10) ? 1 : 0);
    if (random.percent(unitKind == 2 ? 60 : 10))
      id = apply(Add, apply(Mul, query(BuiltinId::LocalId, 1), query(BuiltinId::LocalSize, 0)), id);
    return random.percent(10) ? apply(Mul, id, number(2)) : id;
  }

  /// With `mayFall`, the result can be negative.
  Value *shifted(Value *value, bool mayFall) {
    const auto sign = [&] { return mayFall && random.percent(30) ? Sub : Add; };
    if (random.percent(40))
      value = apply(sign(), value, multiple());
    if (random.percent(15))
      value = apply(sign(), value, number(random.between(1, 2)));
    return mayFall && random.percent(10) ? apply(Sub, apply(Sub, multiple(), number(1)), value)
                                         : value;
  }

  Value *observed(Value *counter) {
    const bool isSigned = random.percent(50), mayFall = isSigned || !isUsual;
    Value *value = shifted(counter, mayFall);
    const unsigned log = Log2_64_Ceil(local[0]) + random.below(3) / 2;
    switch (random.below(8)) {
    case 0:
      return builder.CreateBinOp(isSigned ? SDiv : UDiv, value, unit());
    case 1:
      return builder.CreateBinOp(isSigned ? AShr : LShr, value, number(log));
    case 2:
      return builder.CreateAnd(value, -(uint64_t(1) << log));
    case 3:
      return builder.CreateSub(value, builder.CreateBinOp(isSigned ? SRem : URem, value, unit()));
    case 4:
      return builder.CreateSub(value, place());
    default:
      const unsigned first = isSigned ? CmpInst::ICMP_SGT : CmpInst::ICMP_UGT;
      return builder.CreateICmp(random.percent(15) ? CmpInst::ICMP_EQ
                                                   : CmpInst::Predicate(first + random.below(4)),
                                value, shifted(random.percent(30) ? place() : multiple(), mayFall));
    }
  }

  void observe(Value *counter) {
    for (unsigned left = 3; left > 0; --left)
      results.push_back(observed(counter));
  }

  /// The loop ends by a count of its own, since a branch on poison would be undefined.
  void addLoop(Value *start, unsigned depth) {
    start = shifted(start, !isUsual);
    BasicBlock *before = builder.GetInsertBlock(), *header = newBlock();
    builder.CreateBr(header);
    builder.SetInsertPoint(header);
    PHINode *counter = builder.CreatePHI(builder.getInt32Ty(), 2);
    PHINode *round = builder.CreatePHI(builder.getInt32Ty(), 2);
    counter->addIncoming(start, before);
    round->addIncoming(number(0), before);
    calm.push_back(round);
    observe(counter);
    if (depth > 1 && random.percent(30))
      addLoop(random.percent(50) ? counter : place(), depth - 1);
    Value *next = apply(!isUsual && random.percent(20) ? Sub : Add, counter, multiple());
    Value *nextRound = builder.CreateAdd(round, number(1));
    if (random.percent(30)) {
      counter->addIncoming(random.percent(80) ? next : counter, builder.GetInsertBlock());
      round->addIncoming(nextRound, builder.GetInsertBlock());
      BasicBlock *rest = newBlock();
      builder.CreateCondBr(
          builder.CreateICmpEQ(round, random.percent(50)
                                          ? number(1)
                                          : builder.CreateAnd(query(BuiltinId::LocalId, 0), 1)),
          header, rest);
      builder.SetInsertPoint(rest);
    }
    counter->addIncoming(next, builder.GetInsertBlock());
    round->addIncoming(nextRound, builder.GetInsertBlock());
    Value *limit = random.percent(70)
                       ? number(3)
                       : builder.CreateAnd(query(BuiltinId::LocalId, random.below(2)), 3);
    BasicBlock *after = newBlock();
    builder.CreateCondBr(builder.CreateICmpULT(round, limit), header, after);
    builder.SetInsertPoint(after);
    observe(random.percent(50) ? counter : next);
  }

  Random &random;
  const Size3 local;
  const bool isUsual;
  const unsigned unitKind = random.below(5);
  Builder builder;
  std::vector<Value *> calm;
};

struct Tally {
  unsigned results = 0, uniformInGroup = 0;
};

std::string checkSeed(uint64_t seed, bool isUsual, Tally &tally) {
  Random random(seed);
  Trial trial = randomTrial(random);
  const Size3 local = *trial.range.local;
  if (isUsual) {
    trial.b = random.below(40);
    for (auto [offset, size] : zip(trial.range.offset, local))
      offset = offset % 5 * size;
  } else if (random.percent(50)) {
    // Sums then overflow in some work-items of a group, and not in others.
    trial.b = (uint64_t(1) << random.between(31, 32)) / random.pick<uint64_t>({1, local[0]}) -
              random.below(4);
  }
  LLVMContext context;
  Module module("counters", context);
  module.setTargetTriple(Triple("spir64-unknown-unknown"));
  module.setDataLayout(module.getTargetTriple().computeDataLayout());
  const CounterKernel written(random, module, local, isUsual);

  InterpreterOptions interpreter;
  interpreter.subgroupSize = random.pick({2, 4, 8, 16, 32});
  UniformityOptions options;
  options.assumesUsualLaunch = options.assumesNoRaces = isUsual;
  if (random.percent(60))
    options.localSize = local;
  if (random.percent(50))
    options.subgroupSize = interpreter.subgroupSize;
  const Uniformity verdicts(*written.kernel, options);
  tally.results += written.results.size();
  tally.uniformInGroup += count_if(written.results, [&](const Value *result) {
    return verdicts.shapeOf(*result).scope >= Scope::WorkGroup;
  });
  std::string failure = checkClaims(*written.kernel, trial, options, interpreter);
  if (!failure.empty())
    raw_string_ostream(failure) << "\n" << trial.describe() << "\n" << *written.kernel;
  return failure;
}

TEST(Quotients, HoldInAnyLaunch) {
  Tally tally;
  forEachSeed(2000, [&](uint64_t seed) { return checkSeed(seed, false, tally); });
  EXPECT_GT(tally.uniformInGroup, tally.results / 20);
}

TEST(Quotients, HoldInUsualLaunches) {
  Tally tally;
  forEachSeed(2000, [&](uint64_t seed) { return checkSeed(seed, true, tally); });
  EXPECT_GT(tally.uniformInGroup, tally.results / 5);
}

} // namespace
