// The rules of `lanewise sanitize`. docs/sanitize.md has a section on each.
#pragma once

#include "check/Rule.h"

namespace lanewise::findings {

extern const check::Rule dataRace, sameValueRace, outOfBounds, useAfterFree, misalignedAccess,
    uninitializedRead, divergentBarrier, wrongMask, failedAssertion;

llvm::ArrayRef<const check::Rule *> sanitizerRules();

} // namespace lanewise::findings
