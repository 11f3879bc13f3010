// The passes from one kernel of kernel IR to a group function for a CPU. They come in two stages:
// the first runs when a program is built, and the second when a launch has given its sizes.
#pragma once

#include "abi/CpuLaunch.h"
#include "compiler/Cpu.h"

#include <llvm/Target/TargetMachine.h>

namespace lanewise {

/// The symbol of a kernel's group function.
std::string groupFunctionName(llvm::StringRef kernel);

struct CpuPreparation {
  bool keepsLines = false;
  /// The code is for one part of a launch with partial groups (transform/PartialGroups.h).
  bool isForPart = false;
};

/// The first stage. Returns a module in the kernel's context whose one kernel is inlined, with its
/// builtins lowered. Every refusal of a kernel comes from here.
llvm::Expected<std::unique_ptr<llvm::Module>> prepareForCpu(const llvm::Function &kernel,
                                                            llvm::TargetMachine &machine,
                                                            const PassOptions &options = {},
                                                            CpuPreparation wanted = {});

/// The second stage, after which the module is ready for the machine's back end. With `remarks`, it
/// stops after vectorizing. The layout has one row if the plan's rows cannot run together.
llvm::Expected<cpu::GroupLayout> lowerForCpu(std::unique_ptr<llvm::Module> &module,
                                             const cpu::Specialization &assumed,
                                             const cpu::Plan &plan, llvm::TargetMachine &machine,
                                             const PassOptions &options,
                                             std::vector<SimdRemark> *remarks = nullptr);

/// The passes of the two stages. They refer to the arguments, and fill in `layout`.
Pipeline cpuPreparation(llvm::TargetMachine &machine, CpuPreparation wanted = {});
Pipeline cpuLowering(const cpu::Specialization &assumed, const cpu::Plan &plan,
                     llvm::TargetMachine &machine, cpu::GroupLayout &layout,
                     std::vector<SimdRemark> *remarks = nullptr);

} // namespace lanewise
