#include "tools/cli/MemberValues.h"

#include "tools/cli/Buffers.h"
#include "tools/cli/Scalars.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace lanewise {
namespace {

constexpr size_t mostNamed = 8;

/// Returns the array without a length that the selection is, or ends in.
std::optional<Selection> openArrayOf(const Selection &selection) {
  const Member &type = selection.type;
  if (type.isArray() && type.count == 0 && type.parts[0].scalarCount() != 0)
    return selection;
  return type.isStruct() && !type.parts.empty() ? openArrayOf(selection.part(type.parts.size() - 1))
                                                : std::nullopt;
}

/// Returns where the selection ends if it holds that many scalars.
Expected<uint64_t> endFor(const Selection &selection, uint64_t count) {
  const uint64_t fixed = selection.type.scalarCount();
  const std::optional<Selection> open = openArrayOf(selection);
  if (!open && count == fixed)
    return SaturatingAdd(selection.type.offset, selection.type.bytes());
  if (!open)
    return createStringError("expected " + Twine(fixed) + (fixed == 1 ? " number" : " numbers") +
                             ", not " + Twine(count));
  const uint64_t each = open->type.parts[0].scalarCount();
  if (count < fixed || (count - fixed) % each != 0)
    return createStringError("expected " + (fixed == 0 ? "" : utostr(fixed) + " and then ") +
                             "a multiple of " + Twine(each) + " numbers, not " + Twine(count));
  return SaturatingMultiplyAdd((count - fixed) / each, open->type.stride, open->type.offset);
}

/// Is empty if the scalars have different types.
std::optional<ScalarType> onlyScalarOf(const Member &type) {
  std::optional<ScalarType> only = type.scalar;
  for (const Member &part : type.parts) {
    const std::optional<ScalarType> own = onlyScalarOf(part);
    if (!own || (only && only != own))
      return std::nullopt;
    only = own;
  }
  return only;
}

/// A fill counts the elements of an array, and otherwise scalars. A file holds the scalars alone.
Expected<HostArray> parseFill(const Selection &selection, StringRef text) {
  const Member &type = selection.type;
  if (text == "zeros" && !openArrayOf(selection))
    return HostArray::allocate({}, {type.scalarCount()});
  Parameter packed{selection.name, Parameter::GlobalBuffer, "", onlyScalarOf(type)};
  if (!packed.scalar && !text.starts_with("zeros:"))
    return createStringError("expected numbers or zeros, as its members differ in type");
  packed.scalar = packed.scalar.value_or(ScalarType());
  if (type.isArray() && !text.starts_with("@"))
    packed.components = std::clamp<uint64_t>(type.parts[0].scalarCount(), 1, UINT32_MAX);
  packed.elementBytes = uint64_t(packed.components) * packed.scalar->bytes;
  return parseBuffer(packed, selection.position, text);
}

Error parseList(ArrayRef<StringRef> words, MemberValue &value) {
  std::string problem;
  uint64_t index = 0;
  value.selection.forEachScalar(value.end, [&](const ScalarPlace &place) {
    if (!problem.empty() || index == words.size())
      return;
    if (Expected<uint64_t> bits = parseScalar(words[index].trim(), place.type))
      value.scalars.setScalar(index++, *bits);
    else
      problem = toString(bits.takeError());
  });
  return problem.empty() ? Error::success() : createStringError(problem);
}

bool isWithin(StringRef inner, StringRef outer) {
  return inner.consume_front(outer) && (inner.empty() || inner[0] == '.' || inner[0] == '[');
}

void findGaps(const Selection &whole, ArrayRef<MemberValue> values,
              std::vector<std::string> &gaps) {
  uint64_t end = 0;
  for (const MemberValue &value : values) {
    if (value.selection.name == whole.name)
      return;
    if (isWithin(value.selection.name, whole.name))
      end = std::max(end, value.selection.type.offset + 1);
  }
  const Member &type = whole.type;
  if (end == 0) {
    if (type.scalarCount() != 0 || openArrayOf(whole))
      gaps.push_back(whole.name);
    return;
  }
  const uint64_t count = !type.isArray()   ? type.parts.size()
                         : type.count != 0 ? type.count
                                           : divideCeil(end - type.offset, type.stride);
  for (uint64_t index = 0; index < count && gaps.size() < mostNamed; ++index)
    findGaps(whole.part(index), values, gaps);
}

} // namespace

Expected<MemberValue> MemberValue::parse(const Selection &selection, StringRef text) {
  MemberValue value{selection, {}};
  SmallVector<StringRef> words;
  if (isList(text))
    text.split(words, ',');
  if (Error error =
          (words.empty() ? parseFill(selection, text)
                         : HostArray::allocate({{ScalarType::Unsigned, 8}, 1, 8}, {words.size()}))
              .moveInto(value.scalars))
    return error;
  if (Error error = endFor(selection, value.scalars.scalarCount()).moveInto(value.end))
    return error;
  if (Error error = words.empty() ? Error::success() : parseList(words, value))
    return error;
  return value;
}

Error MemberValue::storeIn(const HostArray &argument) const {
  const uint64_t bytes = std::min<uint64_t>(end, argument.bytes().size());
  if (selection.scalarsWithin(bytes) != scalars.scalarCount())
    return createStringError("it does not fit in the argument's " + Twine(argument.bytes().size()) +
                             " bytes");
  uint64_t index = 0;
  selection.forEachScalar(
      bytes, [&](const ScalarPlace &place) { place.write(argument, scalars.scalar(index++)); });
  return Error::success();
}

std::vector<std::string> partsWithoutValue(const Selection &whole, ArrayRef<MemberValue> values) {
  std::vector<std::string> gaps;
  findGaps(whole, values, gaps);
  return gaps;
}

} // namespace lanewise
