// Loads and stores one short vector for each lane, and transposes between those and the wide form:
//
//     lane 0: x0 y0 z0 w0                  x0 x1 x2 x3
//     lane 1: x1 y1 z1 w1   ...    <=>     y0 y1 y2 y3   ...
//
// Blocks of 4 x 4, or of 2 x 2 for 64 bits, are transposed separately, so that the shuffles stay
// within 128 bits and are cheap.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace lanewise {

/// The address of each lane's vector. The number of lanes must be a multiple of four.
struct LaneVectors {
  llvm::ArrayRef<llvm::Value *> addresses;
  llvm::FixedVectorType *type;
  llvm::Align alignment;
};

/// Returns one <W x T> for each component.
llvm::SmallVector<llvm::Value *> loadTransposed(llvm::IRBuilder<> &builder,
                                                const LaneVectors &vectors);

void storeTransposed(llvm::IRBuilder<> &builder, const LaneVectors &vectors,
                     llvm::ArrayRef<llvm::Value *> components);

} // namespace lanewise
