#include "driver/Cpu.h"

#include "driver/Bitcode.h"
#include "driver/CpuKernel.h"
#include "driver/CpuPipeline.h"
#include "ir/ImageLaunch.h"
#include "runtime/Launcher.h"
#include "target/cpu/ImageAbi.h"
#include "target/cpu/Machine.h"
#include "target/cpu/Prepare.h"

#include <llvm/IR/Constants.h>
#include <llvm/Linker/Linker.h>

using namespace llvm;

namespace lanewise {
namespace {

class CpuExecutable : public Executable {
public:
  CpuExecutable(const Module &prepared, Signature signature, const CpuOptions &options)
      : kernel(signature.name, bitcodeOf(prepared), cpu::seesGroups(prepared), options),
        signature(std::move(signature)), launcher(options.threads) {}

  Expected<std::chrono::nanoseconds> launch(const NDRange &requested,
                                            ArrayRef<LaunchArgument> arguments) override {
    NDRange range = requested;
    if (Error error = chooseLocalSize(requested, signature).moveInto(range.local))
      return error;
    if (Error error = checkImageArguments(signature, arguments))
      return error;
    Expected<const LoadedCode *> code =
        kernel.codeFor(range, cpu::imageWordsOf(signature, arguments));
    if (!code)
      return code.takeError();
    return launcher.launch(**code, range, signature, arguments);
  }

private:
  CpuKernel kernel;
  Signature signature;
  Launcher launcher;
};

/// An object file has no other way to tell its caller.
void recordLayout(Module &module, const Twine &name, const cpu::GroupLayout &layout) {
  Constant *words = ConstantDataArray::get(
      module.getContext(), ArrayRef<uint64_t>{layout.lanes.width, layout.lanes.byRows,
                                              layout.localBytes, layout.bytesPerVector});
  module.insertGlobalVariable(
      new GlobalVariable(words->getType(), true, GlobalValue::ExternalLinkage, words, name));
}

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
  auto prepared = prepareForCpu(kernel, **machine);
  if (!prepared)
    return prepared.takeError();
  return std::make_unique<CpuExecutable>(**prepared, std::move(*signature), options);
}

Error compileForCpu(const Module &module, const CpuOptions &options,
                    const std::optional<Size3> &localSize, CpuOutput output, raw_ostream &out) {
  auto machine = cpu::createMachine(options.cpu);
  if (!machine)
    return machine.takeError();
  if (none_of(module, isKernel))
    return errorAt({module.getModuleIdentifier()}, "the file has no kernel");

  Module result(module.getModuleIdentifier(), module.getContext());
  cpu::retarget(result, **machine);
  Linker linker(result);
  for (const Function &kernel : make_filter_range(module, isKernel)) {
    auto signature = signatureOf(kernel);
    if (!signature)
      return signature.takeError();
    const std::optional<Size3> local = localSize ? localSize : signature->requiredLocalSize;
    if (local)
      if (Error error = chooseLocalSize({3, *local, local}, *signature).takeError())
        return error;
    auto prepared = prepareForCpu(kernel, **machine);
    if (!prepared)
      return prepared.takeError();
    auto layout = lowerForCpu(**prepared, {local}, options, **machine);
    if (!layout)
      return layout.takeError();
    recordLayout(**prepared, groupFunctionName(kernel.getName()) + ".layout", *layout);
    if (linker.linkInModule(std::move(*prepared)))
      return errorAt(locationOf(kernel), "cannot link '" + kernel.getName() + "'");
  }
  if (output == CpuOutput::LLVM) {
    out << result;
    return Error::success();
  }
  return cpu::emitCode(result, **machine,
                       output == CpuOutput::Object ? CodeGenFileType::ObjectFile
                                                   : CodeGenFileType::AssemblyFile,
                       out);
}

} // namespace lanewise
