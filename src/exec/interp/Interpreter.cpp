// A launch: checks and binds the arguments, and runs the work-groups.
#include "exec/interp/Interpreter.h"

#include "abi/Arguments.h"
#include "exec/interp/WorkGroups.h"
#include "support/Limits.h"

#include <llvm/Support/Endian.h>

using namespace llvm;

namespace lanewise {
namespace {

using namespace interp;

constexpr uint64_t mostPrivateBytes = uint64_t(4) << 30;

class Interpreter : public Executable {
public:
  Interpreter(const Function &kernel, const InterpreterOptions &options)
      : kernel(kernel), options(options), memory(*kernel.getParent()) {}

  Error load() {
    if (Error error = signatureOf(kernel).moveInto(signature))
      return error;
    for (auto [parameter, argument] : zip(signature.parameters, kernel.args())) {
      const unsigned space = parameter.kind == Parameter::LocalBuffer ? LocalSpace : GlobalSpace;
      addresses.push_back(memory.declare("'" + parameter.name + "'", space, 0, &argument));
      if (parameter.kind == Parameter::ConstantBuffer)
        memory.protect(addresses.back());
    }
    if (Error error = prepare(kernel, options, memory).moveInto(code))
      return error;
    for (const DecodedFunction &routine : code.routines)
      if (Error error = checkImagesCanRun(*routine.blocks.front().block->getParent()))
        return error;
    return Error::success();
  }

  Expected<std::chrono::nanoseconds> launch(const NDRange &range,
                                            ArrayRef<LaunchArgument> arguments) override {
    Expected<Size3> local = chooseLocalSize(range, signature);
    if (!local)
      return local.takeError();
    if (arguments.size() != kernel.arg_size())
      return usageError("kernel '" + signature.name + "' takes " + Twine(kernel.arg_size()) +
                        " arguments, not " + Twine(arguments.size()));
    if (Error error = checkImageArguments(signature, arguments))
      return std::move(error);
    LaunchContext context{code, kernel.getDataLayout(), options, memory, range, *local, arguments};
    context.range.local = *local;
    context.isCuda = isCudaKernel(kernel);
    for (auto [index, argument] : enumerate(arguments))
      if (Error error = bind(index, argument, context.arguments.emplace_back()))
        return std::move(error);
    if (memory.bytesIn(LocalSpace) > limits::localBytes)
      return errorAt(locationOf(kernel), "a work-group needs more local memory than the limit of " +
                                             Twine(limits::localBytes) + " bytes");
    if (memory.bytesIn(PrivateSpace) * volume(*local) > mostPrivateBytes)
      return errorAt(locationOf(kernel),
                     "a work-group needs more private memory than the interpreter's limit of " +
                         Twine(mostPrivateBytes >> 30) + " GiB");

    memory.restoreVariables();
    std::optional<RaceDetector> races;
    if (options.races)
      context.races = &races.emplace(kernel, code, memory, *options.races);
    const auto start = std::chrono::steady_clock::now();
    Error error = runGroups(context);
    if (!options.output)
      outs().flush();
    if (error)
      return std::move(error);
    return std::chrono::steady_clock::now() - start;
  }

private:
  Error bind(unsigned index, const LaunchArgument &argument, SmallVectorImpl<Scalar> &value) {
    const Parameter &parameter = signature.parameters[index];
    const Scalar address(64, addresses[index]);
    if (parameter.kind == Parameter::LocalBuffer) {
      memory.resize(address.number(), argument.localBytes);
      value.push_back(address);
      return Error::success();
    }
    if (parameter.kind == Parameter::Image || parameter.kind == Parameter::Sampler) {
      const bool isImage = parameter.kind == Parameter::Image;
      value.emplace_back(64, isImage ? index : support::endian::read32le(argument.bytes.data()));
      return Error::success();
    }
    memory.bind(address.number(), argument.bytes);
    Type &type = *kernel.getArg(index)->getType();
    if (type.isPointerTy()) {
      value.push_back(argument.bytes.data() ? address : Scalar(64, 0));
      return Error::success();
    }
    value.resize(scalarCount(type));
    if (errorToBool(memory.load(address, 0, type, value)))
      return usageError("argument '" + parameter.name + "' needs " + Twine(parameter.elementBytes) +
                        " bytes, not " + Twine(argument.bytes.size()));
    return Error::success();
  }

  const Function &kernel;
  InterpreterOptions options;
  SimulatedMemory memory;
  Signature signature;
  /// For each parameter, the address of the memory object that holds its argument's bytes.
  std::vector<uint64_t> addresses;
  Code code;
};

} // namespace

Expected<std::unique_ptr<Executable>> interpret(const Function &kernel,
                                                const InterpreterOptions &options) {
  InterpreterOptions chosen = options;
  chosen.subgroupSize = requiredSubgroupSize(kernel).value_or(options.subgroupSize);
  if (chosen.subgroupSize == 0 || chosen.subgroupSize > limits::subgroupSize)
    return errorAt(locationOf(kernel), "the subgroup size " + Twine(chosen.subgroupSize) +
                                           " is not between 1 and " + Twine(limits::subgroupSize));
  auto interpreter = std::make_unique<Interpreter>(kernel, chosen);
  if (Error error = interpreter->load())
    return std::move(error);
  return interpreter;
}

} // namespace lanewise
