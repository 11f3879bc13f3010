// Prints an engine's verdicts as LLVM's `print<uniformity>` does, so that its tests can read them.
#include "analysis/Engine.h"

#include <llvm/IR/CycleInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ModuleSlotTracker.h>

using namespace llvm;

namespace lanewise::uniformity {

void Engine::print(raw_ostream &out) {
  out << "UniformityInfo for function '" << function.getName() << "':\n";
  const auto diverges = [&](const Value &value) { return !shapeOf(value).isUniform(); };
  if (none_of(function.args(), diverges) && none_of(instructions(function), diverges)) {
    out << "ALL VALUES UNIFORM\n";
    return;
  }

  ModuleSlotTracker names(function.getParent());
  names.incorporateFunction(function);
  const auto printLine = [&](StringRef prefix, const Value &value) {
    value.print(out << prefix, names);
    out << '\n';
  };
  if (any_of(function.args(), diverges))
    out << "DIVERGENT ARGUMENTS:\n";
  for (const Argument &argument : make_filter_range(function.args(), diverges))
    printLine("  DIVERGENT: ", argument);

  // The headers are the same, and LLVM's tests spell out its order of the other blocks.
  CycleInfo theirs;
  theirs.compute(const_cast<Function &>(function));
  const auto describe = [&](CycleId cycle) {
    return theirs.print(theirs.getCycle(graph.cycles[cycle].header));
  };
  const auto printCycles = [&](StringRef title, function_ref<bool(CycleId)> isListed) {
    for (const CycleId cycle : reverse(seq<CycleId>(1, graph.cycles.size())))
      if (isListed(cycle))
        out << std::exchange(title, "") << "  " << describe(cycle) << '\n';
  };
  printCycles("CYCLES ASSUMED DIVERGENT:\n", [&](CycleId cycle) {
    return control.stepOf(cycle).scope == Scope::None &&
           control.stepOf(graph.cycles[cycle].parent).scope != Scope::None;
  });
  printCycles("CYCLES WITH DIVERGENT EXIT:\n",
              [&](CycleId cycle) { return control.hasDivergentExit(cycle); });

  StringRef title = "\nTEMPORAL DIVERGENCE LIST:\n";
  for (const Instruction &value : instructions(function))
    for (const Use &use : value.uses()) {
      if (diverges(value) || placeOf(use).node == none || shapeAt(use).isUniform())
        continue;
      const ItemId item = itemOfValue.at(&value);
      const Crossing crossing =
          cross(refine ? facts[item].home : levelOf(item), items[item].node, placeOf(use));
      out << std::exchange(title, "");
      printLine("Value         :", value);
      printLine("Used by       :", *use.getUser());
      out << "Outside cycle :" << describe(crossing.cycle) << "\n\n";
    }

  for (const BasicBlock &block : function) {
    out << "\nBLOCK ";
    if (block.hasName())
      out << block.getName();
    else
      out << names.getLocalSlot(&block);
    out << "\nDEFINITIONS\n";
    for (const Instruction &instruction : block) {
      if (instruction.isTerminator())
        out << "TERMINATORS\n";
      printLine(diverges(instruction) ? "  DIVERGENT: " : "             ", instruction);
    }
    out << "END BLOCK\n";
  }
}

} // namespace lanewise::uniformity
