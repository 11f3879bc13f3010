#include "compiler/Compiler.h"
#include "ir/Builtins.h"
#include "ir/Specialization.h"

#include <gmock/gmock.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;
using testing::ElementsAre;

namespace lanewise {
namespace {

constexpr StringLiteral shader = R"(#version 450
layout(local_size_x_id = 0, local_size_y = 2) in;
layout(constant_id = 0) const uint GROUP = 32;
layout(constant_id = 1) const uint WIDTH = 8;
layout(binding = 0) buffer Data { uint values[]; };
shared uint tile[WIDTH / 4], fixedTile[4];
void main() {
  uint own[GROUP];
  own[values[0]] = WIDTH / 4;
  tile[0] = fixedTile[0] = own[values[1]] + GROUP;
})";

SourceModule load(std::vector<std::string> flags) {
  DiagnosticList warnings;
  return cantFail(
      Compiler(warnings).load({"a.comp", std::nullopt, std::move(flags), shader}, Form::AsGiven));
}

std::vector<std::string> variablesOfOpenLength(Module &module) {
  std::vector<std::string> names;
  for (const GlobalVariable &global : module.globals())
    if (global.hasMetadata(openLengthMetadata))
      names.push_back(global.getName().str());
  for (const Instruction &each : instructions(*module.getFunction("main")))
    if (each.hasMetadata(openLengthMetadata))
      names.push_back(each.getName().str());
  return names;
}

TEST(Specializations, OpenOnesKeepTheirDefaults) {
  const SourceModule program = load({});
  const Function &kernel = *program.module->getFunction("main");
  EXPECT_FALSE(requiredLocalSize(kernel));
  EXPECT_THAT(integersOf(kernel.getMetadata(defaultLocalSizeMetadata)), ElementsAre(32, 2, 1));
  EXPECT_THAT(variablesOfOpenLength(*program.module), ElementsAre("tile", "own"));
  // GROUP is the local size, and WIDTH / 4 is computed from WIDTH, so only that is an input.
  std::vector<uint32_t> defaults;
  for (const Instruction &each : instructions(kernel))
    if (isBuiltinCall(each, BuiltinId::DrawInput))
      append_range(
          defaults,
          integersOf(cast<GlobalVariable>(each.getOperand(0))->getMetadata(defaultValueMetadata)));
  EXPECT_THAT(defaults, ElementsAre(8));
}

TEST(Specializations, GivenOnesAreKnown) {
  const SourceModule program = load({"-spec=GROUP=16", "-spec=1=12"});
  EXPECT_EQ(requiredLocalSize(*program.module->getFunction("main")), (Size3{16, 2, 1}));
  EXPECT_THAT(variablesOfOpenLength(*program.module), ElementsAre());
  EXPECT_EQ(program.module->getNamedGlobal("tile")->getValueType()->getArrayNumElements(), 12U);
}

} // namespace
} // namespace lanewise
