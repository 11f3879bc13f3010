// In an `asm` statement with operands, NVIDIA's compiler takes a register with a single percent
// sign, as in "mov.u32 %0, %laneid;". Clang wants two.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <string>

namespace lanewise {

/// A quick test, so that most headers need not be lexed.
bool mayHavePtx(llvm::StringRef text);

/// Replaces each such sign by a backquote, which keeps all text in its place. The importer reads it
/// as a percent sign again.
void hidePercents(std::string &text);

} // namespace lanewise
