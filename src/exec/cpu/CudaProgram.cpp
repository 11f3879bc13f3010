#include "exec/cpu/CudaProgram.h"

#include "compiler/CpuPipeline.h"
#include "exec/cpu/Prepared.h"
#include "instrument/TrapWatcher.h"
#include "ir/Builtins.h"
#include "ir/Traps.h"
#include "target/cpu/Prepare.h"
#include "transform/Extract.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/FormatVariadic.h>

using namespace llvm;

namespace lanewise {
namespace {

void forEachField(CudaKernel &kernel, PreparedCode &code, const auto &visit) {
  forEachField(kernel.signature, visit);
  forEachField(code, visit);
  size_t traps = kernel.traps.size();
  visit(traps, kernel.staticSharedBytes, kernel.privateBytes);
  kernel.traps.resize(traps);
  for (auto &[place, condition] : kernel.traps)
    visit(place, condition);
}

TrapSite siteOf(const Instruction *trap) {
  if (const std::optional<Assertion> assertion = assertionOf(*trap))
    return {formatv("{0}:{1}: {2}", assertion->file, assertion->line, assertion->function),
            assertion->condition.str()};
  return {formatv("{0}", locationOf(*trap)), ""};
}

/// This counts what the source declares, and nothing that our passes add.
uint64_t staticSharedBytesOf(const Module &module) {
  uint64_t bytes = 0;
  for (const GlobalVariable &variable : module.globals())
    if (variable.getAddressSpace() == LocalSpace)
      bytes += module.getDataLayout().getTypeAllocSize(variable.getValueType());
  return bytes;
}

Error prepareKernel(const Function &original, TargetMachine &machine,
                    std::vector<std::string> &fields) {
  CudaKernel facts;
  const std::unique_ptr<Module> module = extractKernel(original);
  facts.staticSharedBytes = staticSharedBytesOf(*module);
  Function *kernel = module->getFunction(original.getName());
  if (findTrap(*kernel)) {
    Expected<LoggingKernel> logging = logTraps(*kernel);
    if (!logging)
      return logging.takeError();
    kernel = logging->kernel;
    append_range(facts.traps, map_range(logging->traps, siteOf));
  }
  if (Error error = signatureOf(*kernel).moveInto(facts.signature))
    return error;
  // Simplifying the inlined code may have removed every trap, and left the log.
  if (facts.traps.empty() && kernel->arg_size() != original.arg_size())
    facts.traps.emplace_back();
  facts.signature.largestGroup = largestBlock;
  for (const uint32_t bound : integersOf(original.getMetadata(largestGroupMetadata)))
    facts.signature.largestGroup = std::min(bound, largestBlock);
  PreparedCode code;
  if (Error error = PreparedCode::of(*kernel, machine, Watch::ofProcess()).moveInto(code))
    return error;
  facts.privateBytes = code.memory.privateBytes;
  forEachField(facts, code, saveTo(fields));
  return Error::success();
}

} // namespace

Expected<Module &> CudaProgram::read() {
  if (!module) {
    if (Error error =
            parseBitcodeFile({binary.bitcode, "program"}, context.emplace()).moveInto(module))
      return error;
    applyBuiltinAttributes(*module);
  }
  return *module;
}

Expected<std::shared_ptr<const DataSegment>> CudaProgram::loadData() {
  const std::scoped_lock lock(mutex);
  if (!identity.empty())
    return data;
  const std::string digest = toHex(digestOf(binary.bitcode));
  const auto prepare = [](Module &program, TargetMachine &machine,
                          std::vector<std::string> &fields) {
    return compileProgramData(program, machine).moveInto(fields.emplace_back());
  };
  auto fields = prepareOnce(digest, "data", cache, prepare, [&] { return read(); });
  if (!fields)
    return fields.takeError();
  if (!fields->front().empty())
    if (Error error = DataSegment::load(fields->front(), managed).moveInto(data))
      return error;
  identity = digest;
  return data;
}

Expected<CudaKernel> CudaProgram::loadKernel(StringRef symbol) {
  if (Error error = loadData().takeError())
    return error;
  const auto prepare = [&](Module &program, TargetMachine &machine,
                           std::vector<std::string> &fields) {
    for (const Function *kernel : kernelsOf(program))
      if (symbolOf(*kernel) == symbol)
        return prepareKernel(*kernel, machine, fields);
    return usageError("the program has no device code for the kernel '" + demangle(symbol) + "'");
  };
  const std::scoped_lock lock(mutex);
  auto fields =
      prepareOnce(identity, "kernel " + symbol.str(), cache, prepare, [&] { return read(); });
  if (!fields)
    return fields.takeError();
  CudaKernel kernel;
  PreparedCode code;
  ArrayRef<std::string> rest = *fields;
  forEachField(kernel, code, loadFrom(rest));
  kernel.code = std::make_unique<LoadedKernel>(kernel.signature, std::move(code), nullptr,
                                               CpuOptions{chosenProcessor()}, cache, data,
                                               Watch::ofProcess());
  return kernel;
}

Expected<StringMap<ManagedVariable>> managedVariablesOf(const CudaBinary &binary) {
  LLVMContext context;
  auto module = getLazyBitcodeModule({binary.bitcode, "program"}, context);
  if (!module)
    return module.takeError();
  StringMap<ManagedVariable> values;
  for (const GlobalVariable &variable : (*module)->globals())
    if (const MDNode *value = variable.getMetadata(managedMetadata))
      values[stringOf(variable.getMetadata(programDataMetadata))] = {
          variable.getDataLayout().getTypeAllocSize(variable.getValueType()),
          stringOf(value).str()};
  return values;
}

} // namespace lanewise
