// PTX's logic, shifts and bit fields.
#include "import/PtxEmitter.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace lanewise::ptx {
namespace {

/// Unlike LLVM's shifts, PTX's take any amount, and shift every bit out if it is too large.
Value *shift(Emitter &emitter, Instruction::BinaryOps opcode, Value *value, Value *amount) {
  Type *type = value->getType();
  Value *last = emitter.getInt32(type->getIntegerBitWidth() - 1);
  Value *fits = emitter.CreateICmpULE(amount, last);
  Value *shifted = emitter.CreateBinOp(
      opcode, value, emitter.CreateZExtOrTrunc(emitter.CreateSelect(fits, amount, last), type));
  return opcode == Instruction::AShr
             ? shifted
             : emitter.CreateSelect(fits, shifted, Constant::getNullValue(type));
}

Value *shiftDown(Emitter &emitter, Value *value, Value *amount) {
  return shift(emitter, emitter.type().isSigned() ? Instruction::AShr : Instruction::LShr, value,
               amount);
}

/// A mask of the lowest `count` bits.
Value *lowBits(Emitter &emitter, Value *count) {
  return emitter.CreateNot(shift(emitter, Instruction::Shl,
                                 emitter.getInt(APInt::getAllOnes(emitter.type().bits)), count));
}

/// Extends the lowest `count` bits by the instruction's type. No bits give 0.
Value *extend(Emitter &emitter, Value *value, Value *count) {
  Value *mask = lowBits(emitter, count);
  Value *field = emitter.CreateAnd(value, mask);
  if (!emitter.type().isSigned())
    return field;
  Value *sign = emitter.CreateXor(mask, emitter.CreateLShr(mask, 1));
  return emitter.CreateSub(emitter.CreateXor(field, sign), sign);
}

/// An amount after `.clamp` or `.wrap`.
Value *limitAmount(Emitter &emitter, Value *amount, bool clamps) {
  return clamps ? emitter.call(BuiltinId::UMin, {amount, emitter.getInt32(32)})
                : emitter.CreateAnd(amount, 31);
}

Value *readByte(Emitter &emitter, unsigned index) {
  return emitter.CreateAnd(emitter.readWord(index), 0xff);
}

/// The function with that truth table, by Shannon's expansion. The first input selects the upper
/// half of the table.
Value *applyTable(Emitter &emitter, uint64_t table, ArrayRef<Value *> inputs) {
  if (inputs.empty())
    return emitter.getInt32(table & 1 ? ~0U : 0);
  Value *low = applyTable(emitter, table, inputs.drop_front());
  Value *high = applyTable(emitter, table >> (1U << (inputs.size() - 1)), inputs.drop_front());
  return emitter.CreateXor(low, emitter.CreateAnd(inputs[0], emitter.CreateXor(low, high)));
}

} // namespace

Value *concatenate(IRBuilderBase &builder, ArrayRef<Value *> parts) {
  const unsigned bits = parts[0]->getType()->getIntegerBitWidth();
  Type *type = builder.getIntNTy(bits * parts.size());
  Value *whole = builder.CreateZExt(parts[0], type);
  for (const auto [index, part] : drop_begin(enumerate(parts)))
    whole =
        builder.CreateOr(whole, builder.CreateShl(builder.CreateZExt(part, type), index * bits));
  return whole;
}

Value *partOf(IRBuilderBase &builder, Value *whole, unsigned index, unsigned bits) {
  return builder.CreateTrunc(index == 0 ? whole : builder.CreateLShr(whole, index * bits),
                             builder.getIntNTy(bits));
}

void logic(Emitter &emitter) {
  Value *a = emitter.read(1), *b = emitter.read(2);
  emitter.result(emitter.name() == "and"  ? emitter.CreateAnd(a, b)
                 : emitter.name() == "or" ? emitter.CreateOr(a, b)
                                          : emitter.CreateXor(a, b));
}

void complement(Emitter &emitter) { emitter.result(emitter.CreateNot(emitter.read(1))); }

void logicalNot(Emitter &emitter) { emitter.result(emitter.CreateIsNull(emitter.read(1))); }

void lookUpLogic(Emitter &emitter) {
  emitter.result(applyTable(emitter, emitter.constant(4),
                            {emitter.read(1), emitter.read(2), emitter.read(3)}));
}

void shiftLeft(Emitter &emitter) {
  Value *a = emitter.read(1);
  emitter.result(shift(emitter, Instruction::Shl, a, emitter.readWord(2)));
}

void shiftRight(Emitter &emitter) {
  Value *a = emitter.read(1);
  emitter.result(shiftDown(emitter, a, emitter.readWord(2)));
}

void funnelShift(Emitter &emitter) {
  Value *low = emitter.read(1), *high = emitter.read(2), *amount = emitter.readWord(3);
  const bool isLeft = emitter.require("l r") == "l";
  Value *result = emitter.CreateIntrinsic(isLeft ? Intrinsic::fshl : Intrinsic::fshr,
                                          low->getType(), {high, low, amount});
  if (emitter.require("clamp wrap") == "clamp")
    result = emitter.CreateSelect(emitter.CreateICmpULT(amount, emitter.getInt32(32)), result,
                                  isLeft ? low : high);
  emitter.result(result);
}

void countOnes(Emitter &emitter) {
  emitter.result(emitter.call(BuiltinId::Popcount, emitter.read(1)));
}

void countZeros(Emitter &emitter) { emitter.result(emitter.call(BuiltinId::Clz, emitter.read(1))); }

/// The position of the highest bit that is no sign bit, or all ones if there is none.
void findBit(Emitter &emitter) {
  Value *a = emitter.read(1);
  const unsigned last = emitter.type().bits - 1;
  if (emitter.type().isSigned())
    a = emitter.CreateXor(a, emitter.CreateAShr(a, last));
  Value *zeros = emitter.CreateTrunc(emitter.call(BuiltinId::Clz, a), emitter.getInt32Ty());
  emitter.result(emitter.take("shiftamt")
                     ? emitter.CreateSelect(emitter.CreateIsNull(a), emitter.getInt32(~0U), zeros)
                     : emitter.CreateSub(emitter.getInt32(last), zeros));
}

void reverseBitOrder(Emitter &emitter) {
  emitter.result(emitter.CreateUnaryIntrinsic(Intrinsic::bitreverse, emitter.read(1)));
}

void extractField(Emitter &emitter) {
  Value *a = emitter.read(1), *shifted = shiftDown(emitter, a, readByte(emitter, 2));
  emitter.result(extend(emitter, shifted, readByte(emitter, 3)));
}

void insertField(Emitter &emitter) {
  Value *field = emitter.read(1), *base = emitter.read(2), *position = readByte(emitter, 3);
  Value *mask = shift(emitter, Instruction::Shl, lowBits(emitter, readByte(emitter, 4)), position);
  Value *changes = emitter.CreateXor(base, shift(emitter, Instruction::Shl, field, position));
  emitter.result(emitter.CreateXor(base, emitter.CreateAnd(changes, mask)));
}

void makeMask(Emitter &emitter) {
  const bool clamps = emitter.require("clamp wrap") == "clamp";
  Value *mask = lowBits(emitter, limitAmount(emitter, emitter.readWord(2), clamps));
  emitter.result(
      shift(emitter, Instruction::Shl, mask, limitAmount(emitter, emitter.readWord(1), clamps)));
}

void extendField(Emitter &emitter) {
  Value *count =
      limitAmount(emitter, emitter.readWord(2), emitter.require("clamp wrap") == "clamp");
  emitter.result(extend(emitter, emitter.read(1), count));
}

/// Each of four nibbles selects one of eight bytes, or with its top bit that byte's sign. A mode
/// has four such selectors, among which two bits of the operand choose.
void permuteBytes(Emitter &emitter) {
  const uint64_t selectors = StringSwitch<uint64_t>(emitter.takeAny("f4e b4e rc8 ecl ecr rc16"))
                                 .Case("f4e", 0x6543'5432'4321'3210)
                                 .Case("b4e", 0x0123'7012'6701'5670)
                                 .Case("rc8", 0x3333'2222'1111'0000)
                                 .Case("ecl", 0x3333'3222'3211'3210)
                                 .Case("ecr", 0x3210'2210'1110'0000)
                                 .Case("rc16", 0x3232'1010'3232'1010)
                                 .Default(0);
  Value *source = concatenate(emitter, {emitter.read(1), emitter.read(2)});
  Value *selector = emitter.CreateZExt(emitter.read(3), source->getType());
  if (selectors != 0)
    selector = emitter.CreateLShr(emitter.getInt64(selectors),
                                  emitter.CreateShl(emitter.CreateAnd(selector, 3), 4));
  SmallVector<Value *> bytes;
  for (const unsigned index : seq(4U)) {
    Value *nibble = emitter.CreateLShr(selector, 4 * index);
    Value *position = emitter.CreateShl(emitter.CreateAnd(nibble, 7), 3);
    Value *byte = partOf(emitter, emitter.CreateLShr(source, position), 0, 8);
    Value *sign = emitter.CreateAShr(byte, 7);
    bytes.push_back(
        emitter.CreateSelect(emitter.CreateIsNull(emitter.CreateAnd(nibble, 8)), byte, sign));
  }
  emitter.result(concatenate(emitter, bytes));
}

} // namespace lanewise::ptx
