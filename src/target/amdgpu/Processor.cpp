#include "target/amdgpu/Processor.h"

#include "support/Diagnostic.h"

#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/TargetParser.h>

#include <mutex>

using namespace llvm;

namespace lanewise::amdgpu {

Expected<Processor> Processor::named(StringRef name, unsigned lanes) {
  const unsigned generation = name.starts_with("gfx") ? AMDGPU::getIsaVersion(name).Major : 0;
  if (generation < 9 || generation > 11)
    return usageError("'" + name +
                      "' is not an AMD GPU from gfx9 to gfx11, such as gfx900, gfx1030 or gfx1100");
  return Processor{name.str(), generation, generation == 9 || lanes == 64 ? 64U : 32U};
}

std::unique_ptr<TargetMachine> Processor::createMachine(const Triple &triple) const {
  static std::once_flag registered;
  std::call_once(registered, [] {
    LLVMInitializeAMDGPUTargetInfo();
    LLVMInitializeAMDGPUTarget();
    LLVMInitializeAMDGPUTargetMC();
    LLVMInitializeAMDGPUAsmPrinter();
    LLVMInitializeAMDGPUAsmParser();
  });
  std::string ignored;
  TargetOptions options;
  options.MCOptions.AsmVerbose = true;
  return std::unique_ptr<TargetMachine>(
      TargetRegistry::lookupTarget(triple, ignored)
          ->createTargetMachine(triple, name, "+wavefrontsize" + std::to_string(waveSize), options,
                                Reloc::PIC_));
}

void retarget(Module &module, const TargetMachine &machine) {
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  for (Function &function : module)
    if (!function.isIntrinsic()) {
      function.addFnAttr("target-cpu", machine.getTargetCPU());
      function.addFnAttr("target-features", machine.getTargetFeatureString());
    }
}

} // namespace lanewise::amdgpu
