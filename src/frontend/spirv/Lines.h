// Gives functions, instructions and variables their places in the source, as debug information.
#pragma once

#include "frontend/spirv/Outline.h"

#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/Instructions.h>

namespace lanewise::spirv {

class Lines {
public:
  /// With `showsText`, a module without lines gets its disassembly as its source.
  Lines(const Outline &outline, llvm::Module &module, bool showsText);
  void finish() { builder.finalize(); }

  /// What follows is the body of `function`, which is made from `routine`.
  void begin(llvm::Function &function, const Routine &routine);
  /// The same for a routine that is inlined at `call`, until `leave`.
  void enter(const Routine &routine, const llvm::DebugLoc &call);
  void leave() { scopes.pop_back(); }

  llvm::DebugLoc locate(const Statement &statement);
  /// Lets reports speak of a variable by its name.
  void declare(llvm::AllocaInst &memory, const Statement &variable);

private:
  llvm::DIFile *fileOf(Id name);
  llvm::DISubprogram *describe(const Routine &routine, llvm::StringRef name);

  const Outline &outline;
  llvm::DIBuilder builder;
  std::map<Id, llvm::DIFile *> files;
  std::map<const Routine *, llvm::DISubprogram *> inlined;
  /// Each open routine, with the place where it is inlined.
  std::vector<std::pair<llvm::DISubprogram *, llvm::DILocation *>> scopes;
};

} // namespace lanewise::spirv
