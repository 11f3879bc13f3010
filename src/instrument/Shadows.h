// Follows the values that were never set, as MemorySanitizer does, but with one bit for a scalar.
//
// A value's *shadow* has its structure, with an i1 for each scalar that is true if that is unset.
// The monitor has the shadow of local and global memory, and a private array gets a second array.
// A scalar of which only a part is unset, such as a word of bit-fields, counts as set.
#pragma once

#include "instrument/Origins.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/InstSimplifyFolder.h>

namespace lanewise {

class Shadows {
public:
  using Builder = llvm::IRBuilder<llvm::InstSimplifyFolder>;
  /// Markers of variables (UnsetVariables.h), reads of shared memory, and shuffles.
  using Sources = llvm::SmallSetVector<const llvm::Instruction *, 2>;

  /// Finds the values that may be unset, and gives private arrays their shadows.
  Shadows(llvm::Function &kernel, Origins &origins);

  /// Some of the places that the value may get an unset part from. Empty if it has none.
  Sources sourcesOf(const llvm::Value &value) const { return sources.lookup(&value); }
  /// `visit` or `define` must have had the value.
  llvm::Value *of(llvm::Value &value) const;

  /// Emits the shadow of a result that is computed from its operands. Call it in reverse postorder.
  void visit(llvm::Instruction &instruction);
  void define(llvm::Instruction &instruction, llvm::Value *shadow);
  /// Completes the shadows of phis.
  void finish();

  /// Emits the counterpart, before it, of an access to a private array that has a shadow. Returns
  /// the counterpart, or null for any other access.
  llvm::Instruction *mirror(llvm::Instruction &access);

  /// Whether any part is unset.
  static llvm::Value *any(llvm::IRBuilderBase &builder, llvm::Value *shadow);
  /// The shadow of a value of that type, all of which is unset if `isUnset`.
  static llvm::Value *spread(llvm::IRBuilderBase &builder, llvm::Value *isUnset, llvm::Type *type);
  /// Convert to and from an i32 with a bit for each unset byte of a scalar or a vector.
  llvm::Value *bytesOf(llvm::IRBuilderBase &builder, llvm::Value &value) const;
  static llvm::Value *fromBytes(llvm::IRBuilderBase &builder, llvm::Value *bytes, llvm::Type *type);

private:
  void addPrivateShadows(llvm::Function &kernel);
  void findSources(llvm::Function &kernel);
  llvm::AllocaInst *arrayOf(llvm::Instruction &access) const;
  llvm::Value *compute(Builder &builder, llvm::Instruction &instruction) const;
  /// The disjunction of two shadows. Dense arithmetic combines the same few again and again, so
  /// one of them often covers the other.
  llvm::Value *either(Builder &builder, llvm::Value *left, llvm::Value *right) const;
  llvm::Value *ofLogic(Builder &builder, llvm::Instruction &logic) const;
  llvm::Value *ofOperands(Builder &builder, llvm::Instruction &instruction) const;

  Origins &origins;
  /// It also has the private arrays, for what they hold.
  llvm::DenseMap<const llvm::Value *, Sources> sources;
  llvm::DenseMap<const llvm::Value *, llvm::Value *> shadows;
  llvm::DenseMap<const llvm::Value *, llvm::AllocaInst *> shadowArrays;
  llvm::SmallVector<llvm::PHINode *> phis;
  /// For a result of `either`, the sorted shadows that it is the disjunction of.
  using Terms = llvm::SmallVector<llvm::Value *, 4>;
  mutable llvm::DenseMap<const llvm::Value *, Terms> terms;
};

} // namespace lanewise
