#include "analysis/FactTable.h"

#include "analysis/Algebra.h"
#include "support/Assert.h"

#include <llvm/Analysis/ValueTracking.h>

using namespace llvm;

namespace lanewise::uniformity {
namespace {

/// Widens the scope because of a constraint. The form is kept, so that its terms still cancel.
void raise(Fact &fact, Scope scope, CycleId home) {
  fact.scope = scope;
  fact.home = std::max(fact.home, home);
  fact.varying = 0;
  fact.idStride = {};
}

void applyBound(const Constraint &constraint, Fact &fact) {
  if (fact.width() == 0)
    return;
  const ConstantRange allowed = ConstantRange::makeExactICmpRegion(
      constraint.predicate, cast<ConstantInt>(constraint.other)->getValue());
  fact.range = fact.range.intersectedWith(Range::of(allowed));
  fact.varying &= fact.range.unknownBits();
  if (fact.range.constant())
    raise(fact, Scope::Dispatch, wholeFunction);
}

/// Whether `a == b` makes the value uniform, because its divergent terms are a multiple of those of
/// `a - b`. For example, `2 * id + 1` is uniform under `if (id + u == 7)`.
bool followsFrom(const Fact &a, const Fact &b, const Fact &value) {
  const bool isExact = (a.form.exact.asSigned && b.form.exact.asSigned) ||
                       (a.form.exact.asUnsigned && b.form.exact.asUnsigned);
  if (a.width() == 0 || (value.width() > a.width() && !isExact))
    return false;
  const Term rest = value.residual(nullptr, Scope::Dispatch);
  const std::optional<AffineForm> gap = addMultiple(a.form, -1, b.form, 64, {}, rest);
  return gap && any_of(gap->terms(), [&](const Term &term) {
           const int64_t times = int64_t(value.form.factorOf(term.atom)) / term.factor;
           if (term.scope != Scope::None || times == 0)
             return false;
           const auto left = addMultiple(value.form, -times, *gap, value.width(), {}, rest);
           return left && left->scope() != Scope::None;
         });
}

Fact factOfConstant(const Constant &constant, const Model &model, const DataLayout &layout) {
  const unsigned width = widthOf(*constant.getType(), layout);
  if (const auto *number = dyn_cast<ConstantInt>(&constant); number && width != 0)
    return Fact::constant(width, number->getSExtValue());
  Fact fact = Fact::opaque(&constant, Scope::Dispatch, wholeFunction, width);
  if (constant.getType()->isPointerTy()) {
    const Value *object = getUnderlyingObject(&constant);
    // No lane may load through undef or null, so in a phi they do not narrow the others' sharing.
    fact.sharing = isa<UndefValue>(object) ||
                           (isa<ConstantPointerNull>(object) && model.isGeneric(*object->getType()))
                       ? Scope::Dispatch
                       : model.sharingOf(*object->getType());
  }
  return fact;
}

} // namespace

FactTable::FactTable(Engine &engine)
    : engine(engine), constraints(engine.graph), facts(engine.defs.size()),
      changeCount(facts.size()), isConstrained(facts.size()) {
  for (const Value *value : constraints.constrainedValues())
    isConstrained.set(engine.defs.operandOf(value).def);
}

void FactTable::set(DefId def, const Fact &fact) {
  LANEWISE_ASSERT(fact.range.low <= fact.range.high && (fact.range.zeros & fact.range.ones) == 0,
                  "a range holds at least one value");
  if (changeCount[def] != 0 && fact == facts[def])
    return;
  changeCount[def] += changeCount[def] != UINT8_MAX;
  facts[def] = fact;
  engine.worklist.notifyWatchers(def);
}

bool FactTable::isKnown(const OperandRef &operand) {
  if (operand.def == none || changeCount[operand.def] != 0)
    return true;
  engine.worklist.watch(operand.def);
  return false;
}

/// Applies temporal divergence term by term, so that what the cycle does not change stays uniform.
Fact FactTable::carriedTo(const OperandRef &operand, const UseSite &site) {
  if (operand.def == none) {
    const auto *constant = dyn_cast_or_null<Constant>(operand.value);
    return constant ? factOfConstant(*constant, engine.model, engine.function.getDataLayout())
                    : Fact::opaque(operand.value, Scope::Dispatch, wholeFunction, 0);
  }
  engine.worklist.watch(operand.def);
  Fact fact = facts[operand.def];
  if (fact.home == wholeFunction)
    return fact;
  const CycleCrossing crossing =
      engine.control.cross(fact.home, engine.defs[operand.def].node, site);
  fact.home = crossing.home;
  if (crossing.split.scope == Scope::Dispatch || isControlFlowMask(operand.value))
    return fact;
  for (Term &term : fact.form.terms())
    term.scope =
        std::min<Scope>(term.scope, engine.control.cross(term.home, none, site).split.scope);
  fact.loosen(crossing.split.scope);
  return fact;
}

Fact FactTable::at(const OperandRef &operand, const UseSite &site) {
  Fact fact = carriedTo(operand, site);
  if (fact.scope == Scope::Dispatch)
    return fact;
  if (isConstrained.test(operand.def))
    constraints.forEachOn(
        *operand.value, site.node, engine.graph, [&](const Constraint &constraint) {
          if (constraint.predicate != CmpInst::ICMP_EQ)
            return applyBound(constraint, fact);
          if (const Fact other = carriedTo(engine.defs.operandOf(constraint.other), site);
              other.scope > fact.scope) {
            raise(fact, other.scope, other.home);
            fact.range = fact.range.intersectedWith(other.range);
          }
        });
  if (fact.isUniform() || fact.width() == 0)
    return fact;
  constraints.forEachEquation(site.node, [&](const Constraint &constraint) {
    const Fact a = carriedTo(engine.defs.operandOf(constraint.value), site);
    const Fact b = carriedTo(engine.defs.operandOf(constraint.other), site);
    if (!fact.isUniform() && followsFrom(a, b, fact))
      raise(fact, Scope::Subgroup, std::max(a.home, b.home));
  });
  return fact;
}

} // namespace lanewise::uniformity
