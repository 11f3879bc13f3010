// Two work-items access one byte, one of them writes, and no barrier lies between the accesses.
#include "check/BarrierPlace.h"
#include "check/Witnesses.h"
#include "ir/Hlsl.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise::check {
namespace {

using witness::Race;

StringRef verbOf(const witness::Access &access) {
  return isa<AtomicRMWInst>(access.instruction) ? "atomically updates"
         : access.writes                        ? "writes"
                                                : "reads";
}

/// The statement that orders the two accesses.
StringRef barrierFor(const Race &race, bool isForWarp, const RuleContext &context) {
  const bool isLocal = race.location.object->getType()->getPointerAddressSpace() == LocalSpace;
  if (isCudaKernel(context.function))
    return isForWarp ? "__syncwarp()" : "__syncthreads()";
  if (context.stage == Stage::Kernel)
    return isLocal ? "barrier(CLK_LOCAL_MEM_FENCE)" : "barrier(CLK_GLOBAL_MEM_FENCE)";
  if (context.function.hasMetadata(hlslMetadata))
    return isLocal ? "GroupMemoryBarrierWithGroupSync()" : "AllMemoryBarrierWithGroupSync()";
  return isLocal ? "barrier()" : "memoryBarrierBuffer(); barrier()";
}

void advise(Violation &violation, const Race &race, RuleContext &context) {
  if (race.reach == Race::Launch) {
    violation.hint = formatv("no barrier orders different {0}s: use an atomic, or two launches",
                             context.groupWord);
    return;
  }
  if (race.first.writes && race.second.writes && race.path.size() == 1) {
    violation.hint = formatv("give each {0} its own element, or use an atomic", context.itemWord);
    return;
  }
  // The whole block may not be there, where one warp goes on alone.
  const bool mayBeForWarp = race.reach == Race::Subgroup && isCudaKernel(context.function);
  std::optional<BarrierPlace> place =
      placeForBarrier(race, mayBeForWarp ? Scope::Subgroup : Scope::WorkGroup, context);
  const StringRef barrier = barrierFor(race, mayBeForWarp, context);
  if (!place) {
    violation.hint =
        formatv("do all the {0} first, then {1} with the whole {2}, and then the {3}",
                race.first.writes ? "writes" : "reads", barrier,
                mayBeForWarp ? "warp" : context.groupWord, race.second.writes ? "writes" : "reads");
    return;
  }
  violation.hint = formatv("put {0} before line {1}", barrier, place->line.line);
  if (place->line.file != context.lineOf(*race.second.instruction).file)
    violation.hint += " of " + context.sources.files[place->line.file].path;
  violation.root = place->line;
  if (place->isStatement)
    violation.insertion = barrier.str() + ";";
}

void report(const witness::Witness<Race> &witness, RuleContext &context) {
  const Race &race = *witness.bug;
  const bool isAcrossGroups = race.reach == Race::Launch;
  const std::string other = nameOf(race.first.item, isAcrossGroups, context);
  Violation violation{&ruleDataRace, race.second.instruction,
                      formatv("{0} {1} {2}, which {3} {4} in no certain order",
                              nameOf(race.second.item, isAcrossGroups, context),
                              verbOf(race.second), nameOf(race.location, context), other,
                              verbOf(race.first))};
  violation.partner = {race.first.instruction,
                       formatv("{0} {1} it here", other, verbOf(race.first))};
  violation.witness = witness.outcome;
  violation.isCertain = witness.isCertain;
  advise(violation, race, context);
  context.violations.push_back(std::move(violation));
}

void search(RuleContext &context) {
  for (const witness::Witness<Race> &witness : context.search().races())
    report(witness, context);
}

} // namespace

const Rule ruleDataRace{"data-race", RuleLevel::Error,
                        "Two work-items access a byte, one writes, and nothing orders them",
                        nullptr, search};

} // namespace lanewise::check
