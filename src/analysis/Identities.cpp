#include "analysis/Identities.h"

#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::uniformity {
namespace {

/// How far a chain of insertions is followed.
constexpr unsigned insertionLimit = 16;

const Value *insertedPart(const Instruction &instruction) {
  const auto *field = dyn_cast<ExtractValueInst>(&instruction);
  const Value *whole = instruction.getOperand(0);
  for (unsigned depth = 0; depth < insertionLimit; ++depth) {
    const Value *part = nullptr, *rest = nullptr;
    uint64_t read = 0, written = 0;
    if (const auto *insert = dyn_cast<InsertValueInst>(whole); insert && field) {
      if (insert->getIndices() == field->getIndices())
        return insert->getInsertedValueOperand();
      if (insert->getIndices().front() == field->getIndices().front())
        break;
      whole = insert->getAggregateOperand();
    } else if (!field && match(instruction.getOperand(1), m_ConstantInt(read)) &&
               match(whole, m_InsertElt(m_Value(rest), m_Value(part), m_ConstantInt(written)))) {
      if (read == written)
        return part;
      whole = rest;
    } else {
      break;
    }
  }
  return nullptr;
}

bool areSame(const Value *a, const Value *b) {
  return a == b || (isa<BinaryOperator, CastInst>(a) && isa<Instruction>(b) &&
                    cast<Instruction>(a)->isIdenticalTo(cast<Instruction>(b)));
}

/// Where the two arms are equal, it does not matter which is taken.
const Value *armInAnyCase(const SelectInst &select) {
  CmpPredicate predicate;
  if (!select.getType()->isIntegerTy() ||
      !match(select.getCondition(), m_c_ICmp(predicate, m_Specific(select.getTrueValue()),
                                             m_Specific(select.getFalseValue()))) ||
      !ICmpInst::isEquality(predicate))
    return nullptr;
  return predicate == CmpInst::ICMP_EQ ? select.getFalseValue() : select.getTrueValue();
}

} // namespace

const Value *equivalentOf(const Instruction &instruction) {
  Type *type = instruction.getType();
  const Value *twice = nullptr, *once = nullptr;
  switch (const unsigned opcode = instruction.getOpcode()) {
  case Instruction::Sub:
  case Instruction::Xor:
    if (areSame(instruction.getOperand(0), instruction.getOperand(1)))
      return Constant::getNullValue(type);
    return match(&instruction, m_c_Xor(m_Value(twice), m_c_Xor(m_Deferred(twice), m_Value(once))))
               ? once
               : nullptr;
  case Instruction::And:
  case Instruction::Or:
    return match(&instruction, m_c_BinOp(m_Value(twice), m_Not(m_Deferred(twice))))
               ? ConstantExpr::getBinOpAbsorber(opcode, type)
               : nullptr;
  case Instruction::Select:
    return armInAnyCase(cast<SelectInst>(instruction));
  case Instruction::ExtractElement:
  case Instruction::ExtractValue:
    return insertedPart(instruction);
  default:
    return nullptr;
  }
}

Scope scopeAfterFactoring(const Instruction &instruction,
                          function_ref<Fact(const Value *)> factOf) {
  const auto *comparison = dyn_cast<ICmpInst>(&instruction);
  const bool isEquality = comparison && comparison->isEquality();
  const bool takesXors = isEquality || instruction.getOpcode() == Instruction::Xor;
  const bool takesProducts = isEquality || instruction.getOpcode() == Instruction::Sub;
  if (!takesXors && !takesProducts)
    return Scope::None;
  const auto *left = dyn_cast<BinaryOperator>(instruction.getOperand(0));
  const auto *right = dyn_cast<BinaryOperator>(instruction.getOperand(1));
  if (!left || !right || left->getOpcode() != right->getOpcode() ||
      !(left->getOpcode() == Instruction::Xor
            ? takesXors
            : takesProducts &&
                  is_contained({Instruction::Mul, Instruction::Shl}, left->getOpcode())))
    return Scope::None;
  for (const auto &[l, r] : {std::pair(1, 1), {0, 0}, {0, 1}, {1, 0}}) {
    if (left->getOperand(l) != right->getOperand(r) || (!left->isCommutative() && l + r != 2))
      continue;
    const Fact a = factOf(left->getOperand(1 - l)), b = factOf(right->getOperand(1 - r));
    if (left->getOpcode() == Instruction::Xor)
      return std::min(a.scope, b.scope);
    const std::optional<Form> gap = a.width() == 0
                                        ? std::nullopt
                                        : addMultiple(a.form, -1, b.form, a.width(), {},
                                                      a.ownPart(&instruction, Scope::Dispatch));
    return gap ? std::min(gap->scope(), factOf(left->getOperand(l)).scope) : Scope::None;
  }
  return Scope::None;
}

} // namespace lanewise::uniformity
