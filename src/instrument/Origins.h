// Traces each pointer to the object that it was derived from, so that an access is checked against
// that object even if it lands in another.
//
// A *root* is a parameter, a variable, or a pointer whose past is unknown because it was loaded or
// made from an integer. The monitor looks up the object of such a pointer by its address.
#pragma once

#include "instrument/ProbeWriter.h"

namespace lanewise {

/// The roots that a pointer may be derived from, without null and undefined ones.
llvm::SmallVector<llvm::Value *, 2> rootsOf(llvm::Value &pointer);
/// Whether the root is a parameter, a global or an alloca.
bool isVariable(const llvm::Value &root);
bool isPrivateVariable(const llvm::Value &root);

/// All are i64, but for `isWatched`, which is i1.
struct Origin {
  /// The value of `probe::ObjectOperand`.
  llvm::Value *object;
  llvm::Value *offset, *size, *isWatched;
};

class Origins {
public:
  /// The plan must already say which variables are written.
  explicit Origins(ProbeWriter &probes) : probes(probes) {}

  /// Emits what computes it, next to what computes the pointer.
  Origin of(llvm::Value &pointer);
  /// Tells the monitor where each local variable is, if it may have to look one up.
  void finish();

private:
  Origin derive(llvm::Value &pointer);
  Origin ofVariable(llvm::Value &variable);
  Origin ofMerge(llvm::PHINode &phi);
  Origin lookUp(llvm::Instruction &pointer);
  llvm::BasicBlock::iterator placeAfter(llvm::Value &value) const;

  ProbeWriter &probes;
  llvm::DenseMap<llvm::Value *, Origin> known;
  bool looksUp = false;
};

} // namespace lanewise
