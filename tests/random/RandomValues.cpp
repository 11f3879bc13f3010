#include "random/RandomValues.h"

using namespace llvm;

namespace lanewise::test {

void Pool::add(Value *value, bool isCalm) {
  const bool isFlag = value->getType()->isIntegerTy(1);
  (isFlag ? flags : all).push_back(value);
  if (isCalm)
    (isFlag ? calmFlags : calm).push_back(value);
}

Value *RandomValues::recent(const std::vector<Value *> &values) {
  return random.pick(ArrayRef(values).take_back(random.percent(60) ? 3 : values.size()));
}

Value *RandomValues::operand(bool calm) { return recent(calm ? pool.calm : pool.all); }

Value *RandomValues::constant() {
  return builder.getInt32(
      random.percent(70) ? random.below(5)
                         : random.pick<uint32_t>({7, 8, 12, 15, 16, 31, 32, 64, 120, 250, 256,
                                                  65530, 0x7ffffffb, 0x80000000, -16U, -3U, -1U}));
}

Value *RandomValues::maybeConstant(bool calm) {
  return random.percent(50) ? constant() : operand(calm || random.percent(50));
}

/// An i32 or an i64.
Value *RandomValues::id(bool calm) {
  using enum BuiltinId;
  const BuiltinId query = calm ? random.pick({GroupId, GroupId, LocalSize, GlobalOffset, NumGroups})
                               : random.pick({LocalId, LocalId, GlobalId});
  if (resources.subgroupOperations && random.percent(20))
    return createBuiltinCall(
        builder, calm ? random.pick({SubGroupId, SubGroupSize, MaxSubGroupSize}) : SubGroupLocalId);
  return createBuiltinCall(builder, query, builder.getInt32(random.pick({0, 0, 0, 0, 1, 1, 2})));
}

Value *RandomValues::condition(bool calm) {
  const std::vector<Value *> &flags = calm ? pool.calmFlags : pool.flags;
  if (!flags.empty() && random.percent(15))
    return recent(flags);
  if (random.percent(15)) {
    Value *first = condition(calm), *second = condition(calm || random.percent(50));
    return random.percent(25) ? builder.CreateLogicalAnd(first, second)
           : random.percent(25)
               ? builder.CreateLogicalOr(first, builder.CreateNot(second))
               : builder.CreateBinOp(
                     random.pick({Instruction::And, Instruction::Or, Instruction::Xor}), first,
                     second);
  }
  Value *left = operand(calm), *right = maybeConstant(calm);
  if (random.percent(45)) {
    const unsigned mask = random.pick({1, 2, 3, 3, 7});
    left = builder.CreateAnd(left, mask);
    right = builder.CreateAnd(right, mask);
  }
  // What follows a comparison should use what it tested.
  pool.add(left, calm);
  if (random.percent(20)) {
    Value *step = maybeConstant(true);
    left = builder.CreateBinOp(random.pick({Instruction::Add, Instruction::Mul}), left, step);
  }
  const auto predicate =
      random.percent(55) ? random.pick({CmpInst::ICMP_EQ, CmpInst::ICMP_NE})
                         : CmpInst::Predicate(random.between(CmpInst::ICMP_UGT, CmpInst::ICMP_SLE));
  if (random.percent(20))
    std::swap(left, right);
  return builder.CreateICmp(predicate, left, right);
}

Value *RandomValues::arithmetic(bool calm) {
  using enum Instruction::BinaryOps;
  Value *left = operand(calm), *right = maybeConstant(calm);
  if (random.percent(12))
    return builder.CreateBinaryIntrinsic(
        random.pick({Intrinsic::umin, Intrinsic::umax, Intrinsic::smin, Intrinsic::smax}), left,
        right);
  const auto opcode =
      random.pick({Add, Add, Add, Sub, Sub, Mul, Mul, And, Or, Xor, Shl, Shl, LShr, UDiv});
  if (Instruction::isShift(opcode))
    right = random.percent(75) ? builder.getInt32(random.pick({1, 2, 3, 4, 28, 30, 31}))
                               : builder.CreateAnd(right, 31);
  else if (opcode == UDiv)
    right = builder.CreateOr(right, 1);
  return builder.CreateBinOp(opcode, left, right);
}

/// Terms that cancel, or only seem to: one of the two may be from another iteration.
Value *RandomValues::cancellation() {
  Value *x = operand(false), *same = random.percent(70) ? x : operand(false);
  Value *sum = builder.CreateAdd(x, maybeConstant(true));
  pool.add(sum, false);
  using enum Instruction::BinaryOps;
  switch (random.below(7)) {
  case 4: {
    const auto inner = random.pick({Mul, Shl, Xor});
    Value *by = builder.CreateAnd(operand(random.percent(80)), 31);
    Value *left = builder.CreateBinOp(inner, inner == Xor ? x : sum, by);
    Value *right = builder.CreateBinOp(inner, same, inner == Xor ? operand(true) : by);
    return random.percent(30) ? builder.CreateICmpEQ(left, right)
                              : builder.CreateBinOp(random.pick({Sub, Xor}), left, right);
  }
  case 5:
    return builder.CreateBinOp(random.pick({And, Or, Add}), same, builder.CreateNot(x));
  case 6: {
    Value *other = maybeConstant(true);
    Value *equal = builder.CreateICmp(random.pick({CmpInst::ICMP_EQ, CmpInst::ICMP_NE}), x, other);
    return random.percent(50) ? builder.CreateSelect(equal, same, other)
                              : builder.CreateSelect(equal, other, same);
  }
  case 0:
    return builder.CreateSub(sum, same);
  case 1:
    return builder.CreateXor(builder.CreateXor(x, operand(true)), same);
  case 2:
    sum = builder.CreateMul(sum, builder.getInt32(random.between(2, 4)));
    return builder.CreateSub(sum, builder.CreateShl(same, random.between(1, 2)));
  default: {
    Value *flag = builder.CreateICmp(
        CmpInst::Predicate(random.between(CmpInst::ICMP_EQ, CmpInst::ICMP_SLE)), sum, same);
    pool.add(flag, true);
    return builder.CreateZExt(flag, x->getType());
  }
  }
}

/// Drops low or high bits, which may leave what a subgroup or a work-group shares.
Value *RandomValues::coarsened(Value *value) {
  using enum Instruction::BinaryOps;
  const auto number = [&](int64_t n) { return ConstantInt::getSigned(value->getType(), n); };
  const unsigned log = random.between(1, 6);
  const int64_t size = random.percent(80) ? 1 << log : random.pick({3, 5, 12, 24});
  if (random.percent(35))
    value = builder.CreateBinOp(random.pick({Add, Add, Sub, Mul, Xor}), value,
                                number(random.pick({1, 2, 3, 4, 8, 16, -1})));
  switch (random.below(5)) {
  case 0:
    return builder.CreateBinOp(random.pick({LShr, AShr}), value, number(log));
  case 1:
    return builder.CreateBinOp(random.pick({UDiv, SDiv, URem, SRem}), value, number(size));
  case 2:
    return builder.CreateBinOp(random.pick({And, Or}), value,
                               number(random.pick({-size, size - 1, size})));
  case 3: {
    Value *flag =
        builder.CreateICmp(CmpInst::Predicate(random.between(CmpInst::ICMP_EQ, CmpInst::ICMP_SLE)),
                           value, number(random.pick<int64_t>({size, size, size - 1, 0})));
    pool.add(flag, true);
    return flag;
  }
  default: {
    const auto query = [&](BuiltinId builtin, unsigned axis) {
      return builder.CreateTrunc(createBuiltinCall(builder, builtin, builder.getInt32(axis)),
                                 value->getType());
    };
    Value *width = random.percent(50) ? query(BuiltinId::LocalSize, 0) : number(size);
    if (random.percent(25))
      return builder.CreateBinOp(random.pick({UDiv, URem}), value, width);
    Value *row = query(random.pick({BuiltinId::LocalId, BuiltinId::GroupId}), random.below(2));
    Value *linear =
        builder.CreateBinOp(random.pick({Add, Add, Sub}), value, builder.CreateMul(row, width));
    return random.percent(50) ? coarsened(linear) : linear;
  }
  }
}

/// Arithmetic that wraps in a narrow type, and then an extension.
Value *RandomValues::widened(bool calm) {
  Type *narrow = builder.getIntNTy(random.pick({1, 4, 8, 8, 16, 32}));
  Value *value = builder.CreateTrunc(operand(calm), narrow);
  Value *step = builder.CreateTrunc(maybeConstant(true), narrow);
  value = builder.CreateBinOp(random.pick({Instruction::Add, Instruction::Sub, Instruction::Mul}),
                              value, step);
  value = builder.CreateIntCast(value, builder.getInt64Ty(), random.percent(50));
  if (random.percent(30))
    builder.CreateGEP(builder.getInt32Ty(), resources.input, value);
  return random.percent(30) ? builder.CreateAShr(value, random.pick({4, 8, 32})) : value;
}

/// Flags that some lanes may break. The poison goes no further than a `freeze`.
Value *RandomValues::flagged(bool calm) {
  using enum Instruction::BinaryOps;
  const auto opcode = random.pick({Add, Add, Sub, Mul, Shl, Or, LShr});
  const bool isSigned = random.percent(50);
  Value *left = operand(calm);
  Value *right = Instruction::isShift(opcode) ? builder.getInt32(random.pick({1, 2, 29}))
                                              : maybeConstant(true);
  auto *operation = cast<Instruction>(builder.CreateBinOp(opcode, left, right));
  if (opcode == Or)
    cast<PossiblyDisjointInst>(operation)->setIsDisjoint(true);
  else if (opcode == LShr)
    operation->setIsExact();
  else if (isSigned)
    operation->setHasNoSignedWrap();
  else
    operation->setHasNoUnsignedWrap();
  Value *value = random.percent(30) ? builder.CreateFreeze(operation) : operation;
  value = builder.CreateIntCast(value, builder.getInt64Ty(), isSigned != random.percent(20));
  const Pool withoutPoison = pool;
  if (random.percent(40))
    value = coarsened(value);
  pool = withoutPoison;
  value = builder.CreateFreeze(value);
  return resources.deterministic ? builder.CreateFreeze(left) : value;
}

Value *RandomValues::vectorPart(bool calm) {
  Value *vector = builder.CreateVectorSplat(2, operand(true));
  vector = builder.CreateInsertElement(vector, operand(calm), random.below(2));
  if (random.percent(50))
    vector =
        builder.CreateAdd(vector, builder.CreateShuffleVector(vector, {1, int(random.below(2))}));
  if (random.percent(25))
    return builder.CreateBitCast(vector, builder.getInt64Ty());
  return builder.CreateExtractElement(vector, builder.CreateAnd(maybeConstant(calm), 1));
}

Value *RandomValues::slotAddress(bool calm) {
  Value *slot = random.pick(resources.slots);
  if (random.percent(12)) {
    Value *choice = condition(calm);
    slot = builder.CreateSelect(choice, slot, random.pick(resources.slots));
  }
  if (random.percent(40))
    return slot;
  Value *index = random.percent(70) ? builder.getInt32(random.below(slotWords))
                                    : builder.CreateAnd(operand(calm), slotWords - 1);
  return builder.CreateGEP(builder.getInt32Ty(), slot, index);
}

Value *RandomValues::privateAccess(bool calm) {
  if (random.percent(60)) {
    Value *value = maybeConstant(calm), *address = slotAddress(random.percent(80));
    if (random.percent(15)) {
      value = builder.CreateTrunc(value, builder.getInt8Ty());
      address = builder.CreateConstGEP1_32(builder.getInt8Ty(), address, random.below(4));
    }
    builder.CreateStore(value, address);
  }
  return builder.CreateLoad(builder.getInt32Ty(), slotAddress(calm));
}

/// One, two or four bytes of the loan, which may lie across two words.
Value *RandomValues::borrowed() {
  Value *address = builder.CreateConstGEP1_32(builder.getInt8Ty(), resources.loan,
                                              random.below(4 * slotWords - 3));
  return builder.CreateZExt(
      builder.CreateAlignedLoad(builder.getIntNTy(8 << random.below(3)), address, Align(1)),
      builder.getInt32Ty());
}

Value *RandomValues::sharedAccess(bool calm) {
  Type *word = builder.getInt32Ty();
  Value *value = operand(calm);
  if (resources.shared && random.percent(25)) {
    Value *old = builder.CreateAtomicRMW(AtomicRMWInst::Add, resources.shared, value, Align(4),
                                         AtomicOrdering::Monotonic);
    return resources.deterministic ? value : old;
  }
  if (resources.tile && random.percent(60))
    return builder.CreateLoad(
        word,
        builder.CreateGEP(word, resources.tile, builder.CreateURem(value, resources.tileWords)));
  return builder.CreateLoad(
      word, builder.CreateGEP(word, resources.input, builder.CreateAnd(value, 255)));
}

Value *RandomValues::collective() {
  using enum BuiltinId;
  switch (random.below(6)) {
  case 0:
    return createBuiltinCall(builder, SubGroupBroadcastFirst, operand(false));
  case 1:
    return createBuiltinCall(
        builder, random.pick({SubGroupReduce, SubGroupScanInclusive, SubGroupScanExclusive}),
        {builder.getInt32(unsigned(GroupOperation::Add)), operand(random.percent(50))});
  case 2: {
    const BuiltinId vote = random.pick({SubGroupAny, SubGroupAll});
    return createBuiltinCall(builder, vote, condition(false));
  }
  case 3:
    return createBuiltinCall(builder, SubGroupElect);
  default:
    return builder.CreateExtractElement(
        createBuiltinCall(builder, SubGroupBallot, condition(random.percent(50))), uint64_t(0));
  }
}

void RandomValues::emit() {
  bool calm = random.percent(55);
  const unsigned kind = random.below(100);
  Value *value = nullptr;
  if (kind < 10) {
    value = cancellation();
  } else if (kind < 24) {
    value = random.percent(60) ? id(false) : operand(false);
    value =
        coarsened(random.percent(50) ? builder.CreateTrunc(value, builder.getInt32Ty()) : value);
    calm = random.percent(30);
  } else if (kind < 30) {
    value = widened(calm && random.percent(50));
  } else if (kind < 35) {
    value = flagged(calm && random.percent(50));
  } else if (kind < 38) {
    value = vectorPart(calm);
  } else if (kind < 43) {
    value = sharedAccess(calm);
  } else if (kind < 47) {
    value = id(calm);
  } else if (kind < 52) {
    value = condition(calm);
    pool.add(value, calm);
  } else if (kind < 59) {
    Value *choice = condition(calm && random.percent(70)), *first = operand(calm);
    value = builder.CreateSelect(choice, first, maybeConstant(calm));
  } else if (kind < 71 && !resources.slots.empty()) {
    value = privateAccess(calm);
  } else if (kind < 77 && resources.subgroupOperations) {
    value = collective();
  } else if (resources.loan) {
    value = borrowed();
  } else if ((kind < 85 || resources.lends) && resources.callee) {
    if (resources.lends)
      privateAccess(random.percent(30));
    value = builder.CreateCall(resources.callee, {resources.input, random.pick(resources.slots),
                                                  operand(calm), maybeConstant(true)});
  } else {
    value = arithmetic(calm);
  }
  pool.add(builder.CreateZExtOrTrunc(value, builder.getInt32Ty()), calm);
}

} // namespace lanewise::test
