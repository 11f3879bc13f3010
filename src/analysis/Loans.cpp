#include "analysis/Loans.h"

#include "analysis/Engine.h"
#include "analysis/SlotAccesses.h"

using namespace llvm;

namespace lanewise::uniformity {
namespace {

static_assert(lentBytes == 4 * std::numeric_limits<decltype(Loan::words)>::digits);

/// Returns the words that hold any of the bytes, which lie within `lentBytes`.
uint64_t wordsOf(uint64_t begin, uint64_t end) {
  return maskTrailingOnes<uint64_t>(divideCeil(end, 4)) & maskTrailingZeros<uint64_t>(begin / 4);
}

/// Returns the loan that the pointer points into, and how many bytes into it.
std::pair<Loan, uint64_t> borrowedAt(const Value &pointer, const Engine &engine) {
  const DataLayout &layout = engine.function.getDataLayout();
  APInt offset(layout.getIndexTypeSizeInBits(pointer.getType()), 0);
  const auto *parameter = dyn_cast<Argument>(
      pointer.stripAndAccumulateConstantOffsets(layout, offset, /*AllowNonInbounds=*/true));
  if (!parameter || offset.uge(lentBytes))
    return {};
  return {engine.context.arguments[parameter->getArgNo()].loan, offset.getZExtValue()};
}

} // namespace

Loan loanThrough(const Use &argument, Engine &engine) {
  const ArrayRef<Slots::Lent> cells = engine.defs.slots.lentBy(argument);
  if (cells.empty())
    return {};
  Loan loan{allParts};
  for (const Slots::Lent &cell : cells) {
    const Scope scope =
        engine.factAt(engine.defs.operandOf(cell.version), engine.defs.siteOf(argument)).scope;
    if (scope == Scope::None)
      loan.words &= ~wordsOf(cell.begin, cell.end);
    else
      loan.scope = std::min(loan.scope, scope);
  }
  return loan;
}

Scope scopeOfBorrowed(const LoadInst &load, const Engine &engine) {
  if (load.getType()->isScalableTy() ||
      none_of(engine.context.arguments, [](const auto &each) { return each.loan.words != 0; }))
    return Scope::None;
  const auto [loan, begin] = borrowedAt(*load.getPointerOperand(), engine);
  const uint64_t end = begin + load.getDataLayout().getTypeStoreSize(load.getType());
  return loan.words != 0 && end <= lentBytes && (wordsOf(begin, end) & ~loan.words) == 0
             ? loan.scope
             : Scope::None;
}

} // namespace lanewise::uniformity
