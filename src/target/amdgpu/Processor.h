// The GPU to compile for, and the size of its waves.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>
#include <llvm/Target/TargetMachine.h>

#include <memory>
#include <string>

namespace lanewise::amdgpu {

struct Processor {
  std::string name;
  /// 9 for gfx900, 11 for gfx1100.
  unsigned generation = 0;
  unsigned waveSize = 0;

  /// From gfx10 on, waves have 32 lanes unless `lanes`, the widest subgroup, is 64.
  static llvm::Expected<Processor> named(llvm::StringRef name, unsigned lanes);

  std::unique_ptr<llvm::TargetMachine> createMachine(const llvm::Triple &triple) const;
};

/// Replaces the triple, the data layout, and the processor and features of every function.
void retarget(llvm::Module &module, const llvm::TargetMachine &machine);

} // namespace lanewise::amdgpu
