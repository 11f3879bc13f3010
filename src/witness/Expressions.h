// Translates values of kernel IR into scalar nodes, on demand. Vectors and structs are taken apart,
// so that `uvec2(id, data).x` is known although the vector is not.
#pragma once

#include "ir/KnownLaunches.h"
#include "witness/Node.h"
#include "witness/Objects.h"

#include <llvm/IR/Operator.h>

#include <map>

namespace lanewise::witness {

class Expressions {
public:
  Expressions(const llvm::Function &kernel, const KnownLaunch &launch, Objects &objects);

  /// `part` counts the scalars of a vector or an aggregate in order.
  NodeId nodeOf(const llvm::Value &value, unsigned part = 0);
  /// Gives each phi its operands, in the order of its incoming blocks. They are left out until
  /// then, since they may depend on the phi.
  void completePhis();

  /// An operand comes before its user, unless that is a phi.
  std::vector<Node> nodes;

private:
  NodeId add(Node node);
  NodeId constant(unsigned bits, uint64_t value);
  NodeId operation(Op op, unsigned bits, llvm::ArrayRef<NodeId> operands, uint64_t immediate = 0);
  NodeId translate(const llvm::Value &value, unsigned part);
  NodeId translateShape(const llvm::Operator &operation, unsigned part);
  NodeId translateAddress(const llvm::GEPOperator &address);
  NodeId translateLoad(const llvm::LoadInst &load, unsigned part);
  NodeId translateCall(const llvm::CallInst &call, unsigned part);
  NodeId translateDefault(const llvm::Value &input, unsigned bits);
  NodeId translateQuery(const llvm::CallInst &call);
  NodeId translateWarpOperation(const llvm::CallInst &call, unsigned part);

  const llvm::Function &kernel;
  const KnownLaunch &launch;
  Objects &objects;
  /// The block of the instruction that is being translated.
  const llvm::BasicBlock *current = nullptr;
  llvm::DenseMap<std::pair<const llvm::Value *, unsigned>, NodeId> translated;
  /// The nodes without a block, so that each is computed once.
  std::map<std::tuple<Op, uint8_t, uint64_t, llvm::SmallVector<NodeId, 3>, const llvm::Value *>,
           NodeId>
      invariants;
  std::vector<NodeId> openPhis;
};

} // namespace lanewise::witness
