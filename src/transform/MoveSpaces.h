// Renumbers the address spaces of a module, between kernel IR and a GPU's IR.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

namespace lanewise {

class SpacePlan {
public:
  virtual ~SpacePlan() = default;

  virtual unsigned pointerSpace(unsigned old) const = 0;
  /// These two say where a variable lies, and what a kernel's parameter points to. If that is not
  /// the space of their pointers, the uses get a cast.
  virtual unsigned variableSpace(unsigned old) const = 0;
  virtual unsigned parameterSpace(const llvm::Argument &old) const = 0;
  /// What stands for a target extension type.
  virtual llvm::Type *opaqueType(llvm::Type &old) const = 0;
};

/// The module must have its new data layout, which gives the space of an `alloca`. A kernel's
/// `byref` parameter becomes `byval`; it is an error if its address escapes.
llvm::Error moveSpaces(llvm::Module &module, const SpacePlan &plan);

} // namespace lanewise
