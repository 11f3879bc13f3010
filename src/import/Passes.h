// The passes of the importer, in the order in which Import.cpp lists them.
#pragma once

#include "support/Diagnostic.h"
#include "transform/ExitPaths.h"

namespace lanewise {

/// Refuses data that would take gigabytes to process byte by byte: initializers that together pass
/// `limits::constantBytes`, and a single value past `limits::valueBytes`. With `hostFillsZeros`,
/// zeroed variables do not count, since `passVariablesAsParameters` leaves them to the host.
llvm::Error checkDataLimits(const llvm::Module &module, bool hostFillsZeros);

/// Refuses thread-local variables, and global constructors and destructors.
llvm::Error checkGlobals(const llvm::Module &module);
/// The location of some use of the variable, or else the module's file. Line tables do not say
/// where a variable is declared.
SourceLocation locationOfUse(const llvm::GlobalVariable &variable);

/// Makes the variables that a CUDA host can write non-constant, and keeps them even if unused.
void keepHostVisibleVariables(llvm::Module &module);

/// Replaces each function's address by a number, and each indirect call by a switch.
void removeFunctionPointers(llvm::Module &module);

/// Turns calls of `clock`, `malloc` and `free` into builtins.
void expandServices(llvm::Module &module);

/// Replaces loads from AMDGPU's dispatch packet and hidden arguments with builtins.
void expandLaunchLoads(llvm::Module &module);

/// Rewrites `llvm.amdgcn.image.*` as image operations. A call that has no equivalent, such as a
/// sparse load, stays. A kernel parameter that only supplies one descriptor becomes an image or a
/// sampler.
void importAmdgpuImages(llvm::Module &module);

/// Replaces inline PTX by IR and by NVPTX's intrinsics. A statement that cannot be translated stays
/// with `refusalMetadata`, so that it is an error only for the kernels that reach it.
void expandPtx(llvm::Module &module);
/// Gives each thread one carry flag for all its PTX statements, and lets `exit` end the thread.
void connectPtx(llvm::Module &module);

/// The loop statements of a function that clang emitted, outer ones first. Empty unless the
/// function has `sourceOrderAttribute`.
std::vector<SourceLoop> sourceLoopsOf(llvm::Function &function);

/// If "denormal-fp-math" or "denormal-fp-math-f32" flushes denormals, adds instructions that do so
/// around the function's arithmetic. No target is run in a mode that flushes.
void applyDenormalMode(llvm::Function &function);

/// Keeps each byte in its place when the data layout changes. For example, `{ i64, i128 }` has its
/// second member at offset 16 on nvptx and x86, but at 8 on spir64. Wherever such a type is used to
/// address memory, it is replaced by the byte offsets that it has in the module's own layout.
llvm::Error pinLayouts(llvm::Module &module);

/// Gives the module the triple, the data layout and the address spaces of kernel IR, and makes
/// OpenCL's event type an integer. AMDGPU, NVPTX and MLIR share one numbering of address spaces,
/// and SPIR has that of kernel IR. Fails if the code depends on the size of a 32-bit pointer.
llvm::Error adoptAddressSpaces(llvm::Module &module, bool hasGpuNumbering);

/// For `int *both[] = {a, b};` with `a` and `b` in shared memory, clang makes a constant variable.
/// Each work-group has other addresses, so this gives each function that uses it a private copy.
llvm::Error copyLocalAddressTables(llvm::Module &module);

/// Local memory starts undefined on every target. So a kernel that uses an initialized variable
/// there gets a prologue that stores the value and waits at a barrier.
void storeLocalInitializers(llvm::Module &module);

/// Afterwards no function calls itself, even through others. A work-item traps if its calls nest
/// more deeply than the stack allows.
void removeRecursion(llvm::Module &module);

/// Replaces `to_global`, `to_local`, `to_private` and `get_fence`. It inlines all calls, and traces
/// each pointer back to its addrspacecast. For one that comes from memory or from an integer, it
/// leaves the question to the builtin `space_of`.
llvm::Error resolveGenericPointers(llvm::Module &module);

/// The variables that become parameters.
enum class PassedVariables : uint8_t {
  /// The writable ones in global memory.
  Global,
  /// CUDA's `extern __shared__` memory.
  Shared,
  /// Both of those, and the zeroed ones in constant memory.
  All,
};
/// Gives a kernel a parameter for each such variable that it uses, and then inlines its calls.
llvm::Error passVariablesAsParameters(llvm::Module &module, PassedVariables which);
/// Whether another variable's initializer has its address.
bool isPointedTo(const llvm::Constant &constant);
/// Empty if they are all zero. The initializer must hold no address.
std::string initialBytesOf(llvm::GlobalVariable &variable);

/// Adds `programDataMetadata` to all variables of a whole CUDA program, and turns the managed ones
/// into declarations.
llvm::Error markVariablesOfProgram(llvm::Module &module);

/// If a kernel can write to a variable in global memory, adds `programDataMetadata` to that and to
/// every other variable whose address may be kept there and compared later.
void markProgramData(llvm::Module &module);

} // namespace lanewise
