// The conventions of kernel IR, which every front end produces and every target reads.
//
// It is LLVM IR for spir64: pointers have 64 bits, address spaces are those below, and a kernel
// has the spir_kernel calling convention. Every call is direct, and goes to a function of the
// module, a builtin (ir/Builtins.h) or a target-independent LLVM intrinsic. There is no recursion.
// Atomics are LLVM's instructions. A variable in local memory is a global in that address space.
#pragma once

#include "support/Diagnostic.h"
#include "support/Size3.h"

#include <llvm/IR/Function.h>
#include <llvm/IR/Module.h>

#include <optional>
#include <vector>

namespace lanewise {

enum AddressSpace : unsigned {
  PrivateSpace = 0,
  GlobalSpace = 1,
  ConstantSpace = 2,
  LocalSpace = 3,
  GenericSpace = 4,
};

/// The string attribute that holds `alwaysuniform`, which LLVM 22 has no keyword for.
constexpr llvm::StringLiteral alwaysUniformAttribute = "alwaysuniform";

/// Marks a function from clang whose blocks are still in source order. The importer removes it.
constexpr llvm::StringLiteral sourceOrderAttribute = "lanewise.source-order";

/// Whether a function is an entry point that a host launches, for any target's IR.
bool isKernel(const llvm::Function &function);

std::vector<llvm::Function *> kernelsOf(llvm::Module &module);

/// A kernel's name in the IR is the one that users see and pass, such as `sum<float>`. Its symbol,
/// such as `_Z3sumIfEvPT_`, is what host code links with. The two differ only in C++.
llvm::StringRef symbolOf(const llvm::Function &kernel);
/// Renames the kernel, and keeps its present name as its symbol.
void setDisplayName(llvm::Function &kernel, const llvm::Twine &name);

/// The kernel of that name or symbol or, if the name is empty, the module's only kernel.
llvm::Expected<llvm::Function *> findKernel(llvm::Module &module, llvm::StringRef name);

/// Metadata that is a list of i32, or a single string. Reading a missing or malformed node gives an
/// empty result.
llvm::MDNode *integersNode(llvm::LLVMContext &context, llvm::ArrayRef<uint32_t> numbers);
llvm::SmallVector<uint32_t, 3> integersOf(const llvm::MDNode *node);
llvm::MDNode *stringNode(llvm::LLVMContext &context, llvm::StringRef text);
llvm::StringRef stringOf(const llvm::MDNode *node);

/// These are stored as `reqd_work_group_size` and `intel_reqd_sub_group_size` metadata.
std::optional<Size3> requiredLocalSize(const llvm::Function &kernel);
std::optional<unsigned> requiredSubgroupSize(const llvm::Function &kernel);
void setRequiredLocalSize(llvm::Function &kernel, const Size3 &size);
void setRequiredSubgroupSize(llvm::Function &kernel, unsigned size);

/// Metadata on a kernel that follows CUDA's rules: a subgroup is a warp; barriers and lane masks do
/// not wait for work-items that have exited; and a `sub_group_barrier` may involve only some of a
/// warp's lanes.
constexpr llvm::StringLiteral cudaMetadata = "lanewise.cuda";
constexpr unsigned warpSize = 32, largestBlock = 1024;

inline bool isCudaKernel(const llvm::Function &kernel) { return kernel.hasMetadata(cudaMetadata); }

/// The operand of `__launch_bounds__`: the most work-items in a work-group, as a list of one i32.
constexpr llvm::StringLiteral largestGroupMetadata = "lanewise.largest_group";
/// Metadata on a `__managed__` variable. It holds the bytes of its initial value as a string, which
/// is empty for zeros. In a whole program such a variable is a declaration: the host owns it.
constexpr llvm::StringLiteral managedMetadata = "lanewise.managed";

/// Whether a launch may have a local size that does not divide its global size, which OpenCL calls
/// non-uniform work-groups. The last work-group along such a dimension is then *partial*. This is
/// clang's attribute, with the value `false`.
constexpr llvm::StringLiteral uniformGroupsAttribute = "uniform-work-group-size";
inline bool allowsPartialGroups(const llvm::Function &kernel) {
  return kernel.getFnAttribute(uniformGroupsAttribute).getValueAsString() == "false";
}

/// Metadata on each variable of which a loaded program has one copy for all its kernels. It holds a
/// name that is unique in the program.
constexpr llvm::StringLiteral programDataMetadata = "lanewise.program_data";
bool hasProgramData(const llvm::Module &module);

/// The most precise source location that the debug information has, or else the module's file.
SourceLocation locationOf(const llvm::Instruction &instruction);
SourceLocation locationOf(const llvm::Function &function);

} // namespace lanewise
