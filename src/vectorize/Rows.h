// Between a vector in memory for each lane (a row) and a wide value for each component.
//
// Four rows of four components at a time lie side by side in one register, so that the shuffles
// stay within 128 bits, where every processor has them cheaply.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lanewise {

/// A multiple of four lanes each have a row at their address.
struct Rows {
  llvm::ArrayRef<llvm::Value *> addresses;
  llvm::FixedVectorType *type;
  llvm::Align alignment;
};

/// Returns the components.
llvm::SmallVector<llvm::Value *> loadRows(llvm::IRBuilder<> &builder, const Rows &rows);

void storeRows(llvm::IRBuilder<> &builder, const Rows &rows,
               llvm::ArrayRef<llvm::Value *> components);

} // namespace lanewise
