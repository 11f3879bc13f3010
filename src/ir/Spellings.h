// Recognizes a builtin under any of its names: ours, OpenCL C's, SPIR-V's or a target's.
#pragma once

#include "ir/Builtins.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/IR/InstrTypes.h>

#include <optional>

namespace lanewise {

/// What a mangled name says about a parameter. For a pointer, it describes what is pointed to.
struct MangledType {
  enum Kind : uint8_t { Signed, Unsigned, Float, Other };
  Kind kind = Other;
  unsigned bits = 0;
  unsigned components = 1;
  bool isPointer = false;

  bool operator==(const MangledType &) const = default;
};

struct MangledName {
  /// Points into the symbol.
  llvm::StringRef name;
  llvm::SmallVector<MangledType, 4> parameters;
};

/// Reads the part of Itanium mangling that OpenCL builtins use: `_Z3maxDv4_jS_`.
std::optional<MangledName> demangleOpenCL(llvm::StringRef symbol);

/// The row that a function stands for, or null. A function that the module defines is the user's
/// own, unless it is named `lw.*`.
const Builtin *rowSpelledBy(const llvm::Function &function);

/// Only a call to `lw.*` is sure to have the row's signature. Under another name a query may be
/// narrower or lack its operand, a reduction lacks its GroupOperation, a truth value may be an
/// integer, and a second result is stored through a pointer.
struct Spelling {
  const Builtin *row = nullptr;
  /// For a query along a dimension, if the name or a constant operand gives it. May be past 2.
  std::optional<unsigned> dimension;

  explicit operator bool() const { return row != nullptr; }
};

/// Empty if `value` is no call to a builtin that has a row.
Spelling spellingOf(const llvm::Value &value);

/// The function that clang calls to make a sampler from its bits.
constexpr llvm::StringLiteral samplerInitializer = "__translate_sampler_initializer";

enum class Purity : uint8_t {
  /// The result depends on the operands alone: `convert_int`, `select`, `isnan`.
  Pure,
  /// It also depends on the memory behind a pointer operand: `vload4`.
  ReadsMemory,
  /// Anything else, such as an atomic or a function that is not known.
  Unknown,
};

/// For an OpenCL builtin that has no row because plain IR can express it.
Purity purityOfOpenCLBuiltin(const llvm::Function &function);

} // namespace lanewise
