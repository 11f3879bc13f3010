#include "compiler/Opt.h"

#include "compiler/AllPipelines.h"
#include "compiler/Machine.h"
#include "compiler/PassRegistry.h"
#include "support/Diagnostic.h"
#include "support/Limits.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/StandardInstrumentations.h>

using namespace llvm;

namespace lanewise {
namespace {

/// Keeps the first error of a pass, at which LLVM's own handler would exit.
struct ErrorKeeper : DiagnosticHandler {
  explicit ErrorKeeper(std::string &text) : text(text) {}

  bool handleDiagnostics(const DiagnosticInfo &diagnostic) override {
    if (diagnostic.getSeverity() != DS_Error)
      return false;
    raw_string_ostream out(text);
    DiagnosticPrinterRawOStream printer(out);
    if (text.empty())
      diagnostic.print(printer);
    return true;
  }

  std::string &text;
};

/// For what a PassBuilder can parse: LLVM's passes, and those of compiler/PassRegistry.h.
Error runWithPassBuilder(Module &module, StringRef pipeline, StringRef cpu) {
  Expected<std::unique_ptr<TargetMachine>> machine = machineFor(module, cpu);
  if (!machine)
    return machine.takeError();
  for (Function &function : module)
    if (!cpu.empty() && !function.isIntrinsic() && !function.hasFnAttribute("target-cpu"))
      function.addFnAttr("target-cpu", cpu);
  if (pipeline.empty())
    return Error::success();

  PassInstrumentationCallbacks callbacks;
  OptNoneInstrumentation optNone(/*DebugLogging=*/false);
  optNone.registerCallbacks(callbacks);
  PassBuilder builder(machine->get(), PipelineTuningOptions(), std::nullopt, &callbacks);
  addOurPasses(builder);

  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);

  ModulePassManager passes;
  if (Error error = builder.parsePassPipeline(passes, preferOurPasses(pipeline)))
    return usageError(StringRef(toString(std::move(error))).rtrim());

  std::string failure;
  LLVMContext &context = module.getContext();
  std::unique_ptr<DiagnosticHandler> previous = context.getDiagnosticHandler();
  context.setDiagnosticHandler(std::make_unique<ErrorKeeper>(failure));
  passes.run(module, modules);
  context.setDiagnosticHandler(std::move(previous));

  const SourceLocation file{module.getModuleIdentifier()};
  if (!failure.empty())
    return errorAt(file, failure);
  if (raw_string_ostream out(failure); verifyModule(module, &out))
    return errorAt(file, "the passes made invalid IR: " + StringRef(failure).rtrim());
  return Error::success();
}

/// Splits at the commas outside parentheses: `a,function(b,c)` has two elements.
SmallVector<StringRef> topLevelElements(StringRef pipeline) {
  SmallVector<StringRef> elements;
  size_t start = 0;
  int depth = 0;
  for (const auto [position, letter] : enumerate(pipeline)) {
    depth += int(letter == '(') - int(letter == ')');
    if (letter == ',' && depth == 0)
      elements.push_back(pipeline.slice(std::exchange(start, position + 1), position));
  }
  elements.push_back(pipeline.substr(start));
  return elements;
}

/// Reads what is between the brackets of `vectorize<width=8>`.
Error parseParameters(StringRef element, PassParameters &parameters, bool &prefersOpenCL) {
  StringRef list = element.drop_until([](char letter) { return letter == '<'; });
  if (list.empty())
    return Error::success();
  bool isValid = list.consume_front("<") && list.consume_back(">");
  for (StringRef word : split(list, ';')) {
    const auto takeLanes = [&](StringRef key, unsigned &lanes) {
      const unsigned earlier = lanes;
      return word.starts_with(key) && to_integer(word.substr(key.size()), lanes, 10) &&
             isPowerOf2_32(lanes) && lanes <= limits::subgroupSize &&
             (earlier == 0 || lanes == earlier);
    };
    prefersOpenCL |= word == "opencl";
    isValid &= word == "opencl" || takeLanes("width=", parameters.width) ||
               takeLanes("subgroup=", parameters.subgroupSize) ||
               takeLanes("rows=", parameters.rows) ||
               (word.consume_front("nesting=") && to_integer(word, parameters.nesting, 10));
  }
  return isValid
             ? Error::success()
             : usageError("in '" + element +
                          "': the parameters are opencl, nesting=N, rows=N, width=N " +
                          "and subgroup=N, the last three with a power of two up to " +
                          Twine(limits::subgroupSize) +
                          "; they are separated by ';', and each has one value for the whole list");
}

/// The first pass of that name, where OpenCL's may come before Vulkan's, or null.
const NamedPass *findPass(ArrayRef<NamedPipeline> pipelines, StringRef name, bool prefersOpenCL) {
  const NamedPass *found = nullptr;
  for (const NamedPipeline &pipeline : pipelines)
    for (const NamedPass &pass : pipeline.passes)
      if (pass.name == name && (!found || (prefersOpenCL && pipeline.name == "opencl")))
        found = &pass;
  return found;
}

} // namespace

Error runOpt(Module &module, StringRef pipeline, StringRef cpu) {
  SmallVector<StringRef> ours;
  for (const auto &[target, names] : passNames())
    append_range(ours, names);
  const auto nameIn = [](StringRef element) { return element.split('<').first; };
  const auto isOurs = [&](StringRef element) { return is_contained(ours, nameIn(element)); };
  const SmallVector<StringRef> elements = topLevelElements(pipeline);
  const auto runOthers = [&](Module &ir, StringRef text, StringRef processor) {
    return handleErrors(runWithPassBuilder(ir, text, processor), [&](const Diagnostic &error) {
      if (!StringRef(error.text).starts_with("unknown "))
        return errorAt(error.location, error.text);
      const StringRef name = nameIn(StringRef(error.text).split('\'').second.split('\'').first);
      return usageError(error.text + (isOurs(name)
                                          ? "; this pass must stand at the top level of the list"
                                          : suggestionFor(name, ours)));
    });
  };
  if (none_of(elements, isOurs))
    return runOthers(module, pipeline, cpu);

  // The passes share their state, so a parameter holds for all of them.
  PassParameters parameters{cpu};
  bool prefersOpenCL = false;
  for (const StringRef element : make_filter_range(elements, isOurs))
    if (Error error = parseParameters(element, parameters, prefersOpenCL))
      return error;
  return withAllPipelines(module, parameters, [&](ArrayRef<NamedPipeline> pipelines) {
    Pipeline chosen;
    for (const StringRef element : elements)
      if (const NamedPass *pass = findPass(pipelines, nameIn(element), prefersOpenCL))
        chosen.emplace_back(pass->name, pass->run);
      else
        chosen.emplace_back(element, [=](Module &ir) { return runOthers(ir, element, ""); });
    return runPipeline(module, chosen, {.verifyEach = true});
  });
}

} // namespace lanewise
