// The builtin table agrees with the grammars of SPIR-V's extended instruction sets.
#include "ir/Builtins.h"

#include <gtest/gtest.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/MemoryBuffer.h>

#include <map>
#include <set>

using namespace llvm;
using namespace lanewise;

namespace {

/// A row's second result goes through a pointer in OpenCL.std.
size_t operandCount(const Builtin &row, bool isOpenCL) {
  return row.operandLetters().size() + (isOpenCL && row.resultLetters().size() == 2);
}

void expectRowsFor(const char *grammar, ExtendedInstruction Builtin::*column, size_t count) {
  const auto file = MemoryBuffer::getFile(Twine(LANEWISE_SPIRV_GRAMMARS "/") + grammar);
  ASSERT_TRUE(file) << grammar;
  const json::Value root = cantFail(json::parse((*file)->getBuffer()));
  std::map<StringRef, const json::Object *> instructions;
  for (const json::Value &entry : *root.getAsObject()->getArray("instructions"))
    instructions[entry.getAsObject()->getString("opname").value_or("")] = entry.getAsObject();
  EXPECT_EQ(instructions.size(), count);

  std::set<StringRef> withRow;
  for (const Builtin &row : builtinTable())
    if (const ExtendedInstruction &instruction = row.*column) {
      SCOPED_TRACE(row.name.str());
      withRow.insert(instruction.name);
      const json::Object *entry = instructions[instruction.name];
      ASSERT_NE(entry, nullptr);
      EXPECT_EQ(entry->getInteger("opcode"), instruction.number);
      EXPECT_EQ(entry->getArray("operands")->size(), operandCount(row, column == &Builtin::opencl));
    }
  for (const auto &[name, entry] : instructions)
    EXPECT_TRUE(withRow.contains(name)) << name.str();
}

TEST(BuiltinTable, CoverOpenCLStd) {
  expectRowsFor("extinst.opencl.std.100.grammar.json", &Builtin::opencl, 162);
}

TEST(BuiltinTable, CoverGlslStd450) {
  expectRowsFor("extinst.glsl.std.450.grammar.json", &Builtin::glsl, 81);
}

TEST(BuiltinTable, AreSpeculatableUnlessTheyYieldPoison) {
  std::set<std::string> guarded;
  for (const Builtin &row : builtinTable()) {
    if (row.isPure()) {
      EXPECT_FALSE(row.touchesMemory) << row.name.str();
      EXPECT_EQ(row.speculatable, row.poison.empty()) << row.name.str();
    }
    if (row.glsl && !row.poison.empty() && !row.speculatable)
      guarded.insert(row.glsl.name.str());
  }
  const std::set<std::string> expected{"Pow",    "FClamp",     "UClamp",       "SClamp",
                                       "NClamp", "Ldexp",      "Frexp",        "FrexpStruct",
                                       "Atan2",  "SmoothStep", "MatrixInverse"};
  EXPECT_EQ(guarded, expected);
}

} // namespace
