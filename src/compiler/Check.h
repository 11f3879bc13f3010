// Compiles one file with one set of flags, and runs the rules of `check` on it.
#pragma once

#include "check/Check.h"
#include "compiler/Compiler.h"
#include "frontend/clang/Coverage.h"

namespace lanewise {

/// One variant of one file.
struct CheckUnit {
  SourceOptions source;
  check::Options rules = {};
  /// The flags that tell it from the file's other variants.
  std::string variant = {};
};

struct CheckedUnit {
  CheckUnit unit;
  /// If it was not compiled, the errors say why.
  check::Results results = {};
  Coverage coverage = {};
  bool isCompiled = false;
};

CheckedUnit checkUnit(const CheckUnit &unit, const Compiler &compiler);

struct Fixed {
  /// The SPIR-V module, with the decorations added.
  std::string bytes;
  size_t operands = 0;
  /// The results, less the findings that the decorations have fixed.
  check::Results rest;
};

/// Adds the missing NonUniform decorations to a SPIR-V module.
llvm::Expected<Fixed> fixFile(const CheckUnit &unit, const Compiler &compiler);

} // namespace lanewise
