// What lowerMathForSpirv leaves is what its header promises, and still means the same.
#include "library/SpirvMath.h"

#include "interp/Interpreter.h"
#include "ir/OperandRules.h"
#include "library/Accuracy.h"

#include <gtest/gtest.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Verifier.h>

using namespace llvm;
using namespace lanewise;
using namespace lanewise::test;

namespace {

std::string textOf(const Module &module) {
  std::string text;
  raw_string_ostream(text) << module;
  return text;
}

bool mayRemain(const CallInst &call, InstructionSet set) {
  const auto *intrinsic = dyn_cast<IntrinsicInst>(&call);
  const Builtin *row = builtinOf(call);
  if (!intrinsic && (!row || !row->isPure()))
    return row || !call.getCalledFunction()->isDeclaration();
  const Type &type = *call.getArgOperand(0)->getType();
  const bool fits = set == InstructionSet::OpenCL || componentCount(type) <= 4;
  if (row)
    return fits && instructionOf(*row, set) && checkBuiltinCall(call, *row).empty();
  return intrinsic->isAssumeLikeIntrinsic() ||
         (set == InstructionSet::Glsl && fits && type.isIntOrIntVectorTy(32) &&
          is_contained({Intrinsic::ctpop, Intrinsic::bitreverse}, call.getIntrinsicID()));
}

bool usesDoubles(const Module &module) { return StringRef(textOf(module)).contains("double"); }

Error lowerAndCheck(Module &module, InstructionSet set) {
  if (Error error = lowerMathForSpirv(module, set))
    return error;
  EXPECT_FALSE(verifyModule(module, &errs()));
  for (const Function &function : module)
    for (const Instruction &instruction : instructions(function)) {
      EXPECT_NE(instruction.getOpcode(), Instruction::FRem);
      if (const auto *call = dyn_cast<CallInst>(&instruction))
        EXPECT_TRUE(mayRemain(*call, set)) << call->getCalledFunction()->getName().str();
    }
  const std::string once = textOf(module);
  if (Error error = lowerMathForSpirv(module, set))
    return error;
  EXPECT_EQ(textOf(module), once);
  return Error::success();
}

void expectAccurate(const Operation &operation, InstructionSet set) {
  SCOPED_TRACE(operation.name());
  const Loader load = [&](Function &kernel) -> Expected<std::unique_ptr<Executable>> {
    const bool hadDoubles = usesDoubles(*kernel.getParent());
    if (Error error = lowerAndCheck(*kernel.getParent(), set))
      return error;
    EXPECT_TRUE(set == InstructionSet::OpenCL || hadDoubles || !usesDoubles(*kernel.getParent()));
    return interpret(kernel, {});
  };
  Sampling sampling{.count = 128, .allPairs = false};
  // A Vulkan device may flush them, so its library need not be right for them.
  if (set == InstructionSet::Glsl && operation.bits == 32)
    sampling.admits = [](const APFloat &value) { return !value.isDenormal(); };
  Expected<Accuracy> accuracy = measureAccuracy(operation, load, sampling);
  ASSERT_TRUE(bool(accuracy)) << toString(accuracy.takeError());
  EXPECT_GT(accuracy->samples, 10U);
  EXPECT_LE(accuracy->ulp, ulpLimit(operation)) << accuracy->worst;
}

using SpirvMath = testing::TestWithParam<std::tuple<InstructionSet, unsigned>>;

TEST_P(SpirvMath, KeepsTheMeaningOfScalars) {
  const auto [set, bits] = GetParam();
  for (const Operation &operation : operationsOfWidth(bits))
    expectAccurate(operation, set);
}

INSTANTIATE_TEST_SUITE_P(Each, SpirvMath,
                         testing::Combine(testing::Values(InstructionSet::OpenCL,
                                                          InstructionSet::Glsl),
                                          testing::Values(8, 16, 32, 64)),
                         [](const auto &info) {
                           const bool isGlsl = std::get<0>(info.param) == InstructionSet::Glsl;
                           return (isGlsl ? "Glsl" : "OpenCL") +
                                  std::to_string(std::get<1>(info.param));
                         });

} // namespace
