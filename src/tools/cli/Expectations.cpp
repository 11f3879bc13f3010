#include "tools/cli/Expectations.h"

#include "tools/cli/Buffers.h"
#include "tools/cli/MemberValues.h"
#include "tools/cli/Results.h"

using namespace llvm;

namespace lanewise {
namespace {

Error wrongCount(uint64_t given, uint64_t held, StringRef unit) {
  return createStringError("the argument has " + Twine(held) + " " + unit + " there, not " +
                           Twine(given));
}

Expected<HostArray> expectWhole(const Parameter &parameter, unsigned position, StringRef text,
                                const HostArray &actual) {
  HostArgument expected;
  if (Error error = parseArgument(parameter, position, text, expected))
    return error;
  const HostArray &array = expected.array;
  if (actual.image &&
      (array.image->format != actual.image->format || array.image->size != actual.image->size))
    return createStringError("the image has another format or size than the argument");
  if (array.bytes().size() != actual.bytes().size())
    return wrongCount(array.bytes().size(), actual.bytes().size(), "bytes");
  return std::move(expected.array);
}

Expected<HostArray> expectScalars(const Selection &selection, StringRef text,
                                  const HostArray &actual) {
  Expected<HostArray> array = HostArray::allocate({}, {actual.bytes().size()});
  if (!array || text == "zeros")
    return array;
  Expected<MemberValue> value = MemberValue::parse(selection, text);
  if (!value)
    return value.takeError();
  if (const uint64_t held = selection.scalarsWithin(actual.bytes().size());
      held != value->scalars.scalarCount())
    return wrongCount(value->scalars.scalarCount(), held, held == 1 ? "value" : "values");
  if (Error error = value->storeIn(*array))
    return error;
  return array;
}

} // namespace

Error DeviceResults::expect(StringRef assignment) {
  const auto [name, text] = assignment.split('=');
  if (name.empty() || text.empty())
    return usageError("--expect: '" + assignment + "' is not NAME=VALUE");
  Expected<Selection> selection = selectResult(parameters, arguments, name);
  if (!selection)
    return selection.takeError();
  const Parameter &parameter = parameters[selection->position];
  const HostArray &actual = arguments[selection->position].array;
  Expected<HostArray> array = selection->name == parameter.name && !isList(text) && text != "zeros"
                                  ? expectWhole(parameter, selection->position, text, actual)
                                  : expectScalars(*selection, text, actual);
  if (!array)
    return withSubject("--expect '" + name + "'", array.takeError());
  expectations.push_back({std::move(*selection), std::move(*array)});
  return Error::success();
}

bool DeviceResults::meetsExpectations(const Tolerance &tolerance) const {
  bool met = true;
  for (const auto &[selection, array] : expectations)
    met &= compare(selection, {arguments[selection.position].array, "got"}, {array, "expected"},
                   tolerance, "on " + device, errs());
  return met;
}

bool DeviceResults::agreesWith(const DeviceResults &other, const Tolerance &tolerance) const {
  bool agrees = true;
  // Vulkan's kernel may have more parameters, for the program's variables. They come last.
  for (const auto [position, ours, theirs] :
       zip(seq<unsigned>(arguments.size()), arguments, other.arguments)) {
    const Parameter &parameter = parameters[position];
    if ((parameter.kind != Parameter::GlobalBuffer && parameter.kind != Parameter::Image) ||
        parameter.name != other.parameters[position].name ||
        ours.array.bytes().size() != theirs.array.bytes().size())
      continue;
    agrees &= compare(cantFail(Selection::of(parameters, {position}, ours.array.layout)),
                      {ours.array, device}, {theirs.array, other.device}, tolerance,
                      "between " + device + " and " + other.device, errs());
  }
  return agrees;
}

} // namespace lanewise
