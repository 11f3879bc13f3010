// Reads and prints LLVM IR, with the `alwaysuniform` keyword that LLVM 22 lacks.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/MemoryBufferRef.h>

#include <memory>

namespace lanewise {

/// Both count from 1.
struct TextPosition {
  unsigned line = 0;
  unsigned column = 0;
};

/// Where each instruction and function definition begins in a text file.
using TextPositions = llvm::DenseMap<const llvm::Value *, TextPosition>;

/// Reads text or bitcode for any target, and verifies it. A `triple` that is not empty replaces the
/// module's. As in `opt`, a module without a data layout gets its target's.
llvm::Expected<std::unique_ptr<llvm::Module>> readIR(llvm::MemoryBufferRef input,
                                                     llvm::StringRef triple,
                                                     llvm::LLVMContext &context,
                                                     TextPositions &positions);

/// Makes the positions the line tables of a module that has no debug information.
void attachLineTables(llvm::Module &module, const TextPositions &positions);

/// Prints text that `readIR` reads back.
void printIR(const llvm::Module &module, llvm::raw_ostream &out);

} // namespace lanewise
