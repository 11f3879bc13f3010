#include "tools/nvcc/HostPass.h"

#include "frontend/cuda/Arguments.h"
#include "frontend/cuda/SourceText.h"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Driver/Compilation.h>
#include <clang/Driver/Driver.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendActions.h>
#include <clang/Options/Options.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

using namespace llvm;

namespace lanewise::nvcc {
namespace {

SmallVector<const char *> pointersTo(ArrayRef<std::string> words) {
  return map_to_vector(words, [](const std::string &word) { return word.c_str(); });
}

std::unique_ptr<clang::FrontendAction> actionFor(clang::frontend::ActionKind kind) {
  switch (kind) {
  case clang::frontend::PrintPreprocessedInput:
    return std::make_unique<clang::PrintPreprocessedAction>();
  case clang::frontend::RunPreprocessorOnly:
    return std::make_unique<clang::PreprocessOnlyAction>();
  case clang::frontend::EmitAssembly:
    return std::make_unique<clang::EmitAssemblyAction>();
  default:
    return std::make_unique<clang::EmitObjAction>();
  }
}

/// Null after an error. `clang::createInvocation` would drop the output, as it asks for a check of
/// syntax alone.
std::shared_ptr<clang::CompilerInvocation> invocationFor(ArrayRef<std::string> arguments) {
  clang::DiagnosticOptions options;
  const auto engine =
      clang::CompilerInstance::createDiagnostics(*vfs::getRealFileSystem(), options);
  clang::driver::Driver driver(arguments.front(), sys::getDefaultTargetTriple(), *engine,
                               "lanewise-nvcc");
  const std::unique_ptr<clang::driver::Compilation> plan(
      driver.BuildCompilation(pointersTo(arguments)));
  auto invocation = std::make_shared<clang::CompilerInvocation>();
  if (!plan || engine->hasErrorOccurred() || plan->getJobs().empty() ||
      !clang::CompilerInvocation::CreateFromArgs(*invocation,
                                                 plan->getJobs().begin()->getArguments(), *engine))
    return nullptr;
  return invocation;
}

/// Clang registers a file's kernels after its static objects have been constructed, but their
/// constructors may launch. This gives it the last priority that is reserved for the
/// implementation.
struct RegisterEarly : PassInfoMixin<RegisterEarly> {
  static PreservedAnalyses run(Module &module, ModuleAnalysisManager &) {
    const Function *registration = module.getFunction("__cuda_module_ctor");
    if (!registration)
      return PreservedAnalyses::all();
    transformGlobalCtors(module, [&](Constant *entry) {
      if (entry->getOperand(1) != registration)
        return entry;
      return ConstantStruct::get(cast<StructType>(entry->getType()),
                                 ConstantInt::get(entry->getOperand(0)->getType(), 100),
                                 entry->getAggregateElement(1), entry->getAggregateElement(2));
    });
    return PreservedAnalyses::none();
  }
};

} // namespace

Error runClang(const Session &session, Words arguments) {
  arguments.insert(arguments.begin(), {clangPath(), "--no-default-config", "-Qunused-arguments",
                                       "-Wno-unknown-warning-option"});
  if (!session.announce(arguments))
    return Error::success();
  const std::shared_ptr<clang::CompilerInvocation> invocation = invocationFor(arguments);
  if (!invocation)
    return make_error<ReportedFailure>();
  invocation->getCodeGenOpts().PassBuilderCallbacks.emplace_back([](PassBuilder &builder) {
    builder.registerPipelineStartEPCallback(
        [](ModulePassManager &passes, OptimizationLevel) { passes.addPass(RegisterEarly()); });
  });
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  InitializeNativeTargetAsmParser();
  clang::CompilerInstance compiler(invocation);
  compiler.setVirtualFileSystem(withAdaptedText(vfs::getRealFileSystem()));
  compiler.createDiagnostics();
  if (!compiler.ExecuteAction(*actionFor(invocation->getFrontendOpts().ProgramAction)))
    return make_error<ReportedFailure>();
  return Error::success();
}

Words flagsForClang(ArrayRef<std::string> flags) {
  using namespace clang::options;
  unsigned missingIndex = 0, missingCount = 0;
  const SmallVector<const char *> words = pointersTo(flags);
  const opt::InputArgList parsed = clang::getDriverOptTable().ParseArgs(
      words, missingIndex, missingCount, opt::Visibility(ClangOption));
  opt::ArgStringList kept;
  for (const opt::Arg *flag : parsed) {
    const opt::Option option = flag->getOption();
    const StringRef text = flags[flag->getIndex()];
    // An object with gcc's link-time optimization is one that clang cannot write.
    if (text.starts_with("-Werror") || text.starts_with("-flto") ||
        text.starts_with("-save-temps") || text == "-pedantic-errors" ||
        option.hasFlag(Unsupported) || (option.matches(OPT_UNKNOWN) && text.starts_with("-f")))
      continue;
    flag->render(parsed, kept);
  }
  return {kept.begin(), kept.end()};
}

} // namespace lanewise::nvcc
