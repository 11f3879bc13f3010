#include "instrument/Counting.h"

#include "instrument/Origins.h"
#include "instrument/SimpleAccesses.h"
#include "ir/Builtins.h"
#include "ir/KernelIR.h"
#include "ir/Traps.h"

#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace lanewise {
namespace {

uint32_t addCountingSite(ProbeWriter &probes, probe::Site site, const Instruction &about,
                         uint32_t counters) {
  site.first = probes.result.plan.counters;
  probes.result.plan.counters += counters;
  return probes.addSite(site, about);
}

/// A value that is the same in two lanes just if they go on to the same block.
Value *choiceOf(IRBuilderBase &builder, Instruction &terminator) {
  if (terminator.getNumSuccessors() < 2 || all_equal(successors(&terminator)))
    return builder.getFalse();
  auto *choice = dyn_cast<SwitchInst>(&terminator);
  if (!choice)
    return terminator.getOperand(0);
  const auto numberOf = [&](const BasicBlock *block) {
    return builder.getInt32(std::distance(succ_begin(choice), find(successors(choice), block)));
  };
  Value *number = builder.getInt32(0);
  for (const auto &option : choice->cases())
    number =
        builder.CreateSelect(builder.CreateICmpEQ(choice->getCondition(), option.getCaseValue()),
                             numberOf(option.getCaseSuccessor()), number);
  return number;
}

Value *spaceOf(IRBuilderBase &builder, Value &address, ArrayRef<Value *> roots) {
  const auto spaceOfType = [](const Value *pointer) {
    return pointer->getType()->getPointerAddressSpace();
  };
  if (!roots.empty() && all_equal(map_range(roots, spaceOfType)) &&
      spaceOfType(roots.front()) != GenericSpace)
    return builder.getInt32(spaceOfType(roots.front()));
  if (spaceOfType(&address) != GenericSpace)
    return builder.getInt32(spaceOfType(&address));
  return createBuiltinCall(builder, BuiltinId::SpaceOf, &address);
}

} // namespace

void tallyBlocks(ProbeWriter &probes, Function &function) {
  for (BasicBlock &block : function) {
    SmallVector<const DILocation *, 2> lines;
    for (const Instruction &instruction : block)
      if (const DILocation *at = instruction.getDebugLoc();
          at && at->getLine() != 0 && none_of(lines, [&](const DILocation *known) {
            return known->getLine() == at->getLine() && known->getFile() == at->getFile();
          }))
        lines.push_back(at);
    if (lines.empty())
      continue;
    Instruction &terminator = *block.getTerminator();
    const uint32_t site =
        addCountingSite(probes, {probe::Kind::Tally}, terminator, probe::tallyCounters);
    probes.result.sites[site].lines = std::move(lines);
    probes.result.sites[site].isBranch = terminator.getNumSuccessors() > 1;
    IRBuilder<> builder(terminator.getNumSuccessors() > 1 ? &terminator
                                                          : &*block.getFirstNonPHIOrDbgOrAlloca());
    createBuiltinCall(builder, BuiltinId::Tally,
                      {probes.channel(), builder.getInt32(probes.result.plan.sites[site].first),
                       choiceOf(builder, terminator)})
        ->addFnAttr(Attribute::NoMerge);
  }
}

void countTransfers(ProbeWriter &probes) {
  for (Instruction &access : instructions(*probes.result.kernel)) {
    Value *address = accessedAddress(access);
    if (!address)
      continue;
    const SmallVector<Value *, 2> roots = rootsOf(*address);
    if (all_of(roots, [](const Value *root) { return isPrivateVariable(*root); }))
      continue;
    const uint32_t site = addCountingSite(
        probes,
        {.kind = probe::Kind::Transfer,
         .bytes = uint8_t(access.getDataLayout().getTypeStoreSize(accessedType(access))),
         .reads = !isa<StoreInst>(access),
         .writes = !isa<LoadInst>(access)},
        access, probe::countedSpaces * probe::transferCounters);
    if (roots.size() == 1 && isVariable(*roots.front()))
      probes.result.sites[site].variable = probes.numberOf(*roots.front());
    IRBuilder<> builder(&access);
    probes.emit(
        builder, site, builder.getTrue(),
        {spaceOf(builder, *address, roots), builder.CreatePtrToInt(address, builder.getInt64Ty())});
  }
}

} // namespace lanewise
