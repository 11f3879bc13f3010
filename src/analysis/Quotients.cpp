#include "analysis/Quotients.h"

#include "analysis/Expansion.h"
#include "analysis/Ids.h"

#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace lanewise::uniformity {
namespace {

Reading readingIf(bool isSigned) { return isSigned ? Reading::Signed : Reading::Unsigned; }

struct QuotientRules {
  Expansion expansion;
  const Symbols &symbols = expansion.symbols;

  /// Whether all values of `rest` lie from one multiple of the step to just below the next.
  bool staysInOneStep(Polynomial rest, const Monomial &step) const {
    if (const std::optional<int64_t> least = symbols.leastValueOf(rest); least && !step.symbols)
      rest.add({-divideFloorSigned(*least, step.coefficient) * step.coefficient});
    else if (!symbols.isNonNegative(rest))
      rest.add(step);
    return symbols.isNonNegative(rest) &&
           symbols.isNonNegative(Polynomial(step) - Polynomial({1}) - rest);
  }

  /// Returns the scope of `sum / divisor`, rounded down. A divisor of 0 asks only about the sign.
  Scope scopeOfFloor(const Polynomial &sum, const Polynomial &divisor) const {
    if (!sum.isValid())
      return Scope::None;
    for (const Scope wanted : {Scope::WorkGroup, Scope::Subgroup}) {
      Polynomial shared, rest;
      for (const Monomial &term : sum.terms())
        (term.symbols != 0 && symbols.scopeOf(term) >= wanted ? shared : rest).add(term);
      const Scope scope = std::min(symbols.scopeOf(shared), symbols.scopeOf(divisor));
      const Monomial step = Symbols::commonStep(shared, Symbols::commonStep(divisor));
      if (scope >= wanted &&
          (rest.isConstant() || (step.coefficient != 0 && staysInOneStep(rest, step))))
        return scope;
    }
    return Scope::None;
  }

  Scope scopeOfDifference(const Value &left, const Value &right, Reading reading) {
    const Polynomial minuend = expansion.of(left, reading);
    return symbols.scopeOf(minuend - expansion.of(right, reading));
  }

  Scope scopeOfComparison(const ICmpInst &test) {
    const Value *left = test.getOperand(0), *right = test.getOperand(1);
    if (test.isEquality())
      return scopeOfDifference(*left, *right, Reading::Signed);
    // Each ordering is `a < b` or its negation, for one order of the operands.
    if (ICmpInst::isGT(test.getPredicate()) || ICmpInst::isLE(test.getPredicate()))
      std::swap(left, right);
    const Polynomial minuend = expansion.of(*left, readingIf(test.isSigned()));
    return scopeOfFloor(minuend - expansion.of(*right, readingIf(test.isSigned())), Polynomial());
  }

  /// `division` is a quotient, or a remainder whose quotient is meant.
  Scope scopeOfQuotient(const Instruction &division, bool assumesNoZero) {
    const bool isSigned =
        is_contained({Instruction::SDiv, Instruction::SRem}, division.getOpcode());
    const Polynomial sum = expansion.of(*division.getOperand(0), readingIf(isSigned));
    const Polynomial divisor = expansion.of(*division.getOperand(1), readingIf(isSigned));
    // A signed division rounds toward zero, and one by zero gives any value in each lane.
    if ((isSigned && !symbols.isNonNegative(sum)) || divisor.terms().empty() ||
        !(assumesNoZero || symbols.isNonNegative(divisor - Polynomial({1}))))
      return Scope::None;
    return scopeOfFloor(sum, divisor);
  }

  Scope scopeOfHighBits(const Value &value, uint64_t dropped, Reading reading) {
    if (dropped == 0 || dropped >= 32)
      return Scope::None;
    return scopeOfFloor(expansion.of(value, reading), Polynomial({int64_t(1) << dropped}));
  }

  Scope scopeOf(const Instruction &instruction, ArrayRef<Fact> operands, bool isUsual) {
    const Value &left = *instruction.getOperand(0), &right = *instruction.getOperand(1);
    const Range &second = operands[1].range;
    switch (instruction.getOpcode()) {
    case Instruction::ICmp:
      return scopeOfComparison(cast<ICmpInst>(instruction));
    case Instruction::UDiv:
    case Instruction::SDiv:
      return scopeOfQuotient(instruction, isUsual);
    case Instruction::LShr:
    case Instruction::AShr:
      return scopeOfHighBits(left, second.constant().value_or(0),
                             readingIf(instruction.getOpcode() == Instruction::AShr));
    case Instruction::And:
      return std::min(operands[1].scope,
                      scopeOfHighBits(left, second.trailingZeros(), Reading::Signed));
    default:
      // `x - x % n` is n times the quotient.
      return match(&right, m_IRem(m_Specific(&left), m_Value()))
                 ? scopeOfQuotient(cast<Instruction>(right), isUsual)
                 : scopeOfDifference(left, right, Reading::Signed);
    }
  }

  /// The known bits make `x / 32` uniform if only x's low bits vary, but a signed x must also be
  /// non-negative. Its range forgets that wherever a sum could wrap.
  bool dropsVaryingBits(const Instruction &instruction, ArrayRef<Fact> operands) {
    const Range &divisor = operands[1].range;
    return instruction.getOpcode() == Instruction::SDiv && operands[1].isUniform() &&
           divisor.low > 0 && unsigned(bit_width(operands[0].varying)) <= divisor.trailingZeros() &&
           symbols.isNonNegative(expansion.of(*instruction.getOperand(0), Reading::Signed));
  }
};

/// Expanding costs far more than any other rule. Without assumptions it gets only as far as affine
/// forms do, so these show whether it is worth a try.
bool mayCancel(ArrayRef<Fact> operands) {
  const AffineForm &a = operands[0].form, &b = operands[1].form;
  return hasLocalId(a) || hasLocalId(b) || (a.scope() == Scope::None && a.hasSameDivergentTerms(b));
}

} // namespace

void applyQuotients(const Instruction &instruction, ArrayRef<Fact> operands, Engine &engine,
                    FactTable &facts, const UseSite &site, Fact &result) {
  if (!is_contained<unsigned>({Instruction::ICmp, Instruction::UDiv, Instruction::SDiv,
                               Instruction::LShr, Instruction::AShr, Instruction::And,
                               Instruction::Sub},
                              instruction.getOpcode()) ||
      !instruction.getOperand(0)->getType()->isIntegerTy() || operands[0].width() < 2 ||
      result.form.scope() >= Scope::WorkGroup)
    return;
  const LaunchGeometry &geometry = engine.context.geometry;
  if (!geometry.hasAlignedIds && !mayCancel(operands))
    return;
  QuotientRules rules{{engine, facts, site}};
  Scope scope = rules.scopeOf(instruction, operands, geometry.hasSmallIndices);
  if (scope == Scope::None && rules.dropsVaryingBits(instruction, operands))
    scope = Scope::Subgroup;
  if (scope <= std::max(result.scope, result.form.scope()))
    return;
  result.home = std::max(result.home, rules.expansion.home);
  result.raiseForm(scope, &instruction);
}

} // namespace lanewise::uniformity
