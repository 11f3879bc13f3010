// Source names for what debug information does not name.
//
// A program that was built without `-g` has only line tables, but clang still names each alloca
// after its variable, and each GEP after its field. It adds a number to a name that is taken, so
// `%x1` may be `x1` or a second `x`. The word in the source at the place of a load settles that.
#pragma once

#include "source-model/Sources.h"

namespace lanewise::source_model {

/// Records the name of each private variable that is read, and of each field from which a pointer
/// is loaded. The records are metadata, so they survive inlining, which must come after this.
void recoverNames(llvm::Module &module, Sources &sources);

/// Returns what `recoverNames` recorded for an alloca or a load, if anything.
llvm::StringRef recoveredNameOf(const llvm::Value &value);

/// `variableNameOf` (ir/Symbols.h), as printable text.
std::string sourceNameOf(llvm::StringRef symbol);

} // namespace lanewise::source_model
