// For a kernel that a program links: a function that finds the facts of a launch at run time, as
// exec/cpu/LaunchFacts.h does for one that is compiled then.
#pragma once

#include "target/cpu/Traits.h"

namespace lanewise::cpu {

/// Defines `name` in `module` as a `lanewise_v2_test` (abi/CpuLaunch.inc) for the prepared
/// `kernel`. Returns what code may assume about a launch that passes it.
Specialization emitLaunchTest(llvm::Module &module, const llvm::Twine &name, llvm::Function &kernel,
                              const KernelTraits &traits);

} // namespace lanewise::cpu
