// The pure operations of a trial: which instructions they stand for, and what they compute.
#pragma once

#include "witness/Node.h"

#include <llvm/IR/Instructions.h>

#include <optional>

namespace lanewise::witness {

/// A work-item's number in its work-group, with x varying fastest.
using Lane = uint16_t;

/// The value of one node in each work-item of a work-group.
class Register {
public:
  bool isUniform() const { return laneMask == 0; }
  uint64_t operator[](Lane lane) const { return values[lane & laneMask]; }
  void setAll(uint64_t value) {
    laneMask = 0;
    values.front() = value;
  }
  /// Gives each of `count` lanes a value of its own, which starts as the present one.
  uint64_t *spread(unsigned count) {
    if (isUniform())
      values.assign(count, values.front());
    laneMask = ~0U;
    return values.data();
  }

private:
  llvm::SmallVector<uint64_t, 1> values{0};
  unsigned laneMask = 0;
};

/// A scalar constant in the form of a node's value.
std::optional<uint64_t> numberOf(const llvm::Value &value);

/// Takes an opcode of LLVM. The result is Unknown if it is no pure operation on each component.
Op operationOf(unsigned opcode);
/// The operations, in order, that a builtin or an intrinsic stands for. There may be none.
llvm::SmallVector<Op, 2> operationsOf(const llvm::CallInst &call);
bool isUnary(Op op);

/// Computes a pure node for some of `count` lanes. What is undefined, such as a division by zero,
/// gives zero.
void evaluate(NodeId node, llvm::ArrayRef<Node> nodes, llvm::MutableArrayRef<Register> registers,
              llvm::ArrayRef<Lane> lanes, unsigned count);

} // namespace lanewise::witness
