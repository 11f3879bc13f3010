// An operand's Fact where it is used: worse after a cycle, better under a branch that pins it.
#include "analysis/Algebra.h"
#include "analysis/Engine.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/ConstantRange.h>

using namespace llvm;

namespace lanewise::uniformity {
namespace {

/// The terms stay, so that they can still cancel.
void raise(Fact &fact, Scope scope, CycleId home) {
  fact.scope = scope;
  fact.home = std::max(fact.home, home);
  fact.varying = 0;
  fact.idStride = {};
}

void applyBound(const Pin &pin, Fact &fact) {
  if (fact.width() == 0)
    return;
  const ConstantRange allowed =
      ConstantRange::makeExactICmpRegion(pin.predicate, cast<ConstantInt>(pin.other)->getValue());
  fact.range = fact.range.intersectedWith(Range::of(allowed));
  fact.varying &= fact.range.unknownBits();
  if (fact.range.constant())
    raise(fact, Scope::Dispatch, wholeFunction);
}

/// Whether `a == b` leaves the value no way to differ between lanes: its divergent terms are a
/// multiple of those of `a - b`.
bool followsFrom(const Fact &a, const Fact &b, const Fact &value) {
  const bool isExact = (a.form.exact.asSigned && b.form.exact.asSigned) ||
                       (a.form.exact.asUnsigned && b.form.exact.asUnsigned);
  if (a.width() == 0 || (value.width() > a.width() && !isExact))
    return false;
  const Term rest = value.ownPart(nullptr, Scope::Dispatch);
  const std::optional<Form> gap = addMultiple(a.form, -1, b.form, 64, {}, rest);
  return gap && any_of(gap->terms(), [&](const Term &term) {
           const int64_t times = int64_t(value.form.factorOf(term.atom)) / term.factor;
           if (term.scope != Scope::None || times == 0)
             return false;
           const auto left = addMultiple(value.form, -times, *gap, value.width(), {}, rest);
           return left && left->scope() != Scope::None;
         });
}

} // namespace

Fact Engine::factOf(const Constant &constant) const {
  const unsigned width = widthOf(*constant.getType(), layout);
  if (const auto *number = dyn_cast<ConstantInt>(&constant); number && width != 0)
    return Fact::constant(width, number->getSExtValue());
  Fact fact = Fact::opaque(&constant, Scope::Dispatch, wholeFunction, width);
  if (constant.getType()->isPointerTy()) {
    const Value *object = getUnderlyingObject(&constant);
    // No lane reads through these, so they do not matter where they are mixed with others.
    fact.sharing = isa<UndefValue>(object) ||
                           (isa<ConstantPointerNull>(object) && model.isGeneric(*object->getType()))
                       ? Scope::Dispatch
                       : model.sharingOf(*object->getType());
  }
  return fact;
}

Fact Engine::carriedTo(const Operand &operand, const Place &place) {
  if (operand.item == none) {
    const auto *constant = dyn_cast_or_null<Constant>(operand.value);
    return constant ? factOf(*constant)
                    : Fact::opaque(operand.value, Scope::Dispatch, wholeFunction, 0);
  }
  watch(operand.item);
  Fact fact = facts[operand.item];
  if (fact.home == wholeFunction)
    return fact;
  const Crossing crossing = cross(fact.home, items[operand.item].node, place);
  fact.home = crossing.home;
  if (crossing.split.scope == Scope::Dispatch)
    return fact;
  for (Term &term : fact.form.terms())
    term.scope = std::min<Scope>(term.scope, cross(term.home, none, place).split.scope);
  fact.loosen(crossing.split.scope);
  return fact;
}

Fact Engine::factAt(const Operand &operand, const Place &place) {
  Fact fact = carriedTo(operand, place);
  if (fact.scope == Scope::Dispatch)
    return fact;
  if (isPinned.test(operand.item))
    pins.forEachPin(*operand.value, place.node, graph, [&](const Pin &pin) {
      if (pin.predicate != CmpInst::ICMP_EQ)
        return applyBound(pin, fact);
      if (const Fact other = carriedTo(operandOf(pin.other), place); other.scope > fact.scope) {
        raise(fact, other.scope, other.home);
        fact.range = fact.range.intersectedWith(other.range);
      }
    });
  if (fact.isUniform() || fact.width() == 0)
    return fact;
  pins.forEachEquation(place.node, [&](const Pin &pin) {
    const Fact a = carriedTo(operandOf(pin.value), place);
    const Fact b = carriedTo(operandOf(pin.other), place);
    if (!fact.isUniform() && followsFrom(a, b, fact))
      raise(fact, Scope::Subgroup, std::max(a.home, b.home));
  });
  return fact;
}

} // namespace lanewise::uniformity
