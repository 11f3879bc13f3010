// Scratch memory: the block that each work-group gets for local memory and for saved values.
#pragma once

#include "abi/CpuLaunch.h"

#include <llvm/IR/IRBuilder.h>

namespace lanewise::cpu {

/// Arrays with an element for each vector of the work-group. Until scratch memory is laid out, they
/// lie in a placeholder global of unknown size.
class VectorArrays {
public:
  /// `size` is that of one element. The array starts at `offset` times the number of vectors.
  /// Where the elements are records, `field` is the offset of the value within each.
  struct Array {
    uint64_t offset;
    uint64_t size;
    uint64_t field = 0;
  };

  explicit VectorArrays(llvm::Module &module);

  Array add(uint64_t size, llvm::Align alignment);
  Array add(llvm::Type &element);
  /// Adds one array of records, and returns a view of it for each field.
  llvm::SmallVector<Array> addRecords(llvm::ArrayRef<llvm::Type *> fields);
  /// The current vector's element. The address uses only `sub_group_id` and `num_sub_groups`.
  llvm::Value *address(llvm::IRBuilderBase &builder, const Array &array) const;
  llvm::Value *address(llvm::IRBuilderBase &builder, const Array &array, llvm::Value *vector) const;

  llvm::GlobalVariable *const storage;
  uint64_t bytesPerVector = 0;
};

/// Moves local variables, the arrays, and private variables that are too large for a stack, into
/// the memory at `scratch`. Fills in `layout.localBytes`, and returns where the local variables
/// end. With `separatesSpaces`, no private variable stays on the stack, and a gap lies between the
/// two kinds, so that even a pointer to the end of an array tells its address space.
uint64_t layOutScratch(llvm::Function &function, llvm::Value &scratch, GroupLayout &layout,
                       bool separatesSpaces);

} // namespace lanewise::cpu
