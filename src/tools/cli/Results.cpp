#include "tools/cli/Results.h"

#include "support/Files.h"
#include "tools/cli/ArrayFiles.h"
#include "tools/cli/Scalars.h"

using namespace llvm;

namespace lanewise {
namespace {

std::string printed(const HostArray &array, const Selection &part) {
  std::string text;
  raw_string_ostream out(text);
  part.forEachScalar(array.bytes().size(), [&](const ScalarPlace &place) {
    printScalar(out, place.read(array), place.type);
    out << '\n';
  });
  return text;
}

std::string printed(const HostArray &array) {
  std::string text;
  raw_string_ostream out(text);
  for (uint64_t index = 0, count = array.scalarCount(); index < count; ++index) {
    printScalar(out, array.scalar(index), array.layout.scalar);
    out << '\n';
  }
  return text;
}

} // namespace

Expected<Selection> selectResult(const KernelParameters &parameters,
                                 ArrayRef<HostArgument> arguments, StringRef name) {
  Expected<MemberPath> path = findPath(parameters, name);
  if (!path)
    return path.takeError();
  const Parameter &parameter = parameters[path->position];
  if (parameter.kind == Parameter::Value || parameter.kind == Parameter::LocalBuffer ||
      parameter.kind == Parameter::Sampler)
    return usageError("'" + parameter.name + "' is not a buffer in global or constant memory, " +
                      "so it holds no result");
  const HostArray &array = arguments[path->position].array;
  Expected<Selection> selection = Selection::of(parameters, *path, array.layout);
  if (selection && !path->steps.empty() && selection->scalarsWithin(array.bytes().size()) == 0)
    return usageError("'" + name + "' lies past the argument's " + Twine(array.bytes().size()) +
                      " bytes");
  return selection;
}

Expected<std::vector<ResultRequest>> parseRequests(const KernelParameters &parameters,
                                                   ArrayRef<HostArgument> arguments,
                                                   ArrayRef<std::string> prints,
                                                   ArrayRef<std::string> outs) {
  std::vector<ResultRequest> requests;
  const auto add = [&](StringRef name, StringRef path) -> Error {
    Expected<Selection> selection = selectResult(parameters, arguments, name);
    if (!selection)
      return selection.takeError();
    const bool isWhole = selection->name == parameters[selection->position].name;
    if (!isWhole && !path.empty())
      return usageError("--out saves a whole buffer, not '" + selection->name + "'");
    requests.push_back(
        {selection->position, path.str(), isWhole ? std::nullopt : std::optional(*selection)});
    return Error::success();
  };
  for (const StringRef name : prints)
    if (Error error = add(name, ""))
      return error;
  for (const StringRef assignment : outs) {
    const auto [name, path] = assignment.split('=');
    if (name.empty() || path.empty())
      return usageError("--out: '" + assignment + "' is not NAME=FILE");
    if (is_contained(map_range(requests, std::mem_fn(&ResultRequest::path)), path))
      return usageError("--out: '" + path + "' is given twice");
    if (Error error = add(name, path))
      return error;
  }
  return requests;
}

Error writeResults(ArrayRef<ResultRequest> requests, ArrayRef<HostArgument> arguments,
                   const NDRange &range) {
  std::vector<std::string> contents(requests.size());
  std::vector<OutputFile> files;
  for (auto [request, text] : zip(requests, contents)) {
    const HostArray &array = arguments[request.position].array;
    if (request.path.empty())
      text = request.part ? printed(array, *request.part) : printed(array);
    else if (Error error = encodeArray(request.path, array, range).moveInto(text))
      return error;
    files.push_back({request.path.empty() ? "-" : StringRef(request.path), text});
  }
  return writeFiles(files);
}

} // namespace lanewise
