// The code behind the pure builtins, for targets that have no instruction for them.
#pragma once

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace lanewise {

/// Removes every call to an Elementwise or Geometric builtin, but for the costly ones.
///
/// A cheap builtin becomes instructions in place. A costly one, such as `tan`, becomes a call for
/// each component to its scalar builtin (`lw.tan.f32`), which gets an internal definition. That
/// definition has scalar operands and a scalar result, calls only LLVM intrinsics that a CPU has
/// instructions for, reads only constant tables, and ends without a fault for any operands. `sin`
/// and `cos` both call `lw.sincos`, whose result is a pair of scalars.
llvm::Error lowerBuiltins(llvm::Module &module);

/// The same, but leaves the calls that `keeps` accepts, and a costly builtin becomes calls to an
/// ordinary function. With `forVulkan`, `fma` counts as costly, and no function on f32 needs
/// doubles.
llvm::Error lowerBuiltinsToFunctions(llvm::Module &module,
                                     llvm::function_ref<bool(const llvm::CallInst &)> keeps,
                                     bool forVulkan);

/// Whether `lowerBuiltinsToFunctions` added the function.
bool isLibraryFunction(const llvm::Function &function);

} // namespace lanewise
