// The transfer functions beyond LLVM's: each definition gets a whole Fact, not just a scope.
#include "analysis/Algebra.h"
#include "analysis/FactTable.h"
#include "analysis/Identities.h"
#include "analysis/Ids.h"
#include "analysis/Quotients.h"
#include "analysis/Reachability.h"
#include "analysis/Summaries.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;

namespace lanewise::uniformity {
namespace {

/// How many levels of operands `agreement` compares.
constexpr unsigned agreementLimit = 4;
/// A merge that has changed this often keeps only its scope, which bounds the iteration.
constexpr unsigned changeLimit = 16;

/// Narrows the range by the instruction's `range` metadata or attribute.
void applyStatedRange(const Instruction &instruction, Fact &fact) {
  if (!isa<LoadInst, CallBase>(instruction) || fact.width() == 0)
    return;
  std::optional<ConstantRange> stated;
  if (const MDNode *node = instruction.getMetadata(LLVMContext::MD_range))
    stated = getConstantRangeFromMetadata(*node);
  else if (const auto *call = dyn_cast<CallBase>(&instruction))
    stated = call->getRange();
  if (stated)
    fact.range = fact.range.intersectedWith(Range::of(*stated));
}

/// Transfers the fact of a callee's return value to the call: its range, its varying parts, and its
/// affine form with the call's arguments in place of the parameters.
void applyResult(const CallBase &call, const Fact &returned, ArrayRef<Fact> arguments, Fact &fact) {
  fact.range = returned.range;
  if (fact.isUniform())
    return;
  fact.varying = returned.varying;
  fact.hasExemptLanes = true;
  if (fact.width() == 0)
    return;
  std::optional<AffineForm> sum = AffineForm();
  const Term self = fact.residual(&call, Scope::Subgroup);
  for (const Term &term : returned.form.terms()) {
    if (term.scope != Scope::None)
      continue;
    const Function &callee = *call.getCalledFunction();
    const auto *parameter =
        find_if(callee.args(), [&](const Argument &each) { return &each == term.atom; });
    if (parameter == callee.arg_end() || parameter->hasPassPointeeByValueCopyAttr() ||
        arguments[parameter->getArgNo()].width() < fact.width())
      return;
    sum = addMultiple(*sum, term.factor, arguments[parameter->getArgNo()].form, fact.width(), {},
                      self);
    if (!sum)
      return;
  }
  fact.setForm(sum->rebased(self), &call);
}

/// A phi in a loop's header that `increment` changes by the constant `step` on every back edge.
struct Induction {
  MergeInput start;
  const Instruction *increment;
  int64_t step;
};

class RefinedRules final : public Engine {
public:
  using Engine::Engine;

  Fact factOf(DefId id) const override { return facts[id]; }
  Fact factAt(const OperandRef &operand, const UseSite &site) override {
    return facts.at(operand, site);
  }
  bool isReached(NodeId node) const override { return reachability.isReached(node); }

private:
  Fact factAt(const Value *value, const UseSite &site) {
    return facts.at(defs.operandOf(value), site);
  }
  Fact factAt(VersionId version, const UseSite &site) {
    return facts.at(defs.operandOf(version), site);
  }

  const void *atomOf(DefId def) const {
    return defs[def].value ? static_cast<const void *>(defs[def].value) : &defs[def];
  }

  Scope update(DefId id) override {
    const Def &def = defs[id];
    if (!reachability.isReached(def.node))
      return Scope::Dispatch;
    Fact fact;
    if (const auto *argument = dyn_cast_or_null<Argument>(def.value)) {
      const CallContext::Passed &passed = context.arguments[argument->getArgNo()];
      fact = Fact::opaque(argument, passed.scope, wholeFunction,
                          widthOf(*argument->getType(), layout));
      fact.sharing = passed.sharing;
      fact.hasExemptLanes =
          !argument->hasAttribute(Attribute::NoUndef) && !isOnlyLaunched(function);
    } else if (defs.isMerge(id)) {
      fact = factOfMerge(id);
    } else {
      fact = def.value ? factOfInstruction(id) : factOfVersion(id);
    }
    if (def.value && def.value->getType()->isPointerTy() && !model.isGeneric(*def.value->getType()))
      fact.sharing = model.sharingOf(*def.value->getType());
    fact.settle(atomOf(id));
    facts.set(id, fact);
    return fact.scope;
  }

  Fact factOfInstruction(DefId id) {
    const auto &instruction = *cast<Instruction>(defs[id].value);
    const UseSite site{defs[id].node};
    const CycleId level = defs.levelOf(id);
    if (const Value *same = instruction.isTerminator() ? conditionOf(instruction) : nullptr) {
      const Fact condition = factAt(same, site);
      reachability.leave(site.node, condition.range);
      return Fact::opaque(&instruction, condition.scope, level, 0);
    }
    if (instruction.isTerminator())
      reachability.leave(site.node, Range());

    const auto *call = dyn_cast<CallBase>(&instruction);
    SmallVector<Fact, 3> operands;
    Scope scope = Scope::Dispatch;
    CycleId home = wholeFunction;
    IdStride stride;
    bool hasExemptLanes = false;
    for (const Use &use : instruction.operands()) {
      if (call && call->isCallee(&use) && isa<Function, InlineAsm>(use))
        continue;
      const Fact &operand = operands.emplace_back(factAt(use.get(), site));
      scope = std::min(scope, operand.scope);
      home = std::max(home, operand.home);
      stride = stride.commonWith(operand.idStride);
      hasExemptLanes |= operand.hasExemptLanes;
    }

    Bounds bounds = model.boundsOf(instruction, target);
    std::optional<Fact> returned;
    if (const auto *load = dyn_cast<LoadInst>(&instruction)) {
      const Slots::Read *read = defs.slots.readBy(instruction);
      if (read && read->isWhole && defs.operandOf(read->versions.front()).def != none)
        return factAt(read->versions.front(), site);
      bounds.atMost =
          scopeOfContents(instruction, *load->getPointerOperand(), operands[0], site.node);
      const Scope borrowed = scopeOfBorrowed(*load, *this);
      bounds.atMost = std::max(bounds.atMost, borrowed);
      hasExemptLanes |= read || borrowed != Scope::None;
    } else if (const auto *copy = dyn_cast<MemTransferInst>(&instruction)) {
      bounds.atMost = scopeOfContents(instruction, *copy->getRawSource(), operands[1], site.node);
    } else if (isa<FreezeInst>(instruction)) {
      if (isGuaranteedNotToBeUndefOrPoison(instruction.getOperand(0)))
        return operands[0];
      if (std::exchange(hasExemptLanes, false))
        bounds.atMost = Scope::None;
    } else if (isBuiltinCall(instruction, BuiltinId::SubGroupShuffle) && operands[1].isUniform()) {
      bounds.atLeast = Scope::Subgroup;
    } else if (call && !call->getType()->isVoidTy() && bounds.apply(scope) != Scope::Dispatch) {
      returned = resultOfCall(*call);
      bounds.atLeast = std::max(bounds.atLeast, returned ? returned->scope : Scope::None);
      hasExemptLanes |= returned && returned->isUniform();
    }

    Fact fact = Fact::opaque(&instruction, bounds.apply(scope), bounds.isPure ? home : level,
                             widthOf(*instruction.getType(), layout));
    fact.hasExemptLanes = hasExemptLanes;
    if (!fact.isUniform() && bounds.atMost != Scope::None)
      fact.idStride = stride;
    if (isa<GetElementPtrInst, AddrSpaceCastInst>(instruction))
      fact.sharing = operands[0].sharing;
    if (bounds.isPure) {
      if (const Value *same = equivalentOf(instruction)) {
        Fact other = factAt(same, site);
        other.hasExemptLanes |= hasExemptLanes || other.scope > fact.scope;
        if (other.scope >= fact.scope)
          return other;
      }
      applyAlgebra(instruction, operands, layout, fact);
      if (fact.scope != Scope::Dispatch) {
        applyIdentities(instruction, [&](const Value *value) { return factAt(value, site); }, fact);
        if (const auto *test = dyn_cast<ICmpInst>(&instruction))
          fact.raiseForm(scopeOfInductionTest(*test, site), test);
        // These rules read a loop's back edge, so they need a merge's bound on the iteration.
        if (facts.changesOf(id) < changeLimit)
          applyQuotients(instruction, operands, *this, facts, site, fact);
      }
    }
    if (returned)
      applyResult(*call, *returned, operands, fact);
    if (call)
      applyIds(*call, model.builtinFor(*call), context.geometry, fact);
    applyStatedRange(instruction, fact);
    return fact;
  }

  /// Returns the scope of the contents at a uniform address. Private memory is divergent unless it
  /// is a slot, whose stores are known.
  Scope scopeOfContents(const Instruction &reader, const Value &address, const Fact &pointer,
                        NodeId node) {
    const Slots::Read *read = defs.slots.readBy(reader);
    if (!read)
      return model.scopeOfRead(reader, address, pointer.sharing);
    Scope scope = Scope::Dispatch;
    for (const VersionId version : read->versions)
      scope = std::min(scope, factAt(version, {node}).scope);
    return scope;
  }

  Fact factOfVersion(DefId id) {
    const CellVersion &version = defs.slots.versions[defs[id].version];
    const UseSite site{defs[id].node};
    if (version.kind == CellVersion::Stored)
      return factAt(cast<StoreInst>(version.writer)->getValueOperand(), site);
    // A store's or a copy's scope covers where and what it writes. Another call may write anything.
    Scope scope = isa<StoreInst, MemIntrinsic>(version.writer) ? factAt(version.writer, site).scope
                                                               : Scope::None;
    if (version.kind == CellVersion::Updated)
      scope = std::min(scope, factAt(version.previous, site).scope);
    Fact fact = Fact::opaque(atomOf(id), scope, defs.levelOf(id),
                             version.type ? widthOf(*version.type, layout) : 0);
    fact.hasExemptLanes = true;
    return fact;
  }

  std::optional<Induction> inductionOf(DefId id, ArrayRef<MergeInput> inputs) {
    using namespace PatternMatch;
    const auto *phi = cast_or_null<PHINode>(defs[id].value);
    if (!headsOrderlyLoop(id) || !phi->getType()->isIntegerTy() ||
        widthOf(*phi->getType(), layout) == 0)
      return std::nullopt;
    // The edges from outside the loop come before its back edges.
    const Value *next = inputs.back().operand.value;
    const APInt *step = nullptr;
    const bool subtracts = match(next, m_Sub(m_Specific(phi), m_APInt(step)));
    if (!(subtracts || match(next, m_Add(m_Specific(phi), m_APInt(step)))) ||
        step->isMinSignedValue() ||
        !all_of(inputs.drop_front(),
                [&](const MergeInput &input) { return input.operand.value == next; }) ||
        inputs.front().operand.isUndefined())
      return std::nullopt;
    return Induction{inputs.front(), cast<Instruction>(next),
                     subtracts ? -step->getSExtValue() : step->getSExtValue()};
  }

  /// An induction variable has the affine form `start + step * k`. The iteration's number k is
  /// uniform inside the loop, and its atom is the loop's header.
  Fact factOfInduction(const PHINode &phi, CycleId level, const Induction &induction) {
    Fact fact = factAt(induction.start.operand, induction.start.site);
    fact.home = level;
    const Instruction &add = *induction.increment;
    const int64_t step = induction.step;
    const Range start = fact.range;
    fact.range = Range::any(start.width);
    const uint64_t kept =
        maskTrailingOnes<uint64_t>(std::min<unsigned>(countr_zero(uint64_t(step)), start.width));
    fact.range.zeros = start.zeros & kept;
    fact.range.ones = start.ones & kept;
    if (add.hasNoSignedWrap())
      (step < 0 ? fact.range.high : fact.range.low) = step < 0 ? start.high : start.low;
    fact.range = fact.range.tightened();
    if ((fact.varying & start.mask() & ~kept) != 0)
      fact.varying |= -fact.varying;
    AffineForm count = AffineForm::of({phi.getParent(), 1, level, Scope::Dispatch});
    fact.setForm(addMultiple(fact.form, step, count, start.width,
                             {add.hasNoSignedWrap(), add.hasNoUnsignedWrap()},
                             fact.residual(&phi, Scope::Dispatch)),
                 &phi);
    return fact;
  }

  /// In `for (i = local_id; i < 1024; i += 256)` with groups of 256, `i < 1024` depends only on the
  /// iteration's number: i starts below the step, and the bound is a multiple of the step. That
  /// holds until i wraps, and after that too if the step is a power of two.
  Scope scopeOfInductionTest(const ICmpInst &test, const UseSite &site) {
    const auto *phi = dyn_cast<PHINode>(test.getOperand(0));
    const auto *bound = dyn_cast<ConstantInt>(test.getOperand(1));
    const bool isLess = ICmpInst::isLT(test.getPredicate());
    if (!phi || !bound || !(isLess || ICmpInst::isGE(test.getPredicate())) || bound->isNegative() ||
        bound->uge(INT32_MAX))
      return Scope::None;
    const DefId id = defs.operandOf(phi).def;
    const std::optional<Induction> induction = inductionOf(id, defs.inputsOf(id));
    if (!induction || induction->increment->getOpcode() != Instruction::Add)
      return Scope::None;
    const Range start = factAt(induction->start.operand, induction->start.site).range;
    const int64_t step = induction->step, limit = bound->getSExtValue();
    if (start.low < 0 || start.high >= step || limit % step != 0)
      return Scope::None;
    const CycleId loop = defs.levelOf(id);
    const auto exitsAtBound = [&](const User *user) {
      const auto *branch = dyn_cast<BranchInst>(user);
      const NodeId node = branch ? graph.nodeOf(branch->getParent()) : none;
      return node != none && graph.dominates(node, graph.cycles[loop].latch) &&
             !graph.contains(loop, graph.nodeOf(branch->getSuccessor(isLess ? 1 : 0)));
    };
    const bool cannotWrap =
        induction->increment->hasNoSignedWrap() ||
        (induction->increment->hasNoUnsignedWrap() && test.isUnsigned()) ||
        (step <= maxIntN(start.width) - limit && any_of(test.users(), exitsAtBound));
    if (!cannotWrap && !isPowerOf2_64(step) && !summaries.options.assumesUsualLaunch)
      return Scope::None;
    return control.cross(loop, defs[id].node, site).split.scope;
  }

  /// Returns the scope within which two values are equal, if each lane has computed one of them.
  /// With `u + 1` computed in both arms of a divergent branch, their phi is as uniform as u.
  Scope agreement(const OperandRef &a, const OperandRef &b, NodeId node, unsigned depth) {
    if (a == b)
      return facts.isKnown(a) ? factAt(a, {node}).scope : Scope::Dispatch;
    const auto *first = dyn_cast_or_null<Instruction>(a.value);
    const auto *second = dyn_cast_or_null<Instruction>(b.value);
    if (!first || !second || depth == agreementLimit || !first->isSameOperationAs(second) ||
        !first->hasSameSubclassOptionalData(second) || isa<PHINode>(first))
      return Scope::None;
    const Bounds bounds = model.boundsOf(*first, target);
    if (const auto *address = dyn_cast<GetElementPtrInst>(first);
        !bounds.isPure || (address && address->getSourceElementType() !=
                                          cast<GetElementPtrInst>(second)->getSourceElementType()))
      return Scope::None;
    const auto compare = [&](bool swapped) {
      Scope scope = bounds.atMost;
      for (unsigned index = 0; index < first->getNumOperands() && scope != Scope::None; ++index)
        scope = std::min(
            scope,
            agreement(defs.operandOf(first->getOperand(index)),
                      defs.operandOf(second->getOperand(swapped && index < 2 ? 1 - index : index)),
                      node, depth + 1));
      return scope;
    };
    const Scope scope = compare(false);
    return scope == Scope::None && first->isCommutative() ? compare(true) : scope;
  }

  Fact factOfMerge(DefId id) {
    const Def &def = defs[id];
    const void *self = atomOf(id);
    const CycleId level = defs.levelOf(id);
    const auto *phi = cast_or_null<PHINode>(def.value);
    Type *type = phi                   ? phi->getType()
                 : def.version != none ? defs.slots.versions[def.version].type
                                       : function.getReturnType();
    const unsigned width = type ? widthOf(*type, layout) : 0;

    if (const Value *only = phi ? phi->hasConstantValue() : nullptr;
        only && phi->getNumIncomingValues() > 1)
      return factAt(only, {def.node});
    SmallVector<MergeInput, 4> inputs = defs.inputsOf(id);
    if (const std::optional<Induction> induction = inductionOf(id, inputs))
      return factOfInduction(*phi, level, *induction);

    std::optional<Fact> merged;
    const auto add = [&](Fact fact) {
      fact.home = level;
      if (merged)
        merged->unite(fact, self);
      else
        merged = fact;
    };
    bool hasUndefined = false, comesAround = false;
    for (MergeInput &input : inputs) {
      comesAround |= input.site.node >= def.node;
      // An edge that no lane takes brings no more than poison. A back edge counts from the start,
      // since a constant that it added later would be widened.
      if (input.site.node < def.node && !reachability.isTaken(input.site)) {
        input.operand = {PoisonValue::get(Type::getInt1Ty(function.getContext())), none};
        continue;
      }
      // A lane that brings poison is exempt. One that brings `undef`, from an unset variable, is
      // not: code that keeps one copy of a uniform value might take the copy from that lane.
      hasUndefined |= input.operand.isUndefined();
      if (input.operand.isPoison() || !facts.isKnown(input.operand))
        continue;
      // `undef` and a by-value argument's first contents have no atom, so they use the merge's.
      Fact fact = (input.operand.value && !input.operand.isUndefined()) || input.operand.def != none
                      ? factAt(input.operand, input.site)
                      : Fact::opaque(self, Scope::Dispatch, level, width);
      if (input.operand.isUndefined())
        fact.sharing = Scope::Dispatch;
      if (const Value *equal = phi && !fact.isUniform() && !type->isPointerTy()
                                   ? Constraints::equalOnEdge(*input.operand.value,
                                                              *graph.nodes[input.site.node].block,
                                                              *input.site.successor)
                                   : nullptr;
          equal && !isa<UndefValue>(equal) && facts.isKnown(defs.operandOf(equal))) {
        if (const Fact other = factAt(equal, input.site); other.isUniform()) {
          input.operand = defs.operandOf(equal);
          fact = other;
        }
      }
      add(fact);
    }
    if (!merged)
      return Fact::opaque(self, Scope::Dispatch, level, width);

    // `undef` may be taken to equal the other inputs, but it shares none of their affine terms.
    if (hasUndefined)
      merged->setForm(std::nullopt, self);
    control.forEachJoin(inputs, [&](ArrayRef<MergeInput> joined, const Split &split) {
      const OperandRef *first = nullptr;
      Scope agreed = Scope::Dispatch;
      bool areSame = true;
      for (const MergeInput &input : joined) {
        if (input.operand.isPoison() || agreed == Scope::None)
          continue;
        if (first) {
          areSame &= *first == input.operand;
          agreed = std::min(agreed, agreement(*first, input.operand, def.node, 0));
        } else {
          first = &input.operand;
        }
      }
      areSame = areSame && all_of(joined, [&](const MergeInput &input) {
                  return input.operand.isPoison() || input.operand == *first;
                });
      // Every edge brings the same value, but one edge's constraints do not hold at the join.
      if (areSame && first && first->def != none && facts.isKnown(*first) && agreed == Scope::None)
        add(factAt(*first, {def.node}));
      else
        merged->choose(std::max(split.scope, agreed), self);
    });
    merged->choose(control.lockstepOf(level).scope, self);
    if (hasUndefined) {
      merged->setForm(std::nullopt, self);
      merged->range = Range::any(width);
      merged->varying = merged->isUniform() ? 0 : allParts;
      merged->hasExemptLanes = true;
    }

    if (comesAround && facts.changesOf(id) != 0) {
      const Fact &before = facts[id];
      merged->unite(before, self);
      merged->range = merged->range.widenedFrom(before.range);
      if (width != 0 && (merged->varying & merged->range.mask()) != before.varying)
        merged->varying |= -merged->varying;
      if (facts.changesOf(id) >= changeLimit)
        return Fact::opaque(self, merged->scope, level, width);
    }
    return *merged;
  }

  std::optional<Fact> resultOfCall(const CallBase &call) {
    const Function *callee = call.getCalledFunction();
    if (!callee || !hasKnownBody(*callee) || model.builtinFor(call))
      return std::nullopt;
    const CallContext passed = *contextOf(call);
    if (callee == &function && passed == context) {
      isRecursive = true;
      return Fact::opaque(&call, assumedResult, wholeFunction, widthOf(*call.getType(), layout));
    }
    const Engine *engine = summaries.forCall(*callee, passed);
    return engine ? std::optional(engine->returned()) : std::nullopt;
  }

  const DataLayout &layout = function.getDataLayout();
  FactTable facts{*this};
  Reachability reachability{defs, worklist};
};

} // namespace

std::unique_ptr<Engine> withRefinedRules(const Function &function, const CallContext &context,
                                         Summaries &summaries) {
  return std::make_unique<RefinedRules>(function, context, summaries);
}

} // namespace lanewise::uniformity
