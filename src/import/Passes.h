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

/// Replaces loads from AMDGPU's dispatch packet and hidden arguments with builtins.
void expandLaunchLoads(llvm::Module &module);

/// Rewrites `llvm.amdgcn.image.*` as image operations. A call that has no equivalent, such as a
/// sparse load, stays. A kernel parameter that only supplies one descriptor becomes an image or a
/// sampler.
void importAmdgpuImages(llvm::Module &module);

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

/// Local memory starts undefined on every target. So a kernel that uses an initialized variable
/// there gets a prologue that stores the value and waits at a barrier.
void storeLocalInitializers(llvm::Module &module);

/// Replaces `to_global`, `to_local`, `to_private` and `get_fence`. It inlines all calls, and traces
/// each pointer back to its addrspacecast. For one that comes from memory or from an integer, it
/// leaves the question to the builtin `space_of`.
llvm::Error resolveGenericPointers(llvm::Module &module);

/// Gives a kernel a parameter for each writable variable in global memory that it uses. In CUDA it
/// also gets one for each zeroed variable in constant memory, and for `extern __shared__` memory.
/// Such a kernel has its calls inlined.
llvm::Error passVariablesAsParameters(llvm::Module &module, bool isCuda);

/// If a kernel can write to a variable in global memory, adds `programDataMetadata` to that and to
/// every other variable whose address may be kept there and compared later.
void markProgramData(llvm::Module &module);

} // namespace lanewise
