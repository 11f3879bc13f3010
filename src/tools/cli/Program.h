// Runs the user's program, with our own standard streams and environment.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

namespace lanewise {

/// Gives its exit status, or 128 plus the signal that ended it. A signal that would end us
/// meanwhile goes to the program instead, so a report follows even for one that hangs.
llvm::Expected<int> runProgram(llvm::ArrayRef<std::string> command);

} // namespace lanewise
