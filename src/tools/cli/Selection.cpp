#include "tools/cli/Selection.h"

#include "support/Diagnostic.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <cstring>

using namespace llvm;

namespace lanewise {
namespace {

bool startsStep(char character) { return character == '.' || character == '['; }

/// A module without names still has positions.
void nameByPosition(Member &member) {
  for (auto [index, part] : enumerate(member.parts)) {
    if (member.isStruct() && part.name.empty())
      part.name = utostr(index);
    nameByPosition(part);
  }
}

/// A block of one member stands for that member if the two have one name, or if a compiler made the
/// member up, as it does for HLSL's structured buffers.
Member withoutWrapper(Member whole, StringRef name) {
  if (!whole.isStruct() || whole.parts.size() != 1)
    return whole;
  const StringRef own = whole.parts[0].name;
  return own == name || own.empty() || own.starts_with("@") || own.starts_with("__")
             ? whole.parts[0]
             : whole;
}

SmallVector<StringRef> namesIn(const Member &member) {
  if (!member.isStruct())
    return {};
  return map_to_vector(member.parts, [](const Member &part) { return StringRef(part.name); });
}

Error noSuchName(const Twine &start, StringRef name, ArrayRef<StringRef> names, StringRef verb) {
  const std::string suggestion = suggestionFor(name, names);
  if (!suggestion.empty())
    return usageError(start + " '" + name + "'" + suggestion);
  return usageError(start + " '" + name + "'; it " + verb + " " +
                    (names.empty() ? "none" : join(names, ", ")));
}

/// GLSL's blocks without an instance name, and HLSL's cbuffers, put their members in global scope.
Expected<MemberPath> findBareMember(const KernelParameters &parameters, StringRef name) {
  const StringRef first = name.take_until(startsStep);
  SmallVector<unsigned> holders;
  std::vector<std::string> known;
  for (const auto [position, whole] : enumerate(parameters.members)) {
    known.push_back(parameters[position].name);
    if (whole && is_contained(namesIn(*whole), first))
      holders.push_back(position);
  }
  if (holders.empty())
    return noSuchName("kernel '" + parameters.signature.name + "' has no parameter", name,
                      to_vector_of<StringRef>(known), "takes");
  if (holders.size() > 1)
    return usageError("'" + name + "' could be '" + known[holders[0]] + "." + name + "' or '" +
                      known[holders[1]] + "." + name + "'");
  return MemberPath{holders[0], ("." + name).str()};
}

Member typeFrom(const ElementLayout &layout, bool isBuffer) {
  Member type{.scalar = layout.scalar};
  if (layout.components > 1)
    type = Member::arrayOf(type, layout.components, layout.scalar.bytes);
  return isBuffer ? Member::arrayOf(type, 0, layout.bytes) : type;
}

/// Takes one `.member` or `[index]` off `steps`.
Expected<Selection> takeStep(const Selection &whole, StringRef &steps) {
  const Member &type = whole.type;
  // As with C's `->`, a member of a pointer is that of its first element.
  if (steps.starts_with(".") && type.isArray() && type.count == 0 && type.parts[0].isStruct())
    return whole.part(0);
  if (steps.consume_front(".")) {
    const StringRef name = steps.take_until(startsStep);
    steps = steps.drop_front(name.size());
    const SmallVector<StringRef> names = namesIn(type);
    if (!is_contained(names, name))
      return noSuchName("'" + whole.name + "' has no member", name, names, "has");
    return whole.part(find(names, name) - names.begin());
  }
  const StringRef written = steps;
  uint32_t index = 0;
  if (!steps.consume_front("[") || steps.consumeInteger(10, index) || !steps.consume_front("]"))
    return usageError("'" + written + "' after '" + whole.name + "' is not .MEMBER or [INDEX]");
  if (!type.isArray())
    return usageError("'" + whole.name + "' is not an array");
  if (type.count != 0 && index >= type.count)
    return usageError("'" + whole.name + "' has only " + Twine(type.count) + " elements");
  return whole.part(index);
}

void visitScalars(const Member &type, uint64_t start, uint64_t bytes, ScalarPlace &place,
                  function_ref<void(const ScalarPlace &)> visit) {
  start = SaturatingAdd(start, type.offset);
  if (start >= bytes)
    return;
  if (type.scalar) {
    place.offset = start;
    place.type = *type.scalar;
    if (bytes - start >= place.type.bytes)
      visit(place);
    return;
  }
  const uint64_t count = !type.isArray() ? type.parts.size()
                                         : std::min(type.count != 0 ? type.count : UINT64_MAX,
                                                    divideCeil(bytes - start, type.stride));
  place.steps.emplace_back(&type, 0);
  for (uint64_t index = 0; index < count; ++index) {
    place.steps.back().second = index;
    visitScalars(type.parts[type.isArray() ? 0 : index], start + index * type.stride, bytes, place,
                 visit);
  }
  place.steps.pop_back();
}

std::string stepInto(const Member &type, uint64_t index) {
  return type.isArray() ? "[" + utostr(index) + "]" : "." + type.parts[index].name;
}

} // namespace

Expected<KernelParameters> KernelParameters::of(const Function &kernel) {
  KernelParameters parameters;
  if (Error error = signatureOf(kernel).moveInto(parameters.signature))
    return error;
  for (const Argument &argument : kernel.args()) {
    std::optional<Member> &whole = parameters.members.emplace_back(membersOf(argument));
    if (!whole)
      continue;
    whole = withoutWrapper(*whole, parameters[argument.getArgNo()].name);
    nameByPosition(*whole);
  }
  return parameters;
}

Expected<MemberPath> findPath(const KernelParameters &parameters, StringRef name) {
  const std::vector<Parameter> &all = parameters.signature.parameters;
  // A parameter's own name may have dots and brackets, so the longest match wins.
  for (size_t end = name.size(); end != StringRef::npos; end = name.find_last_of(".[", end)) {
    const StringRef start = name.take_front(end);
    unsigned position =
        find_if(all, [&](const Parameter &each) { return each.name == start; }) - all.begin();
    if (position < all.size() || (to_integer(start, position, 10) && position < all.size()))
      return MemberPath{position, name.drop_front(end).str()};
  }
  return findBareMember(parameters, name);
}

uint64_t ScalarPlace::read(const HostArray &array) const {
  uint64_t bits = 0;
  std::memcpy(&bits, &array.bytes()[offset], type.bytes);
  return bits;
}

void ScalarPlace::write(const HostArray &array, uint64_t bits) const {
  std::memcpy(&array.bytes()[offset], &bits, type.bytes);
}

Expected<Selection> Selection::of(const KernelParameters &parameters, const MemberPath &path,
                                  const ElementLayout &layout) {
  const Parameter &parameter = parameters[path.position];
  Selection selection{path.position, parameter.name,
                      parameters.members[path.position].value_or(
                          typeFrom(layout, parameter.kind != Parameter::Value))};
  for (StringRef steps = path.steps; !steps.empty();)
    if (Error error = takeStep(selection, steps).moveInto(selection))
      return error;
  return selection;
}

Selection Selection::part(uint64_t index) const {
  Selection inner{position, name + stepInto(type, index), type.parts[type.isArray() ? 0 : index]};
  const uint64_t start = SaturatingMultiplyAdd(index, type.stride, type.offset);
  inner.type.offset = SaturatingAdd(inner.type.offset, start);
  inner.enclosingEnd = std::max(enclosingEnd, SaturatingAdd(start, type.stride));
  return inner;
}

void Selection::forEachScalar(uint64_t bytes, function_ref<void(const ScalarPlace &)> visit) const {
  ScalarPlace place;
  visitScalars(type, 0, bytes, place, visit);
}

uint64_t Selection::scalarsWithin(uint64_t bytes) const {
  uint64_t count = 0;
  forEachScalar(bytes, [&](const ScalarPlace &) { ++count; });
  return count;
}

std::string Selection::nameOf(const ScalarPlace &place) const {
  std::string text = name;
  for (const auto &[holder, index] : place.steps)
    text += stepInto(*holder, index);
  return text;
}

} // namespace lanewise
