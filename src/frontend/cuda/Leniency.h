// What NVIDIA's compiler accepts, with a warning at most, and clang by default does not.
#pragma once

#include <llvm/ADT/ArrayRef.h>

namespace lanewise {

/// Clang's flags for the cases that have one. The others need no call.
llvm::ArrayRef<const char *> lenientFlags();

} // namespace lanewise
