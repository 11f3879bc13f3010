#include "findings/Describe.h"

#include "abi/Variables.h"
#include "check/Finding.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;
using namespace lanewise::monitor;
using lanewise::check::counted;

namespace lanewise::findings {
namespace {

class Describer {
public:
  Describer(const Record &record, const InstrumentedKernel &kernel)
      : record(record), kernel(kernel), isCuda(kernel.plan.isCuda), who(nameOf(record.item)) {}

  Description run() const {
    switch (record.violation) {
    case Violation::DataRace:
    case Violation::SameValueRace:
      return race();
    case Violation::OutOfBounds:
      return overrun();
    case Violation::WildAccess:
      return here(
          check::ruleOutOfBounds,
          formatv("{0} {1} {2} at {3:x}{4}, {5}", who, verbOf(record.site), bytes(), record.address,
                  name().empty() ? "" : " through '" + name() + "'",
                  record.address < nullPage ? "by a null pointer" : "which is in no allocation"),
          "check the pointer that the host passes, and whether its allocation succeeded");
    case Violation::WriteToConstant:
      return here(check::ruleOutOfBounds,
                  who + " writes " + element() + ", which is constant memory",
                  "keep what a kernel writes in global memory");
    case Violation::Misaligned:
      return here(misalignedAccess,
                  formatv("{0} {1} {2} at offset {3} of {4}, which is no multiple of {5}", who,
                          verbOf(record.site), bytes(), record.offset, object(),
                          unsigned(kernel.plan.sites[record.site].alignment)),
                  "access it through a type with less alignment, or pad what comes before it");
    case Violation::UseAfterFree:
      return here(useAfterFree,
                  who + " " + verbOf(record.site) + " " + element() + " after it was freed",
                  "free the memory after its last use");
    case Violation::BadFree:
      return here(useAfterFree,
                  who + " frees an address that malloc did not give, or frees it twice",
                  "free each result of malloc once");
    case Violation::UnsetUse:
      return unsetUse();
    case Violation::SkippedBarrier:
    case Violation::OtherBarrier:
      return barrier();
    case Violation::CallerNotInMask:
      return here(check::ruleWrongMask,
                  formatv("{0} is lane {1}, which its own mask {2:x8} does not name", who,
                          record.lane, record.mask),
                  "name every calling lane in the mask, or keep the others from making the call");
    case Violation::AbsentFromCall:
      return {&check::ruleWrongMask,
              {placeOf(record.site), who + " has a mask that names " + nameOf(record.other) +
                                         ", which does not make this call"},
              Remark{placeOf(record.otherSite), "that thread waits here instead"},
              "name only the lanes that make this call"};
    case Violation::Deadlock:
      return deadlock();
    case Violation::Trap:
      return trap();
    case Violation::Crash:
      return {&check::ruleOutOfBounds,
              {nullptr, formatv("the kernel faults at the address {0:x}", record.address)},
              std::nullopt,
              "look at its accesses to the host's own memory, whose bounds are not known"};
    case Violation::TooLong:
      return {nullptr,
              {nullptr, "a launch has too many work-items and barriers to be checked for races"}};
    case Violation::Endless:
      return {nullptr,
              {nullptr, "a launch was ended, since a work-group made millions of accesses that "
                        "could not be carried out"}};
    }
    llvm_unreachable("every violation has a case");
  }

private:
  static constexpr uint64_t nullPage = 4096;

  const DILocation *placeOf(uint32_t site) const { return kernel.sites[site].location; }

  Description here(const check::Rule &rule, std::string text, std::string hint) const {
    return {&rule, {placeOf(record.site), std::move(text)}, std::nullopt, std::move(hint)};
  }

  std::string nameOf(const WorkItem &item) const {
    const auto list = [](ArrayRef<uint64_t> id) { return make_range(id.begin(), id.end()); };
    if (isCuda)
      return formatv("thread [{0:$[,]}] of block [{1:$[,]}]", list(item.local), list(item.group));
    return formatv(record.dimensions == 1 ? "work-item {0:$[,]}" : "work-item ({0:$[,]})",
                   list(ArrayRef(item.global).take_front(record.dimensions)));
  }

  std::string verbOf(uint32_t number) const {
    const probe::Site &site = kernel.plan.sites[number];
    return std::string(site.isAtomic && site.reads && site.writes ? "atomically " : "") +
           (!site.writes ? "reads"
            : site.reads ? "updates"
                         : "writes");
  }

  std::string bytes() const { return counted(kernel.plan.sites[record.site].bytes, "byte"); }
  std::string name() const {
    return record.variable == none ? "" : kernel.variables[record.variable].name;
  }

  std::string object() const {
    if (!name().empty())
      return "'" + name() + "'";
    if (StringRef(record.origin).starts_with("'"))
      return record.origin;
    return !record.origin.empty()       ? "the memory from " + record.origin
           : record.space == LocalSpace ? "a variable in local memory"
                                        : "a variable";
  }

  /// `'tile[3][1]'`, or `byte 12 of the memory from cudaMalloc`.
  std::string element() const {
    if (name().empty())
      return formatv("byte {0} of {1}", record.offset, object());
    return "'" +
           elementOf(name(), kernel.variables[record.variable].strides,
                     record.offset - record.pointerOffset) +
           "'";
  }

  Description overrun() const {
    const int64_t end = record.offset + kernel.plan.sites[record.site].bytes;
    return here(
        check::ruleOutOfBounds,
        formatv("{0} {1} {2} out of bounds: {3} at offset {4} of {5}", who, verbOf(record.site),
                element(), bytes(), record.offset, counted(record.objectBytes, "byte")),
        record.offset < 0
            ? "keep the index from going below zero"
            : formatv("bound the index, or make the memory at least {0}", counted(end, "byte"))
                  .str());
  }

  std::string whatWouldOrder() const {
    const probe::Site &own = kernel.plan.sites[record.site],
                      &other = kernel.plan.sites[record.otherSite];
    if (own.isAtomic && other.isAtomic)
      return "give both atomics the scope of the device";
    if (record.item.group != record.other.group)
      return formatv(
          "no barrier orders different {0}: use atomics for both accesses, a release and "
          "an acquire of the device's scope between them, or two launches",
          isCuda ? "blocks" : "work-groups");
    if (record.crossesBarrier)
      return formatv("the barrier between them does not order {0} memory; that takes {1}",
                     record.space == LocalSpace ? "local" : "global",
                     record.space == LocalSpace
                         ? "CLK_LOCAL_MEM_FENCE"
                         : "CLK_GLOBAL_MEM_FENCE or, in GLSL, memoryBarrierBuffer() before it");
    if (record.site == record.otherSite && own.writes)
      return formatv("give each {0} its own element, or use an atomic",
                     isCuda ? "thread" : "work-item");
    if (!isCuda)
      return "put a barrier between the two accesses";
    return record.item.subgroup == record.other.subgroup
               ? "put __syncthreads() between the two accesses or, if only threads of one warp "
                 "share the element, __syncwarp()"
               : "put __syncthreads() between the two accesses";
  }

  Description race() const {
    const bool isSame = record.violation == Violation::SameValueRace;
    const std::string other = nameOf(record.other);
    return {isSame ? &sameValueRace : &check::ruleDataRace,
            {placeOf(record.site),
             formatv("{0} {1} {2}, which {3} {4} in no certain order", who, verbOf(record.site),
                     element(), other, isSame ? "gives the same value" : verbOf(record.otherSite))},
            Remark{placeOf(record.otherSite), other + " " + verbOf(record.otherSite) + " it here"},
            whatWouldOrder(),
            /*isAboutPair=*/true};
  }

  Description unsetUse() const {
    const ArrayRef<UnsetSource> sources = kernel.sites[record.site].unsetSources;
    const probe::Kind kind = kernel.plan.sites[record.site].kind;
    const std::string use = kind == probe::Kind::UnsetBranch    ? "branches on"
                            : kind == probe::Kind::UnsetAddress ? "makes an address from"
                                                                : "stores to global memory";
    // The latest read may have been of another value.
    const bool isFromRead =
        record.otherSite != none &&
        (record.otherSite == record.site ||
         any_of(sources, [&](const auto &source) { return source.site == record.otherSite; }));
    if (isFromRead && kernel.plan.sites[record.otherSite].kind == probe::Kind::WarpOperation)
      return {&check::ruleWrongMask,
              {placeOf(record.otherSite),
               formatv("{0} takes a value from lane {1}, which {2}", who, record.lane,
                       (record.mask >> record.lane & 1) != 0
                           ? "does not make this call"
                           : formatv("the mask {0:x8} does not name", record.mask).str())},
              Remark{placeOf(record.site), "it " + use + " that value here"},
              "let the source lane take part, or do not use the result"};
    Description result = here(uninitializedRead, who + " " + use + " a value that was never set",
                              "give it a value first");
    result.isAboutObject = isFromRead;
    if (isFromRead && record.otherSite == record.site) {
      result.main.text =
          who + " " + verbOf(record.site) + " " + element() + ", which was never set";
    } else if (isFromRead) {
      result.main.text = who + " " + use + " a value from " + element() + ", which was never set";
      result.other = {placeOf(record.otherSite), "it is read here"};
    } else {
      std::set<std::string> names;
      for (const UnsetSource &source : sources)
        if (!source.variable.empty())
          names.insert("'" + source.variable + "'");
      if (!names.empty())
        result.main.text =
            who + " " + use + " a value from " + join(names, " or ") + ", which was never set";
      else if (!sources.empty() && sources.front().site)
        result.other = {placeOf(*sources.front().site), "it may come from here"};
    }
    return result;
  }

  Description barrier() const {
    const std::string other = nameOf(record.other);
    Description result =
        here(check::ruleDivergentBarrier, who + " reaches this barrier without " + other,
             formatv("move the barrier to where the whole {0} reaches it",
                     isCuda ? "block" : "work-group"));
    if (record.otherSite != none)
      result.other = {placeOf(record.otherSite),
                      other + (record.violation == Violation::OtherBarrier ? " waits here instead"
                                                                           : " goes on to here")};
    return result;
  }

  Description deadlock() const {
    if (kernel.plan.sites[record.site].kind != probe::Kind::WarpOperation)
      return here(check::ruleDivergentBarrier, who + " waits here for threads that never come",
                  "let every thread that the barrier counts reach it");
    return here(
        check::ruleWrongMask,
        formatv("{0} waits here for lanes of the mask {1:x8} that never come", who, record.mask),
        "name only the lanes that make this call");
  }

  Description trap() const {
    const std::string &condition = kernel.sites[record.site].assertion;
    return here(failedAssertion,
                who + (condition.empty() ? " traps" : " fails the assertion '" + condition + "'"),
                "the launch ends here, so what follows was not checked");
  }

  const Record &record;
  const InstrumentedKernel &kernel;
  const bool isCuda;
  const std::string who;
};

} // namespace

Description describe(const Record &record, const InstrumentedKernel &kernel) {
  return Describer(record, kernel).run();
}

} // namespace lanewise::findings
