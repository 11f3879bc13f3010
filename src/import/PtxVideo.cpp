// PTX's video instructions, which work on the bytes and half-words of 32-bit registers. They
// compute with integers wide enough for every intermediate result.
#include "import/Operations.h"
#include "import/PtxEmitter.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace lanewise::ptx {
namespace {

/// What all forms share: `vOP.dtype.atype.btype`, or `vset.atype.btype.RELATION`.
class Video {
public:
  Video(Emitter &emitter, unsigned bits)
      : emitter(emitter), wide(emitter.getIntNTy(bits)), name(emitter.name().rtrim("24")),
        mode(name == "vset"            ? emitter.require("eq ne lt le gt ge")
             : name.starts_with("vsh") ? emitter.require("clamp wrap")
                                       : ""),
        saturates(mode.empty() && emitter.take("sat")) {
    emitter.takesSelectors = true;
  }

  /// The destination is operand 0.
  bool isSigned(unsigned operand) {
    return name == "vset" ? operand != 0 && emitter.type(operand - 1).isSigned()
                          : emitter.type(operand).isSigned();
  }

  Value *extend(Value *part, unsigned operand) {
    return emitter.CreateIntCast(part, wide, isSigned(operand));
  }

  /// The result, which `.sat` clamps to `bits` bits.
  Value *compute(Value *a, Value *b, unsigned bits) {
    Value *result = operate(a, b);
    return saturates ? extend(convertNumber(emitter, result, emitter.getIntNTy(bits),
                                            {true, isSigned(0), true}),
                              0)
                     : result;
  }

private:
  Value *operate(Value *a, Value *b) {
    if (name == "vset")
      return emitter.CreateZExt(compareIntegers(emitter, mode, a, b, true), wide);
    if (name == "vmin" || name == "vmax")
      return emitter.call(name == "vmin" ? BuiltinId::SMin : BuiltinId::SMax, {a, b});
    if (name == "vabsdiff")
      return emitter.call(BuiltinId::SAbsDiff, {a, b});
    if (name == "vsub")
      return emitter.CreateSub(a, b);
    if (name.starts_with("vsh")) {
      b = mode == "clamp" ? emitter.call(BuiltinId::UMin, {b, ConstantInt::get(wide, 32)})
                          : emitter.CreateAnd(b, 31);
      return name == "vshl" ? emitter.CreateShl(a, b) : emitter.CreateAShr(a, b);
    }
    Value *sum = emitter.CreateAdd(a, b);
    if (name == "vadd")
      return sum;
    // An average is rounded away from zero.
    return emitter.CreateAShr(
        emitter.CreateAdd(sum, emitter.CreateZExt(emitter.CreateIsNotNeg(sum), wide)), 1);
  }

  Emitter &emitter;
  Type *wide;
  StringRef name, mode;
  bool saturates;
};

/// The part of a word that `.b2` or `.h1` selects.
struct Selection {
  unsigned index = 0, bits = 32;
};

Selection selectionOf(Emitter &emitter, unsigned operand) {
  const StringRef selector = emitter.operand(operand).selector;
  if (is_contained({"b0", "b1", "b2", "b3", "h0", "h1"}, selector))
    return {unsigned(selector[1] - '0'), selector[0] == 'b' ? 8U : 16U};
  if (!selector.empty())
    emitter.fail("has the unknown selector '." + selector + "'");
  return {};
}

/// The digits of a selector such as `.b3210`, each of which must be below `end`.
StringRef digitsOf(Emitter &emitter, unsigned operand, StringRef usual, unsigned end) {
  const StringRef selector = emitter.operand(operand).selector;
  if (selector.empty())
    return usual;
  const StringRef digits = selector.drop_front();
  if ((operand == 0 || digits.size() == usual.size()) &&
      all_of(digits, [&](char digit) { return hexDigitValue(digit) < end; }))
    return digits;
  emitter.fail("has the unknown selector '." + selector + "'");
  return usual;
}

} // namespace

void scalarVideo(Emitter &emitter) {
  Video video(emitter, 64);
  const auto input = [&](unsigned operand) {
    const auto [index, bits] = selectionOf(emitter, operand);
    return video.extend(partOf(emitter, emitter.readWord(operand), index, bits), operand);
  };
  const auto [index, bits] = selectionOf(emitter, 0);
  Value *a = input(1), *result = video.compute(a, input(2), bits);
  if (const StringRef second = emitter.takeAny("add min max"); !second.empty()) {
    Value *c = video.extend(emitter.readWord(3), 0);
    result = second == "add"
                 ? emitter.CreateAdd(result, c)
                 : emitter.call(second == "min" ? BuiltinId::SMin : BuiltinId::SMax, {result, c});
  } else if (bits < 32) {
    SmallVector<Value *> parts;
    for (const unsigned place : seq(32 / bits))
      parts.push_back(place == index ? partOf(emitter, result, 0, bits)
                                     : partOf(emitter, emitter.readWord(3), place, bits));
    result = concatenate(emitter, parts);
  }
  emitter.result(partOf(emitter, result, 0, 32));
}

/// The selectors of both inputs choose among the parts of both, highest first. The destination's
/// lists the parts that are computed. The others come from the third input, unless `.add` sums.
void packedVideo(Emitter &emitter) {
  Video video(emitter, 32);
  const unsigned count = emitter.name().ends_with("2") ? 2 : 4, bits = 32 / count;
  const StringRef low = count == 2 ? "10" : "3210", high = count == 2 ? "32" : "7654";
  const auto input = [&](unsigned operand, unsigned place) {
    const StringRef digits = digitsOf(emitter, operand, operand == 1 ? low : high, 2 * count);
    const unsigned index = digits[count - 1 - place] - '0';
    return video.extend(partOf(emitter, emitter.readWord(1 + index / count), index % count, bits),
                        operand);
  };
  const bool sums = emitter.take("add");
  Value *c = emitter.readWord(3);
  SmallVector<Value *> parts;
  for (const unsigned place : seq(count))
    if (digitsOf(emitter, 0, low, count).contains(char('0' + place))) {
      Value *a = input(1, place), *result = video.compute(a, input(2, place), bits);
      parts.push_back(partOf(emitter, result, 0, bits));
      if (sums)
        c = emitter.CreateAdd(c, result);
    } else {
      parts.push_back(partOf(emitter, c, place, bits));
    }
  emitter.operand(2);
  emitter.result(sums ? c : concatenate(emitter, parts));
}

} // namespace lanewise::ptx
