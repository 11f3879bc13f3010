#include "target/cpu/Machine.h"

#include "support/Diagnostic.h"

#include <llvm/Analysis/RuntimeLibcallInfo.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/CodeGen/MachineModuleInfo.h>
#include <llvm/CodeGen/Passes.h>
#include <llvm/CodeGen/TargetPassConfig.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/AArch64TargetParser.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/TargetParser/SubtargetFeature.h>
#include <llvm/TargetParser/X86TargetParser.h>

#include <mutex>

using namespace llvm;

namespace lanewise::cpu {
namespace {

constexpr size_t mostBlocksToSink = 1000;

SmallVector<StringRef> processorNames() {
  SmallVector<StringRef> names;
  X86::fillValidCPUArchList(names, /*Only64Bit=*/true);
  AArch64::fillValidCPUArchList(names);
  return names;
}

struct IdleMachines {
  std::mutex mutex;
  StringMap<SmallVector<std::unique_ptr<TargetMachine>>> byProcessor;
};

/// Never destroyed, since another thread may still compile while the process exits.
IdleMachines &idleMachines() {
  static auto *idle = new IdleMachines;
  return *idle;
}

std::unique_ptr<TargetMachine> takeIdleMachine(StringRef cpu) {
  IdleMachines &idle = idleMachines();
  const std::scoped_lock lock(idle.mutex);
  const auto found = idle.byProcessor.find(cpu);
  return found == idle.byProcessor.end() || found->second.empty() ? nullptr
                                                                  : found->second.pop_back_val();
}

Expected<std::unique_ptr<TargetMachine>> newMachine(StringRef cpu) {
  static std::once_flag registered;
  std::call_once(registered, [] {
    InitializeNativeTarget();
    InitializeNativeTargetAsmPrinter();
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
  });
  const Triple triple(!cpu.empty() && AArch64::parseCpu(cpu) ? "aarch64-linux-gnu"
                                                             : sys::getProcessTriple());
  std::string problem;
  const Target *target = TargetRegistry::lookupTarget(triple, problem);
  if (!target)
    return usageError(problem);

  SubtargetFeatures features;
  if (cpu.empty()) {
    cpu = sys::getHostCPUName();
    for (const auto &[feature, present] : sys::getHostCPUFeatures())
      features.AddFeature(feature, present);
  } else {
    const auto describe = [&](StringRef name) {
      return std::unique_ptr<MCSubtargetInfo>(target->createMCSubtargetInfo(triple, name, ""));
    };
    if (!describe("")->isCPUStringValid(cpu) ||
        (triple.isX86() && !describe(cpu)->checkFeatures("+64bit")))
      return usageError("'" + cpu + "' is not a processor for " + triple.getArchName() +
                        " or aarch64" + suggestionFor(cpu, processorNames()));
  }
  // LLVM would branch on each lane instead, which is slower from Zen 3 on, and much more code.
  if (cpu == "znver3")
    features.AddFeature("fast-gather");
  return std::unique_ptr<TargetMachine>(
      target->createTargetMachine(triple, cpu, features.getString(), TargetOptions(), Reloc::PIC_,
                                  CodeModel::Small, CodeGenOptLevel::Default));
}

/// Leaves out passes of the back end that take long and gain nothing here.
void dropSlowPasses(TargetPassConfig &config, const Module &module) {
  // The processor reorders instructions itself, and the scheduler before register allocation stays.
  if (module.getTargetTriple().isX86())
    config.disablePass(&PostRASchedulerID);
  // For each load that it could sink, this pass searches all blocks that follow for a store.
  if (any_of(module, [](const Function &function) { return function.size() > mostBlocksToSink; }))
    config.disablePass(&MachineSinkingLegacyID);
}

} // namespace

void KeepMachine::operator()(TargetMachine *machine) const {
  IdleMachines &idle = idleMachines();
  const std::scoped_lock lock(idle.mutex);
  idle.byProcessor[cpu].emplace_back(machine);
}

Expected<std::unique_ptr<TargetMachine, KeepMachine>> createMachine(StringRef cpu) {
  std::unique_ptr<TargetMachine> machine = takeIdleMachine(cpu);
  if (!machine)
    if (Error error = newMachine(cpu).moveInto(machine))
      return error;
  return std::unique_ptr<TargetMachine, KeepMachine>(machine.release(), {cpu.str()});
}

Error checkRunsHere(const TargetMachine &machine) {
  if (machine.getTargetTriple().getArch() != Triple(sys::getProcessTriple()).getArch())
    return usageError("this machine cannot run code for '" + machine.getTargetCPU() + "'");
  const StringMap<bool> here = sys::getHostCPUFeatures();
  for (const SubtargetFeatureKV &feature :
       machine.getMCSubtargetInfo()->getEnabledProcessorFeatures()) {
    // Compiled kernels use no system instructions, so only the arithmetic ones matter.
    const StringRef name = feature.Key;
    const bool matters = name.starts_with("avx") || name.starts_with("sse") ||
                         name.starts_with("sve") || name.starts_with("fma") || name == "xop" ||
                         name == "gfni" || name == "tbm" || name == "egpr";
    if (const auto known = here.find(name); matters && known != here.end() && !known->second)
      return usageError("this machine cannot run code for '" + machine.getTargetCPU() +
                        "': it lacks " + name);
  }
  return Error::success();
}

unsigned nativeWidth(const TargetMachine &machine) {
  const MCSubtargetInfo &subtarget = *machine.getMCSubtargetInfo();
  if (!machine.getTargetTriple().isX86())
    return 4;
  return subtarget.checkFeatures("+avx512f") ? 16 : subtarget.checkFeatures("+avx") ? 8 : 4;
}

unsigned permutedLanes(const TargetMachine &machine) {
  return machine.getTargetTriple().isX86() && machine.getMCSubtargetInfo()->checkFeatures("+avx2")
             ? nativeWidth(machine)
             : 0;
}

void retarget(Module &module, const TargetMachine &machine) {
  module.setTargetTriple(machine.getTargetTriple());
  module.setDataLayout(machine.createDataLayout());
  for (Function &function : module) {
    function.setCallingConv(CallingConv::C);
    if (function.isDeclaration())
      continue;
    for (const StringRef stale : {"frame-pointer", "tune-cpu", "min-legal-vector-width"})
      function.removeFnAttr(stale);
    function.addFnAttr("target-cpu", machine.getTargetCPU());
    function.addFnAttr("target-features", machine.getTargetFeatureString());
    function.addFnAttr("prefer-vector-width", "512");
    function.addFnAttr("no-builtins");
    for (Instruction &instruction : instructions(function))
      if (auto *call = dyn_cast<CallBase>(&instruction))
        call->setCallingConv(CallingConv::C);
  }
}

Error emitCode(Module &module, TargetMachine &machine, CodeGenFileType type, raw_ostream &out) {
  buffer_ostream buffer(out);
  legacy::PassManager passes;
  // These are the steps of `addPassesToEmitFile`, which gives no access to the configuration.
  TargetPassConfig *config = machine.createPassConfig(passes);
  auto *code = new MachineModuleInfoWrapperPass(&machine);
  config->setDisableVerify(true);
  dropSlowPasses(*config, module);
  passes.add(config);
  passes.add(code);
  const TargetLibraryInfoImpl library(machine.getTargetTriple());
  passes.add(new TargetLibraryInfoWrapperPass(library));
  passes.add(new RuntimeLibraryInfoWrapper(machine.getTargetTriple()));
  if (config->addISelPasses())
    return usageError("LLVM cannot select instructions for " + machine.getTargetCPU());
  config->addMachinePasses();
  config->setInitialized();
  if (machine.addAsmPrinter(passes, buffer, nullptr, type, code->getMMI().getContext()))
    return usageError("LLVM cannot write this kind of file for " + machine.getTargetCPU());
  passes.add(createFreeMachineFunctionPass());
  passes.run(module);
  return Error::success();
}

} // namespace lanewise::cpu
