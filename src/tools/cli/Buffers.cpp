#include "tools/cli/Buffers.h"

#include "tools/cli/ArrayFiles.h"
#include "tools/cli/Scalars.h"

#include <llvm/ADT/StringExtras.h>

#include <cmath>
#include <random>

using namespace llvm;

namespace lanewise {
namespace {

/// Parses `N` or `WxH` into a shape in NumPy's order: {N} or {H, W}.
Expected<std::vector<uint64_t>> parseShape(StringRef text) {
  SmallVector<StringRef> parts;
  text.split(parts, 'x', /*MaxSplit=*/1);
  std::vector<uint64_t> shape;
  for (const StringRef part : reverse(parts))
    if (!to_integer(part, shape.emplace_back(), 10) || shape.back() == 0)
      return createStringError("'" + text + "' is not a positive number of elements, or WxH");
  return shape;
}

/// The C++ standard fixes this engine's output, but not that of its distributions.
void fillRandom(HostArray &array, unsigned seed) {
  std::mt19937_64 engine(seed);
  const ScalarType type = array.layout.scalar;
  const bool isFloat = type.kind == ScalarType::Float;
  // With no more bits than the significand holds, none is rounded up to 1.
  const int bits = !isFloat ? 8 * type.bytes : type.bytes == 2 ? 11 : type.bytes == 4 ? 24 : 53;
  const double unit = std::ldexp(1, -bits);
  for (uint64_t index = 0, count = array.scalarCount(); index < count; ++index) {
    const uint64_t number = engine() >> (64 - bits);
    array.setScalar(index, isFloat ? scalarFromNumber(number * unit, type) : number);
  }
}

} // namespace

bool isList(StringRef text) {
  return !text.starts_with("@") && !text.contains(':') &&
         !is_contained({"zeros", "iota", "random"}, text);
}

Error wrongKind(const Parameter &parameter, StringRef text) {
  std::string wanted = "a number";
  if (parameter.kind == Parameter::LocalBuffer)
    wanted = "local:BYTES";
  else if (parameter.kind != Parameter::Value)
    wanted = parameter.scalar ? "numbers, @FILE, zeros:N, iota:N or random:N" : "@FILE or zeros:N";
  else if (!parameter.scalar)
    wanted = "@FILE with its " + std::to_string(parameter.elementBytes) + " bytes";
  else if (parameter.components > 1)
    wanted = std::to_string(parameter.components) + " numbers with commas between them";
  return createStringError("expected " + wanted + ", not '" + text + "'");
}

void fillArray(HostArray &array, StringRef fill, unsigned position) {
  if (fill == "random")
    fillRandom(array, position);
  if (fill == "iota")
    for (uint64_t index = 0, count = array.scalarCount(); index < count; ++index)
      array.setScalar(index, scalarFromNumber(index, array.layout.scalar));
}

Expected<HostArray> parseBuffer(const Parameter &parameter, unsigned position, StringRef text) {
  if (text.consume_front("@"))
    return readArray(text, parameter);
  const auto [fill, size] = text.split(':');
  if (fill != "zeros" && !(parameter.scalar && (fill == "iota" || fill == "random")))
    return wrongKind(parameter, text);
  auto shape = parseShape(size);
  if (!shape)
    return shape.takeError();
  Expected<HostArray> array = HostArray::allocate(ElementLayout::of(parameter), *shape);
  if (array)
    fillArray(*array, fill, position);
  return array;
}

} // namespace lanewise
