// A kernel and its callees, decoded once so that running them needs no hash lookups.
#pragma once

#include "exec/interp/Interpreter.h"
#include "exec/interp/Memory.h"
#include "exec/interp/Schedule.h"
#include "exec/interp/Shortcuts.h"
#include "ir/ImageCalls.h"

#include <deque>

namespace lanewise::interp {

struct DecodedOperand {
  RegisterRange slot;
  Claim claim = {};
};

/// A decoded instruction, or the definition of a function argument.
struct DecodedInstruction {
  const llvm::Value *value;
  RegisterRange result;
  Claim claim = {};
  /// The instruction's operands, or a call's arguments. A basic block operand has an empty slot.
  llvm::SmallVector<DecodedOperand, 3> operands = {};
  const Builtin *builtin = nullptr;
  const DecodedFunction *callee = nullptr;
  std::shared_ptr<const ImageCall> image = nullptr;
  /// The address of the private object of an alloca or a byval argument, else 0.
  uint64_t address = 0;
  bool alwaysUniform = false, noDivergenceSource = false;
  /// For a phi, where its next value waits until the block's other phis have read their operands.
  RegisterRange staging = {};
  Shortcut shortcut = {};

  const llvm::Instruction &instruction() const { return *llvm::cast<llvm::Instruction>(value); }
};

/// A stop of the schedule, with its decoded instructions.
struct DecodedBlock : Schedule::Stop {
  std::vector<DecodedInstruction> phis = {}, instructions = {};
  /// For each successor, the stop at which a lane waits for it.
  llvm::SmallVector<unsigned, 2> targets = {};
  Scope branchClaim = Scope::None;
};

struct DecodedFunction {
  /// Its index in `Code::routines`.
  unsigned index = 0;
  /// The bits of each register.
  std::vector<unsigned> widths;
  std::vector<DecodedInstruction> arguments;
  std::vector<DecodedBlock> blocks;

  /// The type must be supported.
  RegisterRange addRegisters(llvm::Type &type);
};

struct Code {
  /// The kernel comes first.
  std::deque<DecodedFunction> routines;
  /// Each constant is there in all lanes.
  RegisterFile constants;
};

/// Decodes a kernel. Also declares its variables in `memory`, and initializes the global ones.
llvm::Expected<Code> prepare(const llvm::Function &kernel, const InterpreterOptions &options,
                             SimulatedMemory &memory);

/// `%name` or `%3`, as LLVM prints it.
std::string nameOf(const llvm::Value &value);

} // namespace lanewise::interp
