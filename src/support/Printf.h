// OpenCL C's printf formats, vectors included.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <optional>
#include <string>

namespace lanewise {

struct PrintfOperand {
  enum Kind : uint8_t { Integer, Float, Pointer };
  Kind kind = Integer;
  /// One for a scalar. An integer is zero-extended; a float is the bits of an equal double.
  llvm::SmallVector<uint64_t, 1> components;
};

/// The text that one call prints, or nothing if the format does not fit the operands.
/// `stringAt` gives the string that a pointer operand points to.
std::optional<std::string> formatPrintf(llvm::StringRef format,
                                        llvm::ArrayRef<PrintfOperand> operands,
                                        llvm::function_ref<std::string(uint64_t)> stringAt);

} // namespace lanewise
