// What kernel IR says about the specialization constants that are left open, in a shader that is
// only analyzed.
//
// Such a constant is a call to `lw.draw_input`, and a constant expression of it is computed from
// that call. One that gives a dimension of the work-group is `lw.local_size` instead.
#pragma once

#include <llvm/ADT/StringRef.h>

namespace lanewise {

/// On the global that is the operand of the `lw.draw_input`: the constant's default, as `!{i32 2}`.
constexpr llvm::StringLiteral defaultValueMetadata = "lanewise.default";

/// On a kernel whose local size is open: the size that the defaults give, for `integersOf`.
constexpr llvm::StringLiteral defaultLocalSizeMetadata = "lanewise.default_local_size";

/// On a global or an alloca that holds an array whose length is open, as `!{}`. The array has the
/// length that the defaults give, or 1 if that is no valid length.
constexpr llvm::StringLiteral openLengthMetadata = "lanewise.open_length";

} // namespace lanewise
