// PTX addresses local memory with 32-bit numbers. In kernel IR such a number is the low half of the
// generic address. It is made whole again by adding its signed distance from one particular
// variable to that variable's address. So in a module that has this variable, all of a work-group's
// local memory must lie within 2 GiB.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace lanewise {

constexpr llvm::StringLiteral sharedOriginName = "shared.origin";

} // namespace lanewise
