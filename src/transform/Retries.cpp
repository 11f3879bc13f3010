#include "transform/Retries.h"

#include "analysis/WarpMasks.h"
#include "transform/Iterations.h"

using namespace llvm;

namespace lanewise {
namespace {

/// The blocks that the search may visit, on all paths together.
constexpr unsigned mostSteps = 1000;

/// Searches for a path round the loop on which no compare-and-swap fails. It follows the values of
/// phis along each path, since `a && b` and flags such as `repeat` are still phis.
class PathSearch {
public:
  explicit PathSearch(const Loop &loop) : loop(loop) {}

  bool repeatsFrom(const BasicBlock &block) {
    if (++steps > mostSteps)
      return true;
    if (any_of(block, [&](const Instruction &each) { return makesProgress(each); }))
      return false;
    path.push_back(&block);
    const bool repeats = any_of(waysOut(block), [&](const BasicBlock *next) {
      return next == loop.getHeader() ||
             (loop.contains(next) && !is_contained(path, next) && repeatsFrom(*next));
    });
    path.pop_back();
    return repeats;
  }

private:
  /// Whether it expects what was last read from memory, and so succeeds unless that has changed.
  bool isRetry(const Value &value) const {
    const auto *swap = dyn_cast<AtomicCmpXchgInst>(&value);
    if (!swap)
      return false;
    const auto expected = sourcesOf(*swap->getCompareOperand(), loop, /*carried=*/true);
    return !expected.empty() && all_of(expected, [&](const Value *each) {
      return isa<LoadInst, AtomicCmpXchgInst>(each) && loop.contains(cast<Instruction>(each));
    });
  }

  /// One that may write back what it found can succeed again and again, without changing anything.
  bool makesProgress(const Instruction &swap) const {
    if (!isRetry(swap))
      return false;
    const auto expected = sourcesOf(*swap.getOperand(1), loop, /*carried=*/true);
    return none_of(sourcesOf(*swap.getOperand(2), loop, /*carried=*/true),
                   [&](const Value *each) { return expected.contains(each); });
  }

  /// The value that a phi has on this path, unless an inner loop may give it others. Else null.
  const Value *onPath(const PHINode &phi) const {
    const auto *place = find(path, phi.getParent());
    const bool isHeader = any_of(loop.getLoopsInPreorder(), [&](const Loop *each) {
      return each->getHeader() == phi.getParent();
    });
    return place == path.end() || isHeader ? nullptr : phi.getIncomingValueForBlock(place[-1]);
  }

  /// What the value is a copy of on this path, if every retry succeeds.
  const Value *resolve(const Value *value) const {
    const Value *source = nullptr;
    if (const auto *phi = dyn_cast<PHINode>(value))
      source = onPath(*phi);
    else if (isa<CastInst, FreezeInst>(value))
      source = cast<Instruction>(value)->getOperand(0);
    else if (const auto *field = dyn_cast<ExtractValueInst>(value);
             field && isRetry(*field->getAggregateOperand()))
      source = field->getIndices().front() == 0
                   ? cast<Instruction>(field->getAggregateOperand())->getOperand(1)
                   : ConstantInt::getTrue(value->getContext());
    else if (const auto *choice = dyn_cast<SelectInst>(value))
      if (const std::optional<bool> truth = truthOf(*choice->getCondition()))
        source = choice->getOperand(*truth ? 1 : 2);
    return source ? resolve(source) : value;
  }

  std::optional<bool> truthOf(const Value &value) const {
    const Condition condition = conditionOf(value);
    const Value *resolved = resolve(condition.value);
    std::optional<bool> truth;
    if (const auto *constant = dyn_cast<ConstantInt>(resolved))
      truth = !constant->isZero();
    else if (resolved != condition.value)
      truth = truthOf(*resolved);
    else if (const auto *test = dyn_cast<CmpInst>(resolved);
             test && resolve(test->getOperand(0)) == resolve(test->getOperand(1)))
      truth = (isa<ICmpInst>(test) && test->isTrueWhenEqual()) ||
              (isa<FCmpInst>(test) && (test->getPredicate() & CmpInst::FCMP_OEQ) != 0);
    return truth ? std::optional(*truth != condition.isNegated) : std::nullopt;
  }

  SmallVector<const BasicBlock *> waysOut(const BasicBlock &block) const {
    const auto *branch = dyn_cast<BranchInst>(block.getTerminator());
    if (branch && branch->isConditional())
      if (const std::optional<bool> truth = truthOf(*branch->getCondition()))
        return {branch->getSuccessor(*truth ? 0 : 1)};
    return SmallVector<const BasicBlock *>(successors(&block));
  }

  const Loop &loop;
  SmallVector<const BasicBlock *> path;
  unsigned steps = 0;
};

} // namespace

bool onlyRetries(const Loop &loop) { return !PathSearch(loop).repeatsFrom(*loop.getHeader()); }

SmallSetVector<const Value *, 8> sourcesOf(const Value &value, const Loop &loop, bool carried) {
  SmallSetVector<const Value *, 8> copies, sources;
  copies.insert(&value);
  for (size_t next = 0; next < copies.size(); ++next) {
    const auto *copy = dyn_cast<Instruction>(copies[next]);
    if (!copy || !loop.contains(copy)) {
      sources.insert(copies[next]);
    } else if (const auto *phi = dyn_cast<PHINode>(copy);
               phi && (carried || phi->getParent() != loop.getHeader())) {
      for (const auto [incoming, from] : zip(phi->incoming_values(), phi->blocks()))
        if (phi->getParent() != loop.getHeader() ||
            (loop.contains(from) && !hasUntakenBackEdge(*from)))
          copies.insert(incoming);
    } else if (isa<SelectInst>(copy)) {
      copies.insert_range(drop_begin(copy->operand_values()));
    } else if (isa<CastInst, FreezeInst, ExtractValueInst>(copy)) {
      copies.insert(copy->getOperand(0));
    } else {
      sources.insert(copy);
    }
  }
  return sources;
}

} // namespace lanewise
