// PTX's floating-point arithmetic. An approximate instruction gives the precise result.
#include "import/PtxEmitter.h"

using namespace llvm;

namespace lanewise::ptx {
namespace {

using Reals = ArrayRef<Value *>;

/// Applies an operation to each element of the instruction's inputs, and handles its modifiers.
///
/// No target has directed rounding. For floats it is computed with doubles, which are rounded to
/// odd if they are inexact, and then narrowed. The same avoids a double rounding in `fma` of
/// halves. For doubles, the nearest result is moved by one step if its error has the wrong sign.
/// That error is computed from operands that are scaled to be near 1, so that it cannot underflow.
class Arithmetic {
public:
  explicit Arithmetic(Emitter &emitter)
      : emitter(emitter), type(emitter.type()),
        rounding(emitter.takeRounding().value_or(Rounding::NearestEven)),
        isWidened(rounding != Rounding::NearestEven ||
                  (type.elementBits() == 16 && emitter.name() == "fma")),
        isCorrected(isWidened && type.bits == 64) {}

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
    auto [sum, error] = addExactly(a, b);
    // When rounding down, x - x is -0.
    if (rounding == Rounding::TowardNegative)
      sum = emitter.CreateFNeg(emitter.CreateFSub(emitter.CreateFNeg(a), b));
    return isCorrected ? correct(sum, error) : roundToOdd(emitter, sum, error);
  }

  Value *multiply(Value *a, Value *b) {
    Value *product = emitter.CreateFMul(a, b);
    if (!isCorrected)
      return product;
    Value *ofA = exponentOf(a), *ofB = exponentOf(b);
    Value *scaled = emitter.CreateFNeg(scaleDown(product, emitter.CreateAdd(ofA, ofB)));
    return correct(product,
                   emitter.call(BuiltinId::Fma, {scaleDown(a, ofA), scaleDown(b, ofB), scaled}));
  }

  /// An inexact quotient or root of floats is never so close to a float that a double rounds to it.
  Value *divide(Value *a, Value *b) {
    Value *quotient = emitter.CreateFDiv(a, b);
    if (!isCorrected)
      return quotient;
    Value *ofA = exponentOf(a), *ofB = exponentOf(b), *divisor = scaleDown(b, ofB);
    Value *scaled = emitter.CreateFNeg(scaleDown(quotient, emitter.CreateSub(ofA, ofB)));
    Value *remainder = emitter.call(BuiltinId::Fma, {scaled, divisor, scaleDown(a, ofA)});
    return correct(quotient, emitter.CreateFMul(remainder, divisor));
  }

  Value *squareRoot(Value *a) {
    Value *root = emitter.call(BuiltinId::Sqrt, a);
    if (!isCorrected)
      return root;
    Value *exponent = exponentOf(root), *scaled = scaleDown(root, exponent);
    Value *square = scaleDown(a, emitter.CreateShl(exponent, 1));
    return correct(root,
                   emitter.call(BuiltinId::Fma, {emitter.CreateFNeg(scaled), scaled, square}));
  }

  Value *fuse(Reals x) {
    if (isCorrected)
      emitter.refuse();
    return isWidened ? add(emitter.CreateFMul(x[0], x[1]), x[2]) : emitter.call(BuiltinId::Fma, x);
  }

private:
  /// The sum and its error, by Dekker's Fast2Sum.
  std::pair<Value *, Value *> addExactly(Value *a, Value *b) {
    Value *sum = emitter.CreateFAdd(a, b), *ofA = emitter.call(BuiltinId::Fabs, a);
    Value *isLarger = emitter.CreateFCmpOGE(ofA, emitter.call(BuiltinId::Fabs, b));
    Value *added = emitter.CreateFSub(sum, emitter.CreateSelect(isLarger, a, b));
    return {sum, emitter.CreateFSub(emitter.CreateSelect(isLarger, b, a), added)};
  }

  Value *exponentOf(Value *real) {
    return emitter.CreateExtractValue(emitter.call(BuiltinId::Frexp, real), 1);
  }

  Value *scaleDown(Value *real, Value *exponent) {
    return emitter.call(BuiltinId::Ldexp, {real, emitter.CreateNeg(exponent)});
  }

  /// `error` has the sign of the exact result minus the nearest one. It is a NaN if an operand was
  /// not finite.
  Value *correct(Value *nearest, Value *error) {
    Type *real = nearest->getType();
    Value *goal = rounding == Rounding::TowardZero
                      ? emitter.call(BuiltinId::Copysign,
                                     {ConstantFP::getInfinity(real), emitter.CreateFNeg(nearest)})
                      : ConstantFP::getInfinity(real, rounding == Rounding::TowardNegative);
    Value *isBeyond =
        emitter.CreateFCmpOGT(emitter.CreateFMul(error, goal), ConstantFP::get(real, 0));
    return emitter.CreateSelect(isBeyond, emitter.call(BuiltinId::Nextafter, {nearest, goal}),
                                nearest);
  }

  Emitter &emitter;
  DataType type;
  Rounding rounding;
  bool isWidened, isCorrected;
};

/// These have no directed rounding.
void applyUnary(Emitter &emitter, BuiltinId id) {
  if (emitter.takeRounding())
    emitter.refuse();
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
  Arithmetic arithmetic(emitter);
  arithmetic.apply(2, [&](Reals x) { return arithmetic.multiply(x[0], x[1]); });
}

void fuseFloats(Emitter &emitter) {
  Arithmetic arithmetic(emitter);
  arithmetic.apply(3, [&](Reals x) { return arithmetic.fuse(x); });
}

void divideFloats(Emitter &emitter) {
  Arithmetic arithmetic(emitter);
  arithmetic.apply(2, [&](Reals x) { return arithmetic.divide(x[0], x[1]); });
}

void reciprocal(Emitter &emitter) {
  Arithmetic arithmetic(emitter);
  arithmetic.apply(
      1, [&](Reals x) { return arithmetic.divide(ConstantFP::get(x[0]->getType(), 1), x[0]); });
}

void squareRoot(Emitter &emitter) {
  Arithmetic arithmetic(emitter);
  arithmetic.apply(1, [&](Reals x) { return arithmetic.squareRoot(x[0]); });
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
