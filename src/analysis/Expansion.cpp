#include "analysis/Expansion.h"

#include "analysis/Identities.h"

#include <llvm/IR/Operator.h>

using namespace llvm;

namespace lanewise::uniformity {
namespace {

constexpr unsigned instructionLimit = 64;

Reading otherThan(Reading reading) {
  return reading == Reading::Signed ? Reading::Unsigned : Reading::Signed;
}

Interval intervalOf(const Range &range, Reading reading, unsigned shift = 0) {
  if (reading == Reading::Signed)
    return Interval::clamped(range.low >> shift, range.high >> shift);
  return Interval::clamped(range.unsignedLow() >> shift, range.unsignedHigh() >> shift);
}

/// What the instruction's flags promise. An `or` of disjoint bits is a sum without any carry.
Exactness promiseOf(const BinaryOperator &operation) {
  if (const auto *disjoint = dyn_cast<PossiblyDisjointInst>(&operation))
    return {disjoint->isDisjoint(), disjoint->isDisjoint()};
  return {operation.hasNoSignedWrap(), operation.hasNoUnsignedWrap()};
}

} // namespace

Expansion::Expansion(Engine &engine, FactTable &facts, const UseSite &site)
    : symbols(engine.context.geometry), engine(engine), facts(facts), site(site),
      budget(instructionLimit) {}

Fact Expansion::factOf(const Value &value) {
  const Fact fact = facts.at(engine.defs.operandOf(&value), site);
  home = std::max(home, fact.home);
  return fact;
}

bool Expansion::assumesNoWrap(const Value &value) const {
  return engine.context.geometry.hasSmallIndices && value.getType()->getIntegerBitWidth() >= 32;
}

Polynomial Expansion::of(const Value &value, Reading reading) {
  if (!value.getType()->isIntegerTy() || value.getType()->getIntegerBitWidth() > 64 ||
      isa<UndefValue>(value))
    return Polynomial::invalid();
  const Fact fact = factOf(value);
  if (&value == counter) {
    if (fact.range.isNonNegative() || assumesNoWrap(value))
      reading = counterReading;
    return symbols.named(counter, reading == Reading::Signed, intervalOf(fact.range, reading),
                         Scope::None);
  }
  if (const auto *instruction = dyn_cast<Instruction>(&value); instruction && budget != 0) {
    --budget;
    if (Polynomial sum = ofInstruction(*instruction, fact, reading); sum.isValid())
      return sum;
  }
  return whole(value, fact.range, fact.scope, reading);
}

/// Known low bits go into the coefficient, so that `n & -256` shows as a multiple of 256.
Polynomial Expansion::whole(const Value &value, const Range &range, Scope scope, Reading reading) {
  if (range.isNonNegative())
    reading = Reading::Signed;
  if (range.constant())
    return Polynomial({intervalOf(range, reading).low});
  const unsigned zeros = std::min(range.trailingZeros(), 24U);
  return Polynomial({int64_t(1) << zeros}) * symbols.named(&value, reading == Reading::Signed,
                                                           intervalOf(range, reading, zeros),
                                                           scope);
}

Polynomial Expansion::ofInstruction(const Instruction &instruction, const Fact &fact,
                                    Reading reading) {
  if (const Value *same = equivalentOf(instruction))
    return of(*same, reading);
  if (const auto *call = dyn_cast<CallBase>(&instruction))
    return ofQuery(*call, fact);
  if (const auto *cast = dyn_cast<CastInst>(&instruction))
    return ofCast(*cast, reading);
  if (const auto *operation = dyn_cast<BinaryOperator>(&instruction))
    return ofArithmetic(*operation, fact.range, reading);
  const auto *phi = dyn_cast<PHINode>(&instruction);
  return phi ? ofCounter(*phi, reading) : Polynomial::invalid();
}

Polynomial Expansion::ofQuery(const CallBase &call, const Fact &fact) {
  const Builtin *builtin = engine.model.builtinFor(call);
  if (!builtin || builtin->kind != BuiltinKind::Query || !fact.range.isNonNegative())
    return Polynomial::invalid();
  const unsigned dimension = spellingOf(call).dimension.value_or(3);
  if (dimension > 2)
    return Polynomial::invalid();
  if (builtin->id == BuiltinId::LocalId) {
    symbols.narrowLocalId(dimension, intervalOf(fact.range, Reading::Signed), fact.scope);
    return symbols.localId(dimension);
  }
  const bool isAligned = engine.context.geometry.hasAlignedIds;
  const auto groups = [&](int64_t least) {
    return symbols.localSize(dimension) *
           symbols.named(&call, true, {least, INT32_MAX}, Scope::WorkGroup);
  };
  if (builtin->id == BuiltinId::LocalSize ||
      (isAligned && builtin->id == BuiltinId::EnqueuedLocalSize))
    return symbols.localSize(dimension);
  if (isAligned && builtin->id == BuiltinId::GlobalId)
    return groups(0) + symbols.localId(dimension);
  return isAligned && builtin->id == BuiltinId::GlobalSize ? groups(1) : Polynomial::invalid();
}

Polynomial Expansion::ofCast(const CastInst &cast, Reading reading) {
  const Value &source = *cast.getOperand(0);
  if (!isa<SExtInst, ZExtInst, TruncInst>(cast) || source.getType()->getIntegerBitWidth() > 64)
    return Polynomial::invalid();
  if (isa<ZExtInst>(cast))
    return of(source, cast.hasNonNeg() ? Reading::Signed : Reading::Unsigned);
  const Range range = factOf(source).range;
  const unsigned width = cast.getType()->getIntegerBitWidth();
  const bool fits = reading == Reading::Signed
                        ? isIntN(width, range.low) && isIntN(width, range.high)
                        : range.isNonNegative() && isUIntN(width, range.high);
  if (fits)
    return of(source, Reading::Signed);
  if (!assumesNoWrap(cast))
    return Polynomial::invalid();
  const Polynomial sum = of(source, Reading::Signed);
  return reading == Reading::Signed || symbols.isNonNegative(sum) ? sum : Polynomial::invalid();
}

Polynomial Expansion::ofArithmetic(const BinaryOperator &operation, const Range &range,
                                   Reading reading) {
  using enum Instruction::BinaryOps;
  const Instruction::BinaryOps opcode = operation.getOpcode();
  if (!is_contained({Add, Sub, Mul, Shl, Or}, opcode))
    return Polynomial::invalid();
  const Value &left = *operation.getOperand(0), &right = *operation.getOperand(1);
  Range second = factOf(right).range;
  if (opcode == Shl) {
    const auto *count = dyn_cast<ConstantInt>(&right);
    if (!count || count->uge(range.width - 1))
      return Polynomial::invalid();
    second = Range::exactly(range.width, int64_t(1) << count->getZExtValue());
  }
  const Exactness promised = promiseOf(operation);
  const Exactness proven =
      opcode == Or ? Exactness()
                   : exactnessOf(opcode == Shl ? Mul : opcode, factOf(left).range, second);
  const auto isExact = [&](Reading each) {
    return each == Reading::Signed ? promised.asSigned || proven.asSigned
                                   : promised.asUnsigned || proven.asUnsigned;
  };
  if (!isExact(reading) && range.isNonNegative() && isExact(otherThan(reading)))
    reading = otherThan(reading);
  const bool isAssumed = !isExact(reading);
  if (isAssumed && (opcode == Or || !assumesNoWrap(operation)))
    return Polynomial::invalid();

  // An unsigned `x + -1` is a subtraction, and not a sum that is assumed to stay small.
  const auto operand = [&](const Value &value) {
    return of(value, isAssumed && isa<ConstantInt>(value) ? Reading::Signed : reading);
  };
  const Polynomial a = operand(left), b = opcode == Shl ? Polynomial({second.low}) : operand(right);
  const Polynomial result = opcode == Sub ? a - b : opcode == Mul || opcode == Shl ? a * b : a + b;
  // Programs do let an unsigned difference wrap, as in `id - first < count`.
  return !isAssumed || reading == Reading::Signed || symbols.isNonNegative(result)
             ? result
             : Polynomial::invalid();
}

/// If each iteration adds a uniform multiple of some step, the counter is its start plus a uniform
/// multiple of that step. What is added may change from one iteration to the next.
Polynomial Expansion::ofCounter(const PHINode &phi, Reading reading) {
  const DefId id = engine.defs.operandOf(&phi).def;
  const CycleId loop = engine.defs.levelOf(id);
  if (!engine.headsOrderlyLoop(id))
    return Polynomial::invalid();
  const SmallVector<MergeInput, 4> inputs = engine.defs.inputsOf(id);
  if (inputs.size() < 2 || inputs.size() != phi.getNumIncomingValues())
    return Polynomial::invalid();
  // With a `continue`, there are several back edges. They must all bring one value of this loop,
  // which is then read where it is defined, since each edge has constraints of its own.
  const OperandRef &next = inputs.back().operand;
  const bool hasOneLatch = inputs.size() == 2;
  if (!hasOneLatch && (next.def == none || engine.defs.levelOf(next.def) != loop ||
                       any_of(drop_begin(inputs), [&](const MergeInput &input) {
                         return input.operand.value != next.value ||
                                input.site.node < engine.defs[id].node;
                       })))
    return Polynomial::invalid();
  Polynomial start = of(*inputs.front().operand.value, reading);
  // As at any merge, a back edge that has not been evaluated yet adds nothing so far.
  if (!facts.isKnown(next))
    return start;

  Expansion atLatch(engine, facts,
                    hasOneLatch ? inputs.back().site : UseSite{engine.defs[next.def].node});
  atLatch.counter = &phi;
  atLatch.counterReading = reading;
  atLatch.budget = budget;
  const Polynomial before = atLatch.of(phi, reading);
  const Polynomial added = atLatch.of(*next.value, reading) - before;
  budget = atLatch.budget;
  const Scope scope = std::min(atLatch.symbols.scopeOf(added),
                               engine.control.cross(loop, engine.defs[id].node, site).split.scope);
  if (scope == Scope::None)
    return Polynomial::invalid();
  const Interval steps{atLatch.symbols.isNonNegative(added) ? 0 : -Interval::infinite};
  return start +
         Polynomial(Symbols::commonStep(added)) * symbols.named(nullptr, true, steps, scope);
}

} // namespace lanewise::uniformity
