#include "analysis/WarpMasks.h"

#include "ir/Builtins.h"

#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise {
namespace {

bool computeSame(const Value &left, const Value &right, unsigned depth) {
  constexpr unsigned deepest = 10;
  if (&left == &right)
    return true;
  const auto *first = dyn_cast<Instruction>(&left), *second = dyn_cast<Instruction>(&right);
  if (!first || !second || depth == deepest || !first->isSameOperationAs(second) ||
      isa<PHINode, AllocaInst>(first) || first->mayReadOrWriteMemory())
    return false;
  return all_of(zip(first->operand_values(), second->operand_values()), [&](const auto &pair) {
    return computeSame(*std::get<0>(pair), *std::get<1>(pair), depth + 1);
  });
}

} // namespace

const Instruction *maskedOperation(const Instruction &mask) {
  for (const Instruction *next = mask.getNextNode(); next; next = next->getNextNode())
    if (const Builtin *callee = builtinOf(*next); callee && callee->convergence != Scope::None)
      return is_contained({BuiltinId::SubGroupBallot, BuiltinId::SubGroupShuffle,
                           BuiltinId::SubGroupBarrier},
                          callee->id)
                 ? next
                 : &mask;
  return &mask;
}

const Instruction *maskOf(const Instruction &operation) {
  for (const Instruction *mask = operation.getPrevNode(); mask; mask = mask->getPrevNode())
    if (const Builtin *callee = builtinOf(*mask); callee && callee->convergence != Scope::None)
      return callee->id == BuiltinId::WarpMask && maskedOperation(*mask) == &operation ? mask
                                                                                       : nullptr;
  return nullptr;
}

bool areSameOperation(const Instruction &mask, const Instruction &other) {
  return builtinOf(*maskedOperation(mask)) == builtinOf(*maskedOperation(other));
}

bool computeSame(const Value &left, const Value &right) { return computeSame(left, right, 0); }

Condition conditionOf(const Value &value) {
  Condition result{&value};
  for (const Value *inner = nullptr;; result.value = inner) {
    CmpPredicate predicate;
    if (match(result.value, m_ICmp(predicate, m_Value(inner), m_Zero())) &&
        ICmpInst::isEquality(predicate))
      result.isNegated ^= predicate == ICmpInst::ICMP_EQ;
    else if (result.value->getType()->isIntegerTy(1) && match(result.value, m_Not(m_Value(inner))))
      result.isNegated ^= true;
    else if (match(result.value, m_Trunc(m_ZExt(m_Value(inner)))) &&
             inner->getType()->isIntegerTy(1))
      continue;
    else if (isBuiltinCall(*result.value, BuiltinId::Pin))
      inner = cast<CallInst>(result.value)->getArgOperand(0);
    else if (!match(result.value, m_CombineOr(m_ZExt(m_Value(inner)), m_Freeze(m_Value(inner)))))
      return result;
  }
}

std::optional<bool> agree(Condition left, Condition right) {
  const bool haveSameSign = left.isNegated == right.isNegated;
  if (computeSame(*left.value, *right.value))
    return haveSameSign;
  const auto *first = dyn_cast<CmpInst>(left.value), *second = dyn_cast<CmpInst>(right.value);
  if (first && second && first->getInversePredicate() == second->getPredicate() &&
      computeSame(*first->getOperand(0), *second->getOperand(0)) &&
      computeSame(*first->getOperand(1), *second->getOperand(1)))
    return !haveSameSign;
  return std::nullopt;
}

} // namespace lanewise
