#include "findings/Rules.h"

using namespace llvm;

namespace lanewise::findings {

using enum check::RuleLevel;

const check::Rule sameValueRace{"same-value-race", Off,
                                "Two work-items write the same value, in no order"},
    useAfterFree{"use-after-free", Error, "Memory is used after it was freed"},
    misalignedAccess{"misaligned-access", Error, "An address is not aligned for its type"},
    uninitializedRead{"uninitialized-read", Error, "A value that was never set has an effect"},
    failedAssertion{"failed-assertion", Error, "An assertion fails, or the kernel traps"};

ArrayRef<const check::Rule *> sanitizerRules() {
  static constexpr std::array rules{
      &check::ruleDataRace, &sameValueRace,     &check::ruleOutOfBounds,      &useAfterFree,
      &misalignedAccess,    &uninitializedRead, &check::ruleDivergentBarrier, &check::ruleWrongMask,
      &failedAssertion};
  return rules;
}

} // namespace lanewise::findings
