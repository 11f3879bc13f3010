#include "tools/cli/Arguments.h"

#include "ir/Shader.h"
#include "support/Limits.h"
#include "tools/cli/ArrayFiles.h"
#include "tools/cli/Buffers.h"
#include "tools/cli/ImageArguments.h"
#include "tools/cli/MemberValues.h"
#include "tools/cli/Scalars.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace lanewise {
namespace {

std::string describe(const Parameter &parameter) {
  return "'" + parameter.name + "' (" + parameter.typeName + ")";
}

Expected<HostArray> parseValue(const Parameter &parameter, StringRef text) {
  const ElementLayout layout = ElementLayout::of(parameter);
  if (text.consume_front("@")) {
    Expected<HostArray> array = readArray(text, parameter);
    if (array && array->bytes().size() != layout.bytes)
      return createStringError("the file gives " + Twine(array->bytes().size()) + " bytes, not " +
                               Twine(layout.bytes));
    return array;
  }
  SmallVector<StringRef> parts;
  text.split(parts, ',');
  if (!parameter.scalar || parts.size() != parameter.components || text.contains(':'))
    return wrongKind(parameter, text);
  Expected<HostArray> array = HostArray::allocate(layout, {1});
  for (unsigned index = 0; array && index < parts.size(); ++index) {
    Expected<uint64_t> bits = parseScalar(parts[index].trim(), layout.scalar);
    if (!bits)
      return bits.takeError();
    array->setScalar(index, *bits);
  }
  return array;
}

/// A CUDA variable takes a buffer or a list of numbers. Bytes past those keep their initial value.
Expected<HostArray> parseVariable(const Parameter &parameter, unsigned position, StringRef text) {
  const ElementLayout layout = ElementLayout::of(parameter);
  Expected<HostArray> array = HostArray::allocate(layout, {parameter.variableBytes / layout.bytes});
  if (!array)
    return array;
  copy(parameter.initialValue, reinterpret_cast<char *>(array->bytes().data()));
  const auto tooMuch = [&] {
    return createStringError("the variable has only " + Twine(parameter.variableBytes) + " bytes");
  };
  if (text.starts_with("@") || text.contains(':') || (!parameter.scalar && !text.empty())) {
    Expected<HostArray> given = parseBuffer(parameter, position, text);
    if (!given)
      return given;
    if (given->bytes().size() > parameter.variableBytes)
      return tooMuch();
    copy(given->bytes(), array->bytes().begin());
  } else if (!text.empty()) {
    for (const auto [index, part] : enumerate(to_vector_of<StringRef>(split(text, ',')))) {
      if (index == array->scalarCount())
        return tooMuch();
      Expected<uint64_t> bits = parseScalar(part.trim(), layout.scalar);
      if (!bits)
        return bits.takeError();
      array->setScalar(index, *bits);
    }
  }
  return array;
}

bool holdsScalars(const Parameter &parameter) {
  return is_contained({Parameter::Value, Parameter::GlobalBuffer, Parameter::ConstantBuffer},
                      parameter.kind);
}

/// If the parameter is the implicit size of an earlier buffer, returns that buffer's position.
std::optional<unsigned> bufferMeasuredBy(const Signature &signature, const Parameter &parameter) {
  for (const auto [position, other] : enumerate(signature.parameters))
    if (&other < &parameter && other.name + bufferSizeSuffix.str() == parameter.name)
      return position;
  return std::nullopt;
}

/// What the command line says about one parameter.
struct Given {
  StringRef whole;
  /// The steps to each part, and its value.
  std::vector<std::pair<std::string, StringRef>> parts;
};

/// Matches each assignment with its parameter, before any file is read.
Expected<std::vector<Given>> valuesInOrder(const KernelParameters &parameters,
                                           ArrayRef<std::string> assignments) {
  const Signature &signature = parameters.signature;
  std::vector<Given> values(signature.parameters.size());
  for (const StringRef assignment : assignments) {
    const auto [name, value] = assignment.split('=');
    if (name.empty() || value.empty())
      return usageError("--arg: '" + assignment + "' is not NAME=VALUE");
    Expected<MemberPath> path = findPath(parameters, name);
    if (!path)
      return path.takeError();
    Given &given = values[path->position];
    if (!path->steps.empty())
      given.parts.emplace_back(path->steps, value);
    else if (!std::exchange(given.whole, value).empty())
      return usageError("argument " + describe(parameters[path->position]) + " is given twice");
  }
  std::vector<std::string> missing;
  for (auto [parameter, given] : zip(signature.parameters, values))
    if (given.whole.empty() && (given.parts.empty() || !holdsScalars(parameter)) &&
        parameter.variableBytes == 0 && !bufferMeasuredBy(signature, parameter))
      missing.push_back(describe(parameter));
  if (!missing.empty())
    return usageError("kernel '" + signature.name + "' is missing an --arg for " +
                      join(missing, ", "));
  return values;
}

/// Makes the argument of one parameter: first the whole, and then the parts that are given by name.
struct ArgumentBuilder {
  const KernelParameters &parameters;
  const unsigned position;
  const Parameter &parameter = parameters[position];
  HostArgument argument = {};
  std::vector<MemberValue> values = {};

  Error build(const Given &given) {
    const bool isParsedAlone =
        parameter.variableBytes != 0 || (!given.whole.empty() && !goesByScalars(given.whole));
    if (isParsedAlone) {
      if (Error error = parseArgument(parameter, position, given.whole, argument))
        return withSubject("argument " + describe(parameter), std::move(error));
    } else if (Error error = given.whole.empty() ? Error::success() : add("", given.whole)) {
      return error;
    }
    for (const auto &[steps, text] : given.parts)
      if (Error error = add(steps, text))
        return error;
    if (Error error = isParsedAlone ? Error::success() : allocate())
      return error;
    // A part wins over what holds it, whatever the order of the flags.
    sort(values, [](const MemberValue &a, const MemberValue &b) {
      return a.selection.name.size() < b.selection.name.size();
    });
    for (const MemberValue &value : values)
      if (Error error = value.storeIn(argument.array))
        return withSubject("argument '" + value.selection.name + "'", std::move(error));
    return Error::success();
  }

  /// Whether the text gives the scalars of a buffer or a struct one by one, without the padding.
  bool goesByScalars(StringRef text) const {
    return holdsScalars(parameter) && (isList(text) || text == "zeros") &&
           (parameter.kind == Parameter::Value ? !parameter.scalar && parameters.members[position]
                                               : parameter.scalar || parameters.members[position]);
  }

  Expected<Selection> select(const std::string &steps) const {
    return Selection::of(parameters, {position, steps},
                         argument.array.bytes().empty() ? ElementLayout::of(parameter)
                                                        : argument.array.layout);
  }

  Error add(const std::string &steps, StringRef text) {
    Expected<Selection> selection = select(steps);
    if (!selection)
      return selection.takeError();
    const std::string subject =
        "argument " + (steps.empty() ? describe(parameter) : "'" + selection->name + "'");
    if (any_of(values,
               [&](const MemberValue &other) { return other.selection.name == selection->name; }))
      return usageError(subject + " is given twice");
    Expected<MemberValue> value = MemberValue::parse(*selection, text);
    if (!value)
      return withSubject(subject, value.takeError());
    values.push_back(std::move(*value));
    return Error::success();
  }

  /// The values must then cover the whole argument, and decide a buffer's size.
  Error allocate() {
    if (const auto gaps = partsWithoutValue(cantFail(select("")), values); !gaps.empty())
      return usageError("kernel '" + parameters.signature.name + "' is missing an --arg for '" +
                        join(gaps, "', '") + "'");
    const ElementLayout layout = ElementLayout::of(parameter);
    uint64_t bytes = 1;
    for (const MemberValue &value : values)
      bytes = std::max({bytes, value.end, value.selection.enclosingEnd});
    const uint64_t count = parameter.kind == Parameter::Value ? 1 : divideCeil(bytes, layout.bytes);
    return withSubject("argument " + describe(parameter),
                       HostArray::allocate(layout, {count}).moveInto(argument.array));
  }
};

} // namespace

Error withSubject(const Twine &subject, Error error) {
  return error.isA<StringError>() ? usageError(subject + ": " + toString(std::move(error)))
                                  : std::move(error);
}

Error parseArgument(const Parameter &parameter, unsigned position, StringRef text,
                    HostArgument &argument) {
  if (parameter.kind == Parameter::Value)
    return parseValue(parameter, text).moveInto(argument.array);
  if (parameter.kind == Parameter::Sampler)
    return parseSampler(text).moveInto(argument.array);
  if (parameter.kind == Parameter::Image)
    return parseImage(parameter, text,
                      [&](HostArray &array, StringRef fill) { fillArray(array, fill, position); })
        .moveInto(argument.array);
  if (parameter.variableBytes != 0)
    return parseVariable(parameter, position, text).moveInto(argument.array);
  if (parameter.kind != Parameter::LocalBuffer)
    return parseBuffer(parameter, position, text).moveInto(argument.array);
  const auto [word, size] = text.split(':');
  if (word != "local" || !to_integer(size, argument.localBytes, 10) || argument.localBytes == 0)
    return wrongKind(parameter, text);
  if (argument.localBytes > limits::localBytes)
    return createStringError("it is past the limit of " + Twine(limits::localBytes) +
                             " bytes of local memory");
  return Error::success();
}

Expected<std::vector<HostArgument>> parseArguments(const KernelParameters &parameters,
                                                   ArrayRef<std::string> assignments) {
  auto values = valuesInOrder(parameters, assignments);
  if (!values)
    return values.takeError();
  std::vector<HostArgument> arguments;
  for (auto [position, given] : enumerate(*values)) {
    std::string size;
    if (const auto buffer = bufferMeasuredBy(parameters.signature, parameters[position]);
        buffer && given.whole.empty())
      given.whole = size = utostr(arguments[*buffer].array.bytes().size());
    ArgumentBuilder builder{parameters, unsigned(position)};
    if (Error error = builder.build(given))
      return error;
    arguments.push_back(std::move(builder.argument));
  }
  return arguments;
}

std::map<std::string, uint64_t> arrayLengthsOf(ArrayRef<std::string> assignments) {
  std::map<std::string, uint64_t> lengths;
  for (const StringRef assignment : assignments) {
    auto [name, rest] = assignment.split('[');
    if (uint32_t index = 0; !rest.consumeInteger(10, index))
      lengths[name.str()] = std::max(lengths[name.str()], index + uint64_t(1));
  }
  return lengths;
}

} // namespace lanewise
