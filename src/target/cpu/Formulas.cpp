#include "target/cpu/Formulas.h"

#include "ir/Builtins.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace lanewise::cpu {
namespace {

/// Every launch evaluates all nodes, so these two bound what that costs.
constexpr size_t mostNodes = 160;
constexpr unsigned deepest = 12;

/// A shift or a division is taken only with a constant for which it is always defined.
bool isTotal(const BinaryOperator &operation) {
  if (!operation.isShift() && !operation.isIntDivRem())
    return true;
  const auto *right = dyn_cast<ConstantInt>(operation.getOperand(1));
  return right && (operation.isShift() ? right->getValue().ult(right->getBitWidth())
                                       : right->getValue().isStrictlyPositive());
}

uint64_t answer(BuiltinId id, unsigned dimension, const NDRange &range) {
  switch (id) {
  case BuiltinId::GlobalId:
  case BuiltinId::GlobalOffset:
    return range.offset[dimension];
  case BuiltinId::GlobalSize:
    return range.global[dimension];
  case BuiltinId::LocalSize:
    return (*range.local)[dimension];
  case BuiltinId::NumGroups:
    return range.global[dimension] / (*range.local)[dimension];
  default:
    return 0;
  }
}

/// `bits` is the width of the operands.
uint64_t compute(unsigned opcode, uint64_t left, uint64_t right, unsigned bits) {
  const int64_t signedLeft = SignExtend64(left, bits);
  const int64_t signedRight = SignExtend64(right, bits);
  // Only an estimate can have such an operand.
  if (Instruction::isShift(opcode) ? right >= bits
                                   : Instruction::isIntDivRem(opcode) && signedRight <= 0)
    return 0;
  switch (opcode) {
  case Instruction::Add:
    return left + right;
  case Instruction::Sub:
    return left - right;
  case Instruction::Mul:
    return left * right;
  case Instruction::And:
    return left & right;
  case Instruction::Or:
    return left | right;
  case Instruction::Xor:
    return left ^ right;
  case Instruction::Shl:
    return left << right;
  case Instruction::LShr:
    return left >> right;
  case Instruction::AShr:
    return signedLeft >> right;
  case Instruction::UDiv:
    return left / right;
  case Instruction::URem:
    return left % right;
  case Instruction::SDiv:
    return signedLeft / signedRight;
  case Instruction::SRem:
    return signedLeft % signedRight;
  case Instruction::SExt:
    return signedLeft;
  default:
    return left;
  }
}

} // namespace

std::optional<unsigned> dimensionOf(const Value &query) {
  const Builtin *entry = isa<CallInst>(query) ? builtinOf(query) : nullptr;
  if (!entry || entry->kind != BuiltinKind::Query || cast<CallInst>(query).arg_empty())
    return std::nullopt;
  const auto *dimension = dyn_cast<ConstantInt>(cast<CallInst>(query).getArgOperand(0));
  return dimension && dimension->getValue().ult(3) ? std::optional(dimension->getZExtValue())
                                                   : std::nullopt;
}

void FormulaBuilder::beginEstimates() {
  estimates = true;
  known.clear();
}

std::optional<FormulaIndex> FormulaBuilder::add(const Value &value, unsigned depth) {
  if (const auto found = known.find(&value); found != known.end())
    return found->second;
  if (estimates && depth < deepest &&
      isa<PHINode, SelectInst, FreezeInst, MinMaxIntrinsic>(value)) {
    known[&value] = std::nullopt;
    // A constant is rarely the usual case, nor is a clamp's bound, which is nearer to a leaf.
    std::optional<FormulaIndex> latest;
    for (const Value *operand : cast<Instruction>(value).operand_values())
      if (operand->getType() == value.getType() && !isa<Constant>(operand))
        latest = std::max(latest, add(*operand, depth + 1));
    return known[&value] = latest;
  }
  const std::optional<FormulaNode> node = nodeFor(value, depth);
  if (!node || nodes.size() == mostNodes)
    return known[&value] = std::nullopt;
  nodes.push_back(*node);
  return known[&value] = nodes.size() - 1;
}

std::optional<FormulaNode> FormulaBuilder::nodeFor(const Value &value, unsigned depth) {
  if (depth > deepest || !value.getType()->isIntegerTy() ||
      value.getType()->getIntegerBitWidth() > 64)
    return std::nullopt;
  const auto bits = static_cast<uint8_t>(value.getType()->getIntegerBitWidth());
  if (const auto *constant = dyn_cast<ConstantInt>(&value))
    return FormulaNode{FormulaNode::Constant, bits, 0, 0, 0, constant->getZExtValue()};
  if (const auto *parameter = dyn_cast<Argument>(&value))
    return FormulaNode{FormulaNode::Parameter, bits, 0, 0, 0, parameter->getArgNo()};
  if (const std::optional<unsigned> dimension = dimensionOf(value))
    return FormulaNode{FormulaNode::Query, bits, uint16_t(builtinOf(value)->id), 0, 0, *dimension};
  const auto *binary = dyn_cast<BinaryOperator>(&value);
  if (!isa<TruncInst, SExtInst, ZExtInst>(value) && !(binary && (estimates || isTotal(*binary))))
    return std::nullopt;
  const auto &instruction = cast<Instruction>(value);
  const std::optional<FormulaIndex> left = add(*instruction.getOperand(0), depth + 1);
  const std::optional<FormulaIndex> right =
      left && binary ? add(*instruction.getOperand(1), depth + 1) : left;
  if (!left || !right)
    return std::nullopt;
  return FormulaNode{FormulaNode::Operation, bits, uint16_t(instruction.getOpcode()), *left,
                     *right};
}

FormulaValues evaluate(ArrayRef<FormulaNode> nodes, const NDRange &range,
                       ArrayRef<uint64_t> parameters) {
  FormulaValues values;
  for (const FormulaNode &node : nodes) {
    uint64_t value = node.number;
    if (node.kind == FormulaNode::Parameter)
      value = parameters[node.number];
    else if (node.kind == FormulaNode::Query)
      value = answer(BuiltinId(node.code), node.number, range);
    else if (node.kind == FormulaNode::Operation)
      value = compute(node.code, values[node.left], values[node.right], nodes[node.left].bits);
    values.push_back(value & maskTrailingOnes<uint64_t>(node.bits));
  }
  return values;
}

} // namespace lanewise::cpu
