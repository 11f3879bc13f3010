// Numbers the sites and the variables of a kernel, and emits its probes.
#pragma once

#include "instrument/Instrument.h"

#include <llvm/IR/IRBuilder.h>

namespace lanewise {

class ProbeWriter {
public:
  explicit ProbeWriter(InstrumentedKernel &result) : result(result) {}

  InstrumentedKernel &result;

  /// Gives the inlined kernel its last parameter. Before that, only tallies can be emitted.
  llvm::Function &addChannel();
  llvm::Value *channel() const;

  /// The site has the location of `about`.
  uint32_t addSite(const probe::Site &site, const llvm::Instruction &about);
  /// The number of a parameter, a global or an alloca.
  uint32_t numberOf(const llvm::Value &variable);

  /// Calls the monitor for the lanes in which `needed` is true. The operands are integers. The
  /// result is a pair: whether the lane was refused, and a number of 32 bits or, for a `Find`, 64.
  llvm::CallInst *emit(llvm::IRBuilderBase &builder, uint32_t site, llvm::Value *needed,
                       llvm::ArrayRef<llvm::Value *> operands = {}) const;

private:
  llvm::Argument *parameter = nullptr;
  llvm::DenseMap<const llvm::Value *, uint32_t> numbers;
};

} // namespace lanewise
