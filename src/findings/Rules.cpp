#include "findings/Rules.h"

using namespace llvm;

namespace lanewise::findings {

using enum check::RuleLevel;

const check::Rule dataRace{"data-race", Error,
                           "Two work-items access a byte, one writes, and nothing orders them"},
    sameValueRace{"same-value-race", Off, "Two work-items write the same value, in no order"},
    outOfBounds{"out-of-bounds", Error, "An access leaves the object that its pointer is for"},
    useAfterFree{"use-after-free", Error, "Memory is used after it was freed"},
    misalignedAccess{"misaligned-access", Error, "An address is not aligned for its type"},
    uninitializedRead{"uninitialized-read", Error, "A value that was never set has an effect"},
    divergentBarrier{"divergent-barrier", Error,
                     "A barrier is not reached by the whole work-group"},
    wrongMask{"wrong-mask", Error, "A warp operation's mask does not match its threads"},
    failedAssertion{"failed-assertion", Error, "An assertion fails, or the kernel traps"};

ArrayRef<const check::Rule *> sanitizerRules() {
  static constexpr std::array rules{&dataRace,         &sameValueRace,    &outOfBounds,
                                    &useAfterFree,     &misalignedAccess, &uninitializedRead,
                                    &divergentBarrier, &wrongMask,        &failedAssertion};
  return rules;
}

} // namespace lanewise::findings
