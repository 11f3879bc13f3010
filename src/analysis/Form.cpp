#include "analysis/Form.h"

using namespace llvm;

namespace lanewise::uniformity {
namespace {

bool diverges(const Term &term) { return term.scope == Scope::None; }

std::optional<Form> gather(ArrayRef<Term> terms, Exactness exact, Term own) {
  Form form{.exact = exact};
  for (const Term &term : terms) {
    if (!diverges(term))
      own.scope = std::min<Scope>(own.scope, term.scope);
    else if (form.size + 1 < Form::capacity && term.atom != own.atom)
      form.storage[form.size++] = term;
    else
      return std::nullopt;
  }
  form.storage[form.size++] = own;
  return form;
}

} // namespace

Form Form::of(const Term &term) { return {0, {true, !diverges(term)}, 1, {term}}; }

Scope Form::scope() const {
  Scope scope = Scope::Dispatch;
  for (const Term &term : terms())
    scope = std::min<Scope>(scope, term.scope);
  return scope;
}

int32_t Form::factorOf(const void *atom) const {
  for (const Term &term : terms())
    if (term.atom == atom)
      return term.factor;
  return 0;
}

std::optional<Form> Form::rebased(Term own) const { return gather(terms(), exact, own); }

bool Form::hasSameDivergentTerms(const Form &other) const {
  return count_if(terms(), diverges) == count_if(other.terms(), diverges) &&
         all_of(terms(), [&](const Term &term) {
           return !diverges(term) || is_contained(other.terms(), term);
         });
}

bool Form::isSameSum(const Form &other) const {
  return constant == other.constant && size == other.size &&
         all_of(terms(), [&](const Term &term) { return is_contained(other.terms(), term); });
}

bool Form::operator==(const Form &other) const { return isSameSum(other) && exact == other.exact; }

std::optional<Form> addMultiple(const Form &a, int64_t factor, const Form &b, unsigned width,
                                Exactness exact, const Term &own) {
  exact.asSigned &= a.exact.asSigned && b.exact.asSigned;
  exact.asUnsigned &= a.exact.asUnsigned && b.exact.asUnsigned;
  SmallVector<Term, 2 * Form::capacity> terms;
  bool fits = true;
  const auto add = [&](Term term, Range::Wide sum) {
    const int64_t wrapped = SignExtend64(uint64_t(sum), width);
    if (wrapped != sum && diverges(term))
      exact = {};
    fits &= isInt<32>(wrapped);
    term.factor = wrapped;
    if (wrapped != 0)
      terms.push_back(term);
  };
  for (Term term : a.terms()) {
    Range::Wide sum = term.factor;
    for (const Term &other : b.terms())
      if (other.atom == term.atom) {
        sum += Range::Wide(factor) * other.factor;
        // One side may have taken the atom for uniform when it claimed to be exact.
        if (term.scope != other.scope)
          exact = {};
        term.scope = std::min<Scope>(term.scope, other.scope);
      }
    add(term, sum);
  }
  for (const Term &term : b.terms())
    if (a.factorOf(term.atom) == 0)
      add(term, Range::Wide(factor) * term.factor);
  if (!fits)
    return std::nullopt;
  if (terms.size() > Form::capacity)
    return gather(terms, exact, own);

  Form sum{SignExtend64(uint64_t(a.constant) + uint64_t(factor) * b.constant, width), exact,
           uint8_t(terms.size())};
  copy(terms, sum.storage.begin());
  return sum;
}

} // namespace lanewise::uniformity
