// PTX's floating-point arithmetic. An approximate instruction gives the precise result.
#include "import/PtxEmitter.h"

using namespace llvm;

namespace lanewise::ptx {
namespace {

using Reals = ArrayRef<Value *>;

/// Applies an operation to each element of the instruction's inputs, and handles its modifiers.
///
/// No target has directed rounding. So that is computed with doubles, which are rounded to odd if
/// they are inexact, and then narrowed. The same avoids a double rounding in `fma` of halves.
class Arithmetic {
public:
  explicit Arithmetic(Emitter &emitter)
      : emitter(emitter), type(emitter.type()),
        rounding(emitter.takeRounding().value_or(Rounding::NearestEven)),
        isWidened(rounding != Rounding::NearestEven ||
                  (type.elementBits() == 16 && emitter.name() == "fma")) {
    if (isWidened && type.bits == 64)
      emitter.refuse();
  }

  void apply(unsigned inputCount, function_ref<Value *(Reals)> operation) {
    const bool flushes = emitter.take("ftz"), saturates = emitter.take("sat"),
               rectifies = emitter.take("relu");
    SmallVector<SmallVector<Value *, 3>, 2> inputs(type.count);
    for (const unsigned index : seq(inputCount))
      for (auto [own, real] : zip(inputs, toReals(emitter, emitter.read(1 + index), type, flushes)))
        own.push_back(isWidened ? emitter.CreateFPExt(real, emitter.getDoubleTy()) : real);
    SmallVector<Value *, 2> results;
    for (const Reals own : inputs)
      results.push_back(clampReal(emitter, operation(own), saturates, rectifies));
    emitter.result(fromReals(emitter, results, type, rounding, flushes));
  }

  Value *add(Value *a, Value *b) {
    if (!isWidened)
      return emitter.CreateFAdd(a, b);
    // When rounding down, x - x is -0.
    if (rounding == Rounding::TowardNegative) {
      a = emitter.CreateFNeg(a);
      return emitter.CreateFNeg(addToOdd(a, emitter.CreateFNeg(b)));
    }
    return addToOdd(a, b);
  }

  Value *fuse(Reals x) {
    return isWidened ? add(emitter.CreateFMul(x[0], x[1]), x[2]) : emitter.call(BuiltinId::Fma, x);
  }

private:
  /// The error comes from Knuth's TwoSum.
  Value *addToOdd(Value *a, Value *b) {
    Value *sum = emitter.CreateFAdd(a, b);
    Value *fromB = emitter.CreateFSub(sum, a);
    Value *errorOfA = emitter.CreateFSub(a, emitter.CreateFSub(sum, fromB));
    return roundToOdd(emitter, sum, emitter.CreateFAdd(errorOfA, emitter.CreateFSub(b, fromB)));
  }

  Emitter &emitter;
  DataType type;
  Rounding rounding;
  bool isWidened;
};

void applyUnary(Emitter &emitter, BuiltinId id) {
  Arithmetic(emitter).apply(1, [&](Reals x) { return emitter.call(id, x); });
}

} // namespace

void addFloats(Emitter &emitter) {
  Arithmetic arithmetic(emitter);
  arithmetic.apply(2, [&](Reals x) { return arithmetic.add(x[0], x[1]); });
}

void subtractFloats(Emitter &emitter) {
  Arithmetic arithmetic(emitter);
  arithmetic.apply(2, [&](Reals x) { return arithmetic.add(x[0], emitter.CreateFNeg(x[1])); });
}

void multiplyFloats(Emitter &emitter) {
  Arithmetic(emitter).apply(2, [&](Reals x) { return emitter.CreateFMul(x[0], x[1]); });
}

void fuseFloats(Emitter &emitter) {
  Arithmetic arithmetic(emitter);
  arithmetic.apply(3, [&](Reals x) { return arithmetic.fuse(x); });
}

/// An inexact quotient or root of floats is never so close to a float that a double rounds to it.
void divideFloats(Emitter &emitter) {
  Arithmetic(emitter).apply(2, [&](Reals x) { return emitter.CreateFDiv(x[0], x[1]); });
}

void reciprocal(Emitter &emitter) {
  Arithmetic(emitter).apply(
      1, [&](Reals x) { return emitter.CreateFDiv(ConstantFP::get(x[0]->getType(), 1), x[0]); });
}

/// For the instructions that have the name of a builtin.
void applyBuiltin(Emitter &emitter) { applyUnary(emitter, builtinNamed(emitter.name())->id); }
void binaryLogarithm(Emitter &emitter) { applyUnary(emitter, BuiltinId::Log2); }
void binaryExponential(Emitter &emitter) { applyUnary(emitter, BuiltinId::Exp2); }
void absoluteFloat(Emitter &emitter) { applyUnary(emitter, BuiltinId::Fabs); }

void negateFloat(Emitter &emitter) {
  Arithmetic(emitter).apply(1, [&](Reals x) { return emitter.CreateFNeg(x[0]); });
}

/// The sign is the first input's, unlike in C.
void copySign(Emitter &emitter) {
  Arithmetic(emitter).apply(
      2, [&](Reals x) { return emitter.call(BuiltinId::Copysign, {x[1], x[0]}); });
}

/// -0 is less than +0. A NaN loses to a number, unless the instruction has `.NaN`.
void chooseFloat(Emitter &emitter) {
  const bool isMin = emitter.name() == "min", keepsNaN = emitter.take("NaN");
  Arithmetic(emitter).apply(2, [&](Reals x) {
    Type *type = x[0]->getType();
    Value *isNegative = emitter.CreateIsNeg(
        emitter.CreateBitCast(x[0], emitter.getIntNTy(type->getScalarSizeInBits())));
    Value *ofEquals = emitter.CreateSelect(isNegative, x[!isMin], x[isMin]);
    Value *ofOthers = emitter.call(isMin ? BuiltinId::Fmin : BuiltinId::Fmax, x);
    Value *result = emitter.CreateSelect(emitter.CreateFCmpOEQ(x[0], x[1]), ofEquals, ofOthers);
    return keepsNaN ? emitter.CreateSelect(emitter.CreateFCmpUNO(x[0], x[1]),
                                           ConstantFP::getNaN(type, false, ~0ULL), result)
                    : result;
  });
}

} // namespace lanewise::ptx
