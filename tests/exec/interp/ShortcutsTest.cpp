// The shortcuts give what running an instruction lane by lane does, down to poison and faults.
#include "exec/interp/TestKernel.h"
#include "random/Cases.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;
using namespace lanewise;
using namespace lanewise::test;

namespace {

std::vector<APInt> edgesOf(StringRef type) {
  std::vector<APInt> edges;
  if (unsigned width = 0; !type.drop_front().getAsInteger(10, width)) {
    for (const int64_t value : {0L, 1L, 3L, -1L, -7L, width - 1L, long(width), 0x7654321fedcba987L})
      edges.emplace_back(width, value, true, true);
    append_range(edges, std::array{APInt::getSignedMinValue(width), APInt::getSignedMaxValue(width),
                                   APInt::getOneBitSet(width, width / 2)});
    return edges;
  }
  const fltSemantics &format = type == "float" ? APFloat::IEEEsingle() : APFloat::IEEEdouble();
  for (const char *text : {"0", "-0", "0.1", "-0.7", "-1", "3", "128", "255.5", "0x1p31", "-0x1p63",
                           "0x1p64", "inf", "-inf", "nan"})
    edges.push_back(APFloat(format, text).bitcastToAPInt());
  for (const APFloat &value :
       {APFloat::getSmallest(format), APFloat::getLargest(format), APFloat::getSNaN(format, true)})
    edges.push_back(value.bitcastToAPInt());
  return edges;
}

/// `operation` makes a `result` from `%x`, `%y` and `%z` of `type`, which is also written `$`. Each
/// combination of edge values has a launch of one work-item, since a shortcut that gives up in one
/// lane does so for all.
void compare(StringRef type, const std::string &operation, StringRef result = "$") {
  const std::vector<APInt> edges = edgesOf(type);
  const unsigned operands =
      1 + StringRef(operation).contains("%y") + StringRef(operation).contains("%z");
  const unsigned width = edges.front().getBitWidth();
  std::string table, body;
  for (const APInt &edge : edges)
    table += formatv("{0}i{1} {2}", table.empty() ? "" : ", ", width, toString(edge, 10, true));
  uint64_t count = 1;
  for (const char name : StringRef("xyz").take_front(operands)) {
    body += formatv("%{0}.q = udiv i64 %wide, {1}\n %{0}.i = urem i64 %{0}.q, {2}\n"
                    "%{0}.p = getelementptr i{3}, ptr addrspace(2) @edges, i64 %{0}.i\n"
                    "%{0} = load $, ptr addrspace(2) %{0}.p\n",
                    name, count, edges.size(), width);
    count *= edges.size();
  }
  // The kernel stores the result's bits and then branches on them, which fails if they are poison.
  body += formatv("%r = {0}\n %v = alloca i64\n store i64 0, ptr %v\n store {1} %r, ptr %v\n"
                  "%bits = load i64, ptr %v\n",
                  operation, result);
  SMDiagnostic problem;
  LLVMContext context;
  const std::string text = formatv(
      "declare i32 @lw.rotate.i32(i32, i32)\n declare i32 @lw.s_clamp.i32(i32, i32, i32)\n"
      "declare i32 @lw.u_clamp.i32(i32, i32, i32)\n"
      "@edges = addrspace(2) constant [{0} x i{1}] [{2}]\n"
      "define spir_kernel void @k(ptr addrspace(1) %out, i64 %wide) {{\n{3}"
      "store i64 %bits, ptr addrspace(1) %out\n switch i64 %bits, label %end []\n end: ret void }",
      edges.size(), width, table, body);
  const auto module = parseAssemblyString(join(split(text, '$'), type), problem, context);
  ASSERT_TRUE(module) << problem.getMessage().str() << "\n" << operation;
  const auto load = [&](bool takesShortcuts) {
    return cantFail(interpret(*module->getFunction("k"), {.takesShortcuts = takesShortcuts}));
  };
  const std::unique_ptr<Executable> quick = load(true), slow = load(false);
  for (uint64_t index = 0; index < count; ++index) {
    const auto outcome = [&](Executable &executable) {
      uint64_t bits = 0;
      const auto argument = [](uint64_t &word) {
        return LaunchArgument{{reinterpret_cast<std::byte *>(&word), sizeof word}};
      };
      const std::string error =
          toString(executable.launch({}, {argument(bits), argument(index)}).takeError());
      return std::pair(bits, error);
    };
    ASSERT_EQ(outcome(*quick), outcome(*slow))
        << operation << " for " << type.str() << ", combination " << index;
  }
}

TEST(Shortcuts, AgreeOnIntegers) {
  for (const char *type : {"i1", "i8", "i13", "i32", "i64"}) {
    for (const std::string name : {"add", "sub", "mul", "shl"})
      for (const char *flags : {"", " nsw", " nuw"})
        compare(type, name + flags + " $ %x, %y");
    for (const std::string name : {"and", "or", "or disjoint", "xor", "lshr", "ashr", "ashr exact",
                                   "udiv", "sdiv", "urem", "srem"})
      compare(type, name + " $ %x, %y");
    for (const std::string name :
         {"eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge", "samesign ult"})
      compare(type, "icmp " + name + " $ %x, %y", "i1");
    for (const std::string name : {"smin", "smax", "umin", "umax"})
      compare(type, "call $ @llvm." + name + "($ %x, $ %y)");
    for (const std::string name : {"sitofp", "uitofp", "uitofp nneg"})
      for (const char *to : {"float", "double"})
        compare(type, name + " $ %x to " + to, to);
  }
  for (const std::string name : {"sext", "zext", "zext nneg"})
    compare("i13", name + " $ %x to i32", "i32");
  for (const std::string name : {"trunc", "trunc nsw", "trunc nuw"})
    compare("i64", name + " $ %x to i8", "i8");
  compare("i1", "select $ %x, $ %y, $ %z");
  compare("i8", "getelementptr {i8, [3 x i32]}, ptr null, $ %x, i32 1, $ %y", "ptr");
  compare("i32", "call $ @lw.rotate.i32($ %x, $ %y)");
  for (const std::string name : {"s_clamp", "u_clamp"})
    compare("i32", "call $ @lw." + name + ".i32($ %x, $ %y, $ %z)");
}

TEST(Shortcuts, AgreeOnFloats) {
  for (const char *type : {"float", "double"}) {
    for (const std::string flags : {"", " nnan", " ninf"}) {
      for (const char *name : {"fadd", "fsub", "fmul", "fdiv"})
        compare(type, name + flags + " $ %x, %y");
      for (const char *name : {"oeq", "one", "olt", "ole", "ogt", "oge", "ord", "ueq", "une", "ult",
                               "ule", "ugt", "uge", "uno"})
        compare(type, "fcmp" + flags + " " + name + " $ %x, %y", "i1");
    }
    compare(type, "fneg $ %x");
    for (const std::string name : {"sqrt", "fabs", "floor"})
      compare(type, "call $ @llvm." + name + "($ %x)");
    for (const std::string name : {"minnum", "maxnum"})
      compare(type, "call $ @llvm." + name + "($ %x, $ %y)");
    compare(type, "call $ @llvm.fmuladd($ %x, $ %y, $ %z)");
    for (const std::string name : {"fptosi", "fptoui"})
      for (const char *to : {"i1", "i8", "i32", "i64"})
        compare(type, name + " $ %x to " + to, to);
  }
  compare("float", "fpext $ %x to double", "double");
  compare("double", "fptrunc $ %x to float", "float");
}

TEST(Shortcuts, AVariableInRegistersBehavesLikeMemory) {
  const auto masked = [](const char *stored, const char *mask) {
    TestKernel kernel(formatv("%v = alloca i32\n {0}\n %x = load i32, ptr %v\n"
                              "%y = and i32 %x, {1}\n switch i32 %y, label %end []\n end: ret void",
                              stored, mask));
    return kernel.failure();
  };
  EXPECT_EQ(masked("store i32 1, ptr %v", "1"), "");
  EXPECT_NE(masked("", "1"), "");
  EXPECT_NE(masked("store i32 poison, ptr %v", "1"), "");
  // Poison would survive the mask, but undefined bits do not.
  EXPECT_EQ(masked("store i32 poison, ptr %v", "0"), "");
}

TEST(Shortcuts, AgreeOnRandomKernels) {
  forEachKernel(60, [](const Function &kernel, const Trial &trial) {
    Expected<Output> expected = interpretTrial(kernel, trial, {.takesShortcuts = false});
    if (!expected)
      return "invalid: " + toString(expected.takeError());
    return checkOutput(*expected, interpretTrial(kernel, trial, {}));
  });
}

} // namespace
