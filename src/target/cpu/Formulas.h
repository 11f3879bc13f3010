// Integer expressions of a kernel that a launch can evaluate before the kernel runs, such as the
// `n - 1` of a guard or the bound of a loop. They are plain data, so the cache can hold them.
#pragma once

#include "abi/Launch.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instruction.h>

#include <optional>
#include <vector>

namespace lanewise::cpu {

/// The position of a node in the list of a kernel's formulas. Operands come before their users.
using FormulaIndex = uint16_t;

struct FormulaNode {
  enum Kind : uint8_t { Constant, Parameter, Query, Operation };
  Kind kind = Constant;
  uint8_t bits = 64;
  /// A `BuiltinId`, or the opcode of a cast or of a binary operator.
  uint16_t code = 0;
  FormulaIndex left = 0;
  FormulaIndex right = 0;
  /// The constant, the parameter's position, or the query's dimension.
  uint64_t number = 0;
};

/// The dimension that a query such as `global_id` asks about, if that is 0, 1 or 2.
std::optional<unsigned> dimensionOf(const llvm::Value &query);

class FormulaBuilder {
public:
  explicit FormulaBuilder(std::vector<FormulaNode> &nodes) : nodes(nodes) {}

  /// Empty if the value depends on memory or on control flow, or if the list is full.
  std::optional<FormulaIndex> add(const llvm::Value &value, unsigned depth = 0);

  /// From now on, formulas need only be estimates: of a choice between values, one is taken, and
  /// any division is. Those that were added before stay exact.
  void beginEstimates();

private:
  std::optional<FormulaNode> nodeFor(const llvm::Value &value, unsigned depth);

  std::vector<FormulaNode> &nodes;
  bool estimates = false;
  llvm::DenseMap<const llvm::Value *, std::optional<FormulaIndex>> known;
};

using FormulaValues = llvm::SmallVector<uint64_t, 32>;

/// The zero-extended value of each node for the launch's first work-item. `range` must have its
/// local size, and `parameters` has a value for each parameter.
FormulaValues evaluate(llvm::ArrayRef<FormulaNode> nodes, const NDRange &range,
                       llvm::ArrayRef<uint64_t> parameters);

} // namespace lanewise::cpu
