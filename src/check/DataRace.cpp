// Two work-items access one byte, one of them writes, and no barrier lies between the accesses.
#include "analysis/WarpMasks.h"
#include "check/BarrierPlace.h"
#include "check/Witnesses.h"
#include "ir/Hlsl.h"
#include "witness/Objects.h"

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

/// Whether `__syncwarp()` is enough to order the two accesses.
bool isWithinWarp(const Race &race, const RuleContext &context) {
  return race.reach == Race::Subgroup && isCudaKernel(context.function);
}

/// The statement that orders the two accesses.
StringRef barrierFor(const Race &race, bool isForWarp, const RuleContext &context) {
  const bool isLocal = witness::spaceOf(*race.location.object) == LocalSpace;
  if (isCudaKernel(context.function))
    return isForWarp ? "__syncwarp()" : "__syncthreads()";
  if (context.stage == Stage::Kernel)
    return isLocal ? "barrier(CLK_LOCAL_MEM_FENCE)" : "barrier(CLK_GLOBAL_MEM_FENCE)";
  if (context.function.hasMetadata(hlslMetadata))
    return isLocal ? "GroupMemoryBarrierWithGroupSync()" : "AllMemoryBarrierWithGroupSync()";
  return isLocal ? "barrier()" : "memoryBarrierBuffer(); barrier()";
}

/// Whether two work-items run one store, or one statement such as `*total += x`, on one element.
bool isUpdateOfOneElement(const Race &race) {
  const Instruction *first = race.first.instruction, *second = race.second.instruction;
  const Value *one = getLoadStorePointerOperand(first), *other = getLoadStorePointerOperand(second);
  return (race.path.size() == 1 || race.reach == Race::Launch) &&
         (first == second ||
          (one && other && first->getParent() == second->getParent() && computeSame(*one, *other)));
}

class Reporter {
public:
  explicit Reporter(RuleContext &context) : context(context), races(context.search().races()) {}

  void reportAll() {
    for (const witness::Witness<Race> &witness : races) {
      const Race &race = *witness.bug;
      const bool isAcrossGroups = race.reach == Race::Launch;
      const std::string other = nameOf(race.first.item, isAcrossGroups, context);
      Violation violation{&ruleDataRace, race.second.instruction,
                          formatv("{0} {1} {2}, which {3} {4} in no certain order",
                                  nameOf(race.second.item, isAcrossGroups, context),
                                  verbOf(race.second), nameOf(race.location, context), other,
                                  verbOf(race.first))};
      violation.related.emplace_back(race.first.instruction,
                                     formatv("{0} {1} it here", other, verbOf(race.first)));
      if (race.condition)
        violation.related.emplace_back(
            race.condition,
            formatv("the data must take the {0} past this branch", context.groupWord));
      violation.witness = witness.outcome;
      violation.isCertain = witness.isCertain;
      advise(violation, race);
      context.violations.push_back(std::move(violation));
    }
  }

private:
  /// A barrier for the warp is advised if no race between warps is on the same array or would end
  /// at the same place, or if the whole block is not there. Races that one barrier would end get
  /// the same place.
  std::optional<BarrierPlace> placeFor(const Race &race) {
    for (const BarrierPlace &place : places)
      if (place.separates(race))
        return place;
    std::optional<BarrierPlace> place = placeForBarrier(race, Scope::WorkGroup, context);
    const auto needsWholeBlock = [&](const witness::Witness<Race> &other) {
      return other.bug->reach == Race::WorkGroup &&
             (other.bug->location.object == race.location.object || place->separates(*other.bug));
    };
    if (isWithinWarp(race, context) && !(place && any_of(races, needsWholeBlock)))
      place = placeForBarrier(race, Scope::Subgroup, context);
    if (place)
      places.push_back(*place);
    return place;
  }

  void advise(Violation &violation, const Race &race) {
    if (isUpdateOfOneElement(race)) {
      violation.hint = formatv("use an atomic, or give each {0} its own element", context.itemWord);
    } else if (race.isAlsoAcrossGroups) {
      violation.hint =
          formatv("no barrier orders different {0}s: write to another buffer, or use two launches",
                  context.groupWord);
    } else if (const std::optional<BarrierPlace> place = placeFor(race)) {
      const StringRef barrier = barrierFor(race, place->scope == Scope::Subgroup, context);
      violation.hint = formatv("put {0} before line {1}", barrier, place->line.line);
      if (place->line.file != context.lineOf(*race.second.instruction).file)
        violation.hint += " of " + context.sources.files[place->line.file].path;
      if (!place->isStatement)
        violation.hint += ", and add braces if its loop or branch has none";
      violation.root = place->line;
      violation.insertion = place->isStatement ? barrier.str() + ";" : "";
    } else {
      const bool isForWarp = isWithinWarp(race, context);
      violation.hint = formatv(
          "let the whole {0} run {1} between the {2} on line {3} and the {4} on line {5}; it must "
          "not be under a divergent branch or after an early return",
          isForWarp ? "warp" : context.groupWord, barrierFor(race, isForWarp, context),
          race.first.writes ? "write" : "read", context.lineOf(*race.first.instruction).line,
          race.second.writes ? "write" : "read", context.lineOf(*race.second.instruction).line);
    }
  }

  RuleContext &context;
  const std::vector<witness::Witness<Race>> races;
  std::vector<BarrierPlace> places;
};

void search(RuleContext &context) { Reporter(context).reportAll(); }

} // namespace

const Rule ruleDataRace{"data-race", RuleLevel::Error,
                        "Two work-items access a byte, one writes, and nothing orders them",
                        nullptr, search};

} // namespace lanewise::check
