// An access leaves an array whose size the source states, under an index that no argument affects.
#include "check/Witnesses.h"
#include "witness/Objects.h"

#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise::check {
namespace {

void search(RuleContext &context) {
  for (const auto &[overrun, outcome, isCertain] : context.search().overruns()) {
    const witness::Location &location = overrun->location;
    Violation violation{
        &ruleOutOfBounds, overrun->access.instruction,
        formatv("{0} {1} {2} out of bounds: {3} at offset {4} of {5}",
                nameOf(overrun->access.item, overrun->origins & witness::FromGroupId, context),
                overrun->access.writes ? "writes" : "reads", nameOf(location, context),
                counted(overrun->bytes, "byte"), location.offset,
                counted(overrun->objectBytes, "byte")),
        // An unsigned index of 32 bits wraps around below zero.
        !isUInt<31>(location.offset) ? "keep the index from going below zero"
        : isa<Argument>(location.object) && witness::spaceOf(*location.object) == LocalSpace
            ? "bound the index, or give the launch more shared memory, which is counted in bytes"
            : "bound the index, or make the array larger"};
    violation.witness = outcome;
    violation.isCertain = isCertain;
    context.violations.push_back(std::move(violation));
  }
}

} // namespace

const Rule ruleOutOfBounds{"out-of-bounds", RuleLevel::Error,
                           "An access leaves the object that its pointer is for", nullptr, search};

} // namespace lanewise::check
