#include "exec/cpu/Load.h"

#include "abi/Arguments.h"
#include "compiler/Bitcode.h"
#include "compiler/CpuPipeline.h"
#include "exec/cpu/LoadedKernel.h"
#include "runtime/Resources.h"
#include "target/cpu/Machine.h"
#include "transform/Extract.h"

#include <llvm/Bitcode/BitcodeReader.h>

using namespace llvm;

namespace lanewise {
namespace {

class CpuExecutable : public Executable {
public:
  CpuExecutable(const Signature &signature, PreparedCode code,
                LoadedKernel::PartPreparer preparePart, const CpuOptions &options,
                const std::shared_ptr<const DataSegment> &data, const Watch &watch)
      : kernel(signature, std::move(code), std::move(preparePart), options, {}, data, watch),
        signature(signature),
        pool(options.threads != 0 ? options.threads : usableCores(), ThreadPool::Fenced) {
    if (data)
      for (const auto &symbol : data->symbols())
        initialValues.emplace_back(symbol.second, symbol.second.vec());
  }

  Expected<std::chrono::nanoseconds> launch(const NDRange &requested,
                                            ArrayRef<LaunchArgument> arguments) override {
    NDRange range = requested;
    if (Error error = chooseLocalSize(requested, signature).moveInto(range.local))
      return error;
    if (Error error = checkImageArguments(signature, arguments))
      return error;
    for (const auto &[variable, value] : initialValues)
      if (!equal(variable, value))
        copy(value, variable.begin());
    const auto here = [](function_ref<Error()> compile) { return compile(); };
    Expected<LoadedKernel::ReadyLaunch> ready = kernel.plan(range, arguments, here);
    if (!ready)
      return ready.takeError();
    return kernel.run(*ready, arguments, {{pool, pool.size()}, here});
  }

private:
  LoadedKernel kernel;
  Signature signature;
  ThreadPool pool;
  /// A constant is in pages that cannot be written, but then it never differs from this.
  std::vector<std::pair<MutableArrayRef<std::byte>, std::vector<std::byte>>> initialValues;
};

Expected<PreparedCode> preparePart(StringRef bitcode, StringRef name, const CpuOptions &options,
                                   probe::Request request) {
  LLVMContext context;
  const ErrorTrap trap(context);
  const std::unique_ptr<Module> module = cantFail(parseBitcodeFile({bitcode, name}, context));
  const auto machine = cantFail(cpu::createMachine(options.cpu));
  return PreparedCode::of(*module->getFunction(name), *machine, request, options.passes,
                          {.isForPart = true});
}

} // namespace

Expected<std::unique_ptr<Executable>> loadOnCpu(const Function &kernel, const CpuOptions &options,
                                                const Watch &watch) {
  auto machine = cpu::createMachine(options.cpu);
  if (!machine)
    return machine.takeError();
  if (Error error = cpu::checkRunsHere(**machine))
    return error;
  auto signature = signatureOf(kernel);
  if (!signature)
    return signature.takeError();
  auto prepared = PreparedCode::of(kernel, **machine, watch, options.passes);
  if (!prepared)
    return prepared.takeError();
  Expected<std::string> object = compileProgramData(*kernel.getParent(), **machine);
  if (!object)
    return object.takeError();
  std::shared_ptr<const DataSegment> data;
  if (!object->empty())
    if (Error error = DataSegment::load(*object).moveInto(data))
      return error;
  std::string bitcode = signature->allowsPartialGroups ? bitcodeOf(*extractKernel(kernel)) : "";
  return std::make_unique<CpuExecutable>(
      *signature, std::move(*prepared),
      [bitcode = std::move(bitcode), name = signature->name, options, watch] {
        return preparePart(bitcode, name, options, watch);
      },
      options, data, watch);
}

} // namespace lanewise
