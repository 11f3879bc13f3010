// The processor that code is made for, and LLVM's back end for it.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/CodeGen.h>
#include <llvm/Support/Error.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>

namespace lanewise::cpu {

/// Keeps a machine for the next caller of `createMachine` who names the same processor.
struct KeepMachine {
  std::string cpu;
  void operator()(llvm::TargetMachine *machine) const;
};

/// `cpu` is an LLVM processor name of this machine's architecture, or empty for this machine. The
/// caller has the machine to itself, and must not change its options. Machines are reused, because
/// each fills its tables of legal operations at its first use, which takes a millisecond.
llvm::Expected<std::unique_ptr<llvm::TargetMachine, KeepMachine>>
createMachine(llvm::StringRef cpu);

/// Fails if this machine lacks an instruction set that `machine` has.
llvm::Error checkRunsHere(const llvm::TargetMachine &machine);

/// The number of 32-bit lanes in the widest vector register.
unsigned nativeWidth(const llvm::TargetMachine &machine);
/// The same if the processor is an x86 that can permute those lanes by variable indices, and else
/// 0.
unsigned permutedLanes(const llvm::TargetMachine &machine);

/// Sets the module's triple and data layout, and each function's CPU and calling convention.
void retarget(llvm::Module &module, const llvm::TargetMachine &machine);

llvm::Error emitCode(llvm::Module &module, llvm::TargetMachine &machine, llvm::CodeGenFileType type,
                     llvm::raw_ostream &out);

} // namespace lanewise::cpu
