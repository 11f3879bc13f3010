// PTX's moves, comparisons and selections.
#include "import/Operations.h"
#include "import/PtxEmitter.h"

#include <llvm/ADT/StringSwitch.h>

using namespace llvm;

namespace lanewise::ptx {
namespace {

constexpr StringLiteral integerRelations = "eq ne lt le gt ge lo ls hi hs";
constexpr StringLiteral realRelations = "eq ne lt le gt ge equ neu ltu leu gtu geu num nan";

CmpInst::Predicate realPredicate(StringRef relation) {
  const bool isUnordered = relation.consume_back("u");
  const auto ordered = StringSwitch<CmpInst::Predicate>(relation)
                           .Case("eq", CmpInst::FCMP_OEQ)
                           .Case("ne", CmpInst::FCMP_ONE)
                           .Case("lt", CmpInst::FCMP_OLT)
                           .Case("le", CmpInst::FCMP_OLE)
                           .Case("gt", CmpInst::FCMP_OGT)
                           .Case("ge", CmpInst::FCMP_OGE)
                           .Case("num", CmpInst::FCMP_ORD)
                           .Default(CmpInst::FCMP_UNO);
  return isUnordered ? FCmpInst::getUnorderedPredicate(ordered) : ordered;
}

/// Compares operands 1 and 2, element by element.
SmallVector<Value *, 2> compare(Emitter &emitter, const DataType &type) {
  Value *a = emitter.read(1, type), *b = emitter.read(2, type);
  if (!type.isFloat())
    return {compareIntegers(emitter, emitter.require(integerRelations), a, b, type.isSigned())};
  const CmpInst::Predicate predicate = realPredicate(emitter.require(realRelations));
  const bool flushes = emitter.take("ftz");
  SmallVector<Value *, 2> results = toReals(emitter, a, type, flushes);
  for (auto [result, other] : zip(results, toReals(emitter, b, type, flushes)))
    result = emitter.CreateFCmp(predicate, result, other);
  return results;
}

/// Applies `.and`, `.or` or `.xor` with operand 3.
void combine(Emitter &emitter, MutableArrayRef<Value *> truths) {
  const StringRef operation = emitter.takeAny("and or xor");
  if (operation.empty())
    return;
  Value *other = emitter.readPredicate(3);
  for (Value *&truth : truths)
    truth = operation == "and"  ? emitter.CreateAnd(truth, other)
            : operation == "or" ? emitter.CreateOr(truth, other)
                                : emitter.CreateXor(truth, other);
}

} // namespace

Value *compareIntegers(Emitter &emitter, StringRef relation, Value *a, Value *b, bool isSigned) {
  const auto predicate = StringSwitch<CmpInst::Predicate>(relation)
                             .Case("eq", CmpInst::ICMP_EQ)
                             .Case("ne", CmpInst::ICMP_NE)
                             .Cases({"lt", "lo"}, CmpInst::ICMP_ULT)
                             .Cases({"le", "ls"}, CmpInst::ICMP_ULE)
                             .Cases({"gt", "hi"}, CmpInst::ICMP_UGT)
                             .Default(CmpInst::ICMP_UGE);
  return emitter.CreateICmp(isSigned ? ICmpInst::getSignedPredicate(predicate) : predicate, a, b);
}

/// A vector on either side packs or unpacks.
void moveValue(Emitter &emitter) {
  const ArrayRef<Operand> targets = emitter.parts(0), sources = emitter.parts(1);
  DataType part = emitter.type();
  const unsigned bits = part.bits;
  if (bits % sources.size() != 0 || bits % targets.size() != 0 ||
      (sources.size() > 1 && part.kind != DataType::Bits))
    return emitter.fail("has an operand of the wrong form");
  part.bits /= sources.size();
  SmallVector<Value *> values;
  for (const Operand &source : sources)
    values.push_back(emitter.read(source, part));
  Value *whole = concatenate(emitter, values);
  for (const auto [index, target] : enumerate(targets))
    emitter.write(target, partOf(emitter, whole, index, bits / targets.size()));
}

/// In `p|q`, q gets the opposite comparison or, for packed halves, that of the upper ones.
void setPredicate(Emitter &emitter) {
  SmallVector<Value *, 2> truths = compare(emitter, emitter.type());
  if (truths.size() == 1)
    truths.push_back(emitter.CreateNot(truths[0]));
  combine(emitter, truths);
  for (const auto [target, truth] : zip(emitter.parts(0), truths))
    emitter.write(target, truth);
}

/// True is 1 in a float, and all ones in an integer.
void setValue(Emitter &emitter) {
  const DataType to = emitter.type(0);
  SmallVector<Value *, 2> values = compare(emitter, emitter.type(1));
  combine(emitter, values);
  for (Value *&value : values)
    value = to.isFloat() ? emitter.CreateUIToFP(value, emitter.getFloatTy())
                         : emitter.CreateSExt(value, emitter.getIntNTy(to.bits / values.size()));
  emitter.result(to.isFloat() ? fromReals(emitter, values, to) : concatenate(emitter, values));
}

void selectByPredicate(Emitter &emitter) {
  Value *a = emitter.read(1), *b = emitter.read(2);
  emitter.result(emitter.CreateSelect(emitter.readPredicate(3), a, b));
}

void selectBySign(Emitter &emitter) {
  const DataType type = emitter.type(1);
  Value *a = emitter.read(1), *b = emitter.read(2), *c = emitter.read(3, type);
  if (type.isFloat())
    c = toReals(emitter, c, type, emitter.take("ftz"))[0];
  emitter.result(
      emitter.CreateSelect(emitter.CreateCmp(type.isFloat() ? CmpInst::FCMP_OGE : CmpInst::ICMP_SGE,
                                             c, Constant::getNullValue(c->getType())),
                           a, b));
}

/// Zero counts as normal.
void classify(Emitter &emitter) {
  Value *real = toReals(emitter, emitter.read(1), emitter.type())[0];
  const StringRef kind = emitter.require("finite infinite number notanumber normal subnormal");
  const auto is = [&](FloatTest test) { return testFloat(emitter, test, real); };
  if (kind.ends_with("finite"))
    return emitter.result(is(kind == "finite" ? FloatTest::IsFinite : FloatTest::IsInf));
  if (kind.ends_with("number"))
    return emitter.result(emitter.CreateXor(is(FloatTest::IsNan), kind == "number"));
  Value *isZero = emitter.CreateFCmpOEQ(real, Constant::getNullValue(real->getType()));
  Value *isNormal = emitter.CreateOr(is(FloatTest::IsNormal), isZero);
  emitter.result(kind == "normal" ? isNormal
                                  : emitter.CreateXor(is(FloatTest::IsFinite), isNormal));
}

} // namespace lanewise::ptx
