#include "exec/cpu/Load.h"

#include "abi/Arguments.h"
#include "compiler/Bitcode.h"
#include "compiler/CpuPipeline.h"
#include "exec/cpu/CpuKernel.h"
#include "runtime/Launcher.h"
#include "target/cpu/Machine.h"

using namespace llvm;

namespace lanewise {
namespace {

class CpuExecutable : public Executable {
public:
  CpuExecutable(const Module &prepared, Signature signature, cpu::KernelTraits traits,
                const CpuOptions &options)
      : kernel(signature, std::move(traits), bitcodeOf(prepared), options),
        signature(std::move(signature)), launcher(options.threads, ThreadPool::Fenced) {}

  Expected<std::chrono::nanoseconds> launch(const NDRange &requested,
                                            ArrayRef<LaunchArgument> arguments) override {
    NDRange range = requested;
    if (Error error = chooseLocalSize(requested, signature).moveInto(range.local))
      return error;
    if (Error error = checkImageArguments(signature, arguments))
      return error;
    const auto here = [](function_ref<Error()> compile) { return compile(); };
    Expected<PlannedLaunch> planned = kernel.plan(range, arguments, here);
    if (!planned)
      return planned.takeError();
    return kernel.run(*planned, range, arguments, {launcher, here});
  }

private:
  CpuKernel kernel;
  Signature signature;
  Launcher launcher;
};

} // namespace

Expected<std::unique_ptr<Executable>> loadOnCpu(const Function &kernel, const CpuOptions &options) {
  auto machine = cpu::createMachine(options.cpu);
  if (!machine)
    return machine.takeError();
  if (Error error = cpu::checkRunsHere(**machine))
    return error;
  auto signature = signatureOf(kernel);
  if (!signature)
    return signature.takeError();
  auto prepared = prepareForCpu(kernel, **machine, options.passes);
  if (!prepared)
    return prepared.takeError();
  return std::make_unique<CpuExecutable>(
      **prepared, std::move(*signature),
      cpu::traitsOf(*kernelsOf(**prepared).front(), cpu::nativeWidth(**machine)), options);
}

} // namespace lanewise
