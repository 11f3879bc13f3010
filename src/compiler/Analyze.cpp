#include "compiler/Analyze.h"

#include "compiler/Cpu.h"
#include "compiler/Machine.h"
#include "source-model/Names.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/DebugInfo.h>

#include <map>

using namespace llvm;

namespace lanewise {
namespace {

Expected<std::vector<Function *>> chooseFunctions(const SourceModule &program, StringRef name) {
  Module &module = *program.module;
  const bool onlyKernels = program.language != Language::LLVM && !kernelsOf(module).empty();
  if (onlyKernels && !name.empty()) {
    Expected<Function *> kernel = findKernel(module, name);
    if (!kernel)
      return kernel.takeError();
    return std::vector{*kernel};
  }
  std::vector<Function *> functions;
  for (Function &function : module)
    if (onlyKernels ? isKernel(function) : !function.isDeclaration())
      if (name.empty() || function.getName() == name)
        functions.push_back(&function);
  if (functions.empty())
    return errorAt({module.getModuleIdentifier()},
                   name.empty() ? "the file defines no function"
                                : "no kernel or function is named '" + name.str() + "'");
  return functions;
}

/// Verdicts for a work-group or subgroup that the kernel cannot have would be misleading.
Error checkSizes(const Function &function, const AnalyzeOptions &options) {
  const auto contradiction = [&](StringRef flag, const std::string &required) {
    return errorAt(locationOf(function),
                   flag + " contradicts '" + function.getName() + "', which requires " + required);
  };
  if (const auto size = requiredLocalSize(function);
      size && options.localSize.value_or(*size) != *size)
    return contradiction("--local",
                         utostr((*size)[0]) + "," + utostr((*size)[1]) + "," + utostr((*size)[2]));
  if (const auto size = requiredSubgroupSize(function);
      size && options.subgroupSize.value_or(*size) != *size)
    return contradiction("--subgroup", utostr(*size));
  return Error::success();
}

/// The functions that the options select, prepared for the analysis, and its verdicts on them.
class AnalyzedModule {
public:
  Error prepare(const SourceModule &program, AnalyzeOptions options) {
    if (Error error = chooseFunctions(program, options.kernel).moveInto(functions))
      return error;
    for (const Function *function : functions)
      if (const auto stated = requiredLocalSize(*function);
          options.prefersStatedSize && stated && stated != options.localSize)
        options.localSize.reset();
    for (const Function *function : functions)
      if (Error error = checkSizes(*function, options))
        return error;
    if (program.language == Language::LLVM)
      map = source_model::SourceMap::ofIR(*program.module);
    else if (Error error =
                 source_model::SourceMap::ofSource(*program.module, functions).moveInto(map))
      return error;
    sizes = {.localSize = options.localSize, .subgroupSize = options.subgroupSize};
    verdicts.emplace(sizes, [this](const Function &function) { return hooksFor(function); });
    return machineFor(*program.module).moveInto(machine);
  }

  std::vector<Function *> functions;
  source_model::SourceMap map;
  UniformityOptions sizes;
  std::optional<ModuleUniformity> verdicts;

private:
  const TargetTransformInfo *hooksFor(const Function &function) {
    if (machine && !hooks.contains(&function))
      hooks.emplace(&function, machine->getTargetTransformInfo(function));
    return machine ? &hooks.at(&function) : nullptr;
  }

  std::unique_ptr<TargetMachine> machine;
  std::map<const Function *, TargetTransformInfo> hooks;
};

Error nothingSelected(const SourceModule &program, const report::Selection &selection) {
  const std::string &input = program.module->getModuleIdentifier();
  if (selection.line)
    return errorAt({selection.file.empty() ? input : selection.file, *selection.line},
                   "the analyzed code computes nothing on this line");
  return errorAt({input}, "the analyzed code has no value named '%" + selection.value + "'");
}

/// Adds the vectorizer's remarks to each kernel's report. A file that does not compile gets none.
Error addSimdRemarks(const Compiler &compiler, const TranslationUnit &unit,
                     const AnalyzeOptions &options, report::Report &result) {
  const std::optional<SourceModule> program =
      expectedToOptional(compiler.import(unit, Form::KernelIR));
  if (!program)
    return Error::success();
  const CpuOptions cpu{.cpu = *options.cpu,
                       .subgroupSize = options.subgroupSize.value_or(defaultSubgroupSize)};
  for (report::FunctionReport &function : result.functions) {
    const Function *kernel = program->module->getFunction(function.name);
    if (!kernel || !isKernel(*kernel))
      continue;
    if (Error error = explainOnCpu(*kernel, cpu, options.localSize).moveInto(function.simd))
      return error;
    function.simd->reason = source_model::printable(function.simd->reason);
    for (SimdRemark &remark : function.simd->remarks)
      remark.place.file = source_model::printable(remark.place.file);
  }
  return Error::success();
}

} // namespace

MemoryBufferRef inputOf(const SourceModule &program) {
  return {program.text->getBuffer(), program.module->getModuleIdentifier()};
}

Error provideLines(SourceModule &program, const Compiler &compiler) {
  if (all_of(*program.module, [&](const Function &function) {
        return function.isDeclaration() || source_model::hasSource(function, inputOf(program));
      }))
    return Error::success();
  StripDebugInfo(*program.module);
  if (program.positions.empty()) {
    std::string text;
    raw_string_ostream out(text);
    printIR(*program.module, out);
    const SourceOptions options{
        program.module->getModuleIdentifier() + " (disassembled)", Language::LLVM, {}, text};
    Expected<SourceModule> printed = compiler.load(options, Form::AsGiven);
    if (!printed)
      return printed.takeError();
    // The old module must be destroyed before the assignment destroys its LLVMContext.
    program.module.reset();
    program = std::move(*printed);
  }
  attachLineTables(*program.module, program.positions);
  return Error::success();
}

Expected<report::Report> analyze(const AnalyzeOptions &options, const report::Selection &selection,
                                 const Compiler &compiler) {
  SourceOptions source = options.source;
  // Debug information gives the names of variables.
  source.flags.emplace_back("-g");
  source.kernel = options.kernel;
  Expected<TranslationUnit> unit = compiler.translate(source);
  if (!unit)
    return unit.takeError();
  Expected<SourceModule> program = compiler.import(*unit, Form::AsGiven);
  if (!program)
    return program.takeError();
  if (program->language == Language::LLVM)
    if (Error error = provideLines(*program, compiler))
      return error;
  source_model::Sources sources(inputOf(*program), &compiler.fileSystem());
  if (program->language != Language::LLVM)
    source_model::recoverNames(*program->module, sources);
  AnalyzedModule analysis;
  if (Error error = analysis.prepare(*program, options))
    return error;

  report::Report result;
  result.title = source_model::printable(program->module->getModuleIdentifier());
  for (const Function *function : analysis.functions)
    result.functions.push_back(buildReport(analysis.verdicts->of(*function), analysis.sizes,
                                           analysis.map, sources, selection));
  result.files = std::move(sources.files);
  if (selection.line || !selection.value.empty()) {
    erase_if(result.functions, [](const auto &function) { return function.lines.empty(); });
    if (result.functions.empty())
      return nothingSelected(*program, selection);
  } else if (options.cpu && program->language != Language::LLVM) {
    AnalyzeOptions sized = options;
    unit->options.spirv.localSize = sized.localSize = analysis.sizes.localSize;
    if (Error error = addSimdRemarks(compiler, *unit, sized, result))
      return error;
  }
  return result;
}

Error printVerdicts(const AnalyzeOptions &options, raw_ostream &out, const Compiler &compiler) {
  Expected<SourceModule> program = compiler.load(options.source, Form::AsGiven);
  if (!program)
    return program.takeError();
  AnalyzedModule analysis;
  if (Error error = analysis.prepare(*program, options))
    return error;
  analysis.map.eraseProbes();
  for (const Function *function : analysis.functions)
    analysis.verdicts->of(*function).print(out);
  return Error::success();
}

} // namespace lanewise
