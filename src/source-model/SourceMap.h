// What the lines and variables of a source file have become in a function's IR.
//
// SROA leaves nothing of `x = y;` or `return x;`. So each assignment, and each result of a line, is
// given a probe: an unused `freeze` that has the line's location, and whose operand is the value.
// The operand is filled in after SROA, so a probe keeps no variable in memory.
#pragma once

#include "source-model/Extent.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/ModuleSlotTracker.h>
#include <llvm/Support/Error.h>

#include <memory>
#include <string>

namespace lanewise::source_model {

/// The role of a value on the source line that computes it.
enum class Role : uint8_t {
  /// A subexpression: another instruction of the same line uses it.
  Part,
  /// It is used by an instruction without a line, such as the store to an inlined call's parameter.
  Input,
  Result,
};

class SourceMap {
public:
  struct Probe {
    Role role = Role::Part;
    /// The name of the variable that is assigned, if any.
    llvm::StringRef assigns;
  };

  /// Whether constants are propagated, which also removes code that a constant condition disables.
  enum class Constants : uint8_t { Keep, Fold };

  /// For IR that is analyzed as it is given.
  static SourceMap ofIR(const llvm::Module &module);
  /// Inlines the calls of `functions`, which a front end has just made, and runs SROA on them and
  /// on what they still call.
  static llvm::Expected<SourceMap> ofSource(llvm::Module &module,
                                            llvm::ArrayRef<llvm::Function *> functions,
                                            Constants constants = Constants::Keep);

  bool isSource() const { return slots == nullptr; }
  const Probe *probeOf(const llvm::Value &value) const;
  Role roleOf(const llvm::Instruction &instruction) const;
  /// Returns the name of the source variable that holds the value, if any; in LLVM IR, its `%name`.
  std::string nameOf(const llvm::Value &value) const;
  std::string nameOf(const llvm::BasicBlock &block) const;
  /// Returns the name of the buffer or variable that the pointer leads into, if it is known.
  std::string nameOfMemory(const llvm::Value &pointer) const;
  /// Returns the extent of the access as the source wrote it. SROA splits `float4 v = in[i]` into
  /// four loads, and each of them has the extent of the whole copy.
  std::optional<Extent> extentOf(const llvm::Instruction &access) const;
  /// The line of the function's closing brace.
  unsigned lastLineOf(const llvm::DISubprogram &function) const;

  /// Removes the probes, which leaves the IR as inlining and SROA alone would have.
  void eraseProbes();

private:
  void noteLastLines(const llvm::Module &module);
  void noteCopy(llvm::Instruction &copy);
  void promoteVariables(llvm::Function &function, Constants constants);

  llvm::DenseMap<llvm::Value *, Probe> probes;
  llvm::DenseMap<const llvm::Value *, llvm::StringRef> variables;
  llvm::DenseMap<const llvm::DISubprogram *, unsigned> lastLines;
  llvm::DenseMap<const llvm::DILocation *, Extent> copies;
  std::unique_ptr<llvm::ModuleSlotTracker> slots;
};

} // namespace lanewise::source_model
