// The rules of `lanewise sanitize`. docs/sanitize.md has a section on each.
#pragma once

#include "check/Rule.h"

namespace lanewise::findings {

/// The sanitizer shares its other rules with `check`.
extern const check::Rule sameValueRace, useAfterFree, misalignedAccess, uninitializedRead,
    failedAssertion;

llvm::ArrayRef<const check::Rule *> sanitizerRules();

} // namespace lanewise::findings
