#include "frontend/cuda/Cuda.h"

#include "frontend/cuda/Arguments.h"
#include "frontend/cuda/Chevrons.h"
#include "frontend/cuda/Describe.h"
#include "frontend/cuda/HostCode.h"
#include "ir/KernelIR.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace lanewise {
namespace {

/// The host variable that points to the instance which the user asked for.
constexpr StringLiteral instanceVariable = "__lanewise_instance";

bool isOnlyForHost(const clang::FunctionDecl &function) {
  return !function.hasAttr<clang::CUDAGlobalAttr>() && !function.hasAttr<clang::CUDADeviceAttr>();
}

class CudaCompilation final : public Compilation {
public:
  explicit CudaCompilation(const CudaRequest &request)
      : instanceName(request.kernel), isWholeProgram(request.isWholeProgram) {
    coverage = request.coverage;
  }

  /// Host code may use libraries that we lack. So a host function with an error is recorded, and
  /// the next parse skips its body.
  bool review(const clang::Diagnostic &, Diagnostic &worded, const clang::Sema *parser) override {
    const clang::FunctionDecl *function = parser ? parser->getCurFunctionDecl() : nullptr;
    const bool isInHostCode = function && isOnlyForHost(*function);
    const bool isError = worded.severity == Severity::Error;
    if (isError)
      lastError = worded;
    if (isError && isInHostCode && !isWholeProgram) {
      host.skip(*function, worded);
      // Errors in host code must not count toward clang's limit, at which it stops instantiating
      // templates.
      parser->getDiagnostics().setErrorLimit(
          parser->getDiagnostics().getDiagnosticOptions().ErrorLimit + ++hostErrors);
    }
    return isError || (function && !isInHostCode);
  }

  bool skipsBodyOf(const clang::Decl &declaration) override {
    const clang::FunctionDecl *function = declaration.getAsFunction();
    return function && host.skips(*function);
  }

  void inspectFailure(const clang::ASTContext &tree) override {
    hostErrors = 0;
    if (coverage)
      host.noteInstances(tree);
  }

  void inspect(const clang::ASTContext &tree, clang::CodeGenerator &generator,
               Module &module) override {
    if (coverage)
      host.addLostInstances(tree, *coverage);
    for (GlobalVariable &variable : module.globals())
      if (const auto *declaration =
              dyn_cast_or_null<clang::VarDecl>(generator.GetDeclForMangledName(variable.getName())))
        describeVariable(*declaration, variable);

    SmallVector<std::pair<Function *, const clang::FunctionDecl *>> kernels;
    StringMap<unsigned> overloads;
    for (Function &function : module) {
      const auto *declaration = dyn_cast_or_null<clang::FunctionDecl>(
          generator.GetDeclForMangledName(function.getName()));
      if (!declaration || function.isDeclaration() || !declaration->hasBody(declaration))
        continue;
      if (isKernel(function)) {
        kernels.emplace_back(&function, declaration);
        ++overloads[sourceNameOf(*declaration, false)];
      } else if (tree.getSourceManager().isInSystemHeader(declaration->getLocation())) {
        function.addFnAttr(systemHeaderAttribute);
      }
    }
    const clang::Decl *instance = instanceIn(tree);
    for (const auto &[kernel, declaration] : kernels) {
      describeKernel(*declaration, *kernel);
      // A device link must still merge the instances of a template.
      if (isWholeProgram) {
        if (kernel->hasLinkOnceLinkage())
          kernel->setLinkage(GlobalValue::WeakODRLinkage);
        continue;
      }
      kernel->setComdat(nullptr);
      kernel->setLinkage(GlobalValue::ExternalLinkage);
      setDisplayName(*kernel, declaration->getCanonicalDecl() == instance
                                  ? instanceName.str()
                                  : sourceNameOf(*declaration,
                                                 overloads[sourceNameOf(*declaration, false)] > 1));
    }
  }

  HostCode host;
  Diagnostic lastError{{}, ""};

private:
  static const clang::Decl *instanceIn(const clang::ASTContext &tree) {
    for (const clang::Decl *declaration : tree.getTranslationUnitDecl()->decls())
      if (const auto *variable = dyn_cast<clang::VarDecl>(declaration);
          variable && variable->getIdentifier() && variable->getName() == instanceVariable &&
          variable->hasInit())
        if (const auto *name = dyn_cast<clang::DeclRefExpr>(variable->getInit()->IgnoreImpCasts()))
          return name->getDecl()->getCanonicalDecl();
    return nullptr;
  }

  StringRef instanceName;
  bool isWholeProgram;
  unsigned hostErrors = 0;
};

bool namesInstance(StringRef kernel) {
  return kernel.ends_with(">") && all_of(kernel, [](char letter) {
           return isAlnum(letter) || StringRef("_:<>,*- ").contains(letter);
         });
}

} // namespace

Expected<std::unique_ptr<Module>> compileCuda(const SourceInput &input, const CudaRequest &request,
                                              LLVMContext &context, const PassOptions &passes) {
  const StringRef kernel = request.kernel;
  Expected<std::vector<std::string>> arguments = cudaArguments(input.flags);
  if (!arguments)
    return arguments.takeError();
  if (!request.isWholeProgram)
    arguments->emplace_back("-D__LANEWISE_DEVICE_ONLY__");
  std::string text = input.text.getBuffer().str();
  joinChevrons(text);
  if (namesInstance(kernel))
    text += ("\n\n#line 1 \"--kernel\"\nauto *" + instanceVariable + " = " + kernel + ";\n").str();

  CudaCompilation compilation(request);
  HostCode &host = compilation.host;
  while (true) {
    const size_t skippedBefore = host.skipped().size();
    const std::string whole = text + host.requests();
    DiagnosticList warnings;
    Expected<std::unique_ptr<Module>> module =
        compilation.run(*arguments,
                        {{whole, input.text.getBufferIdentifier()},
                         input.flags,
                         warnings,
                         withJoinedChevrons(input.files),
                         input.cancellation},
                        cudaHeaders(), context);
    if (!module &&
        (host.skipped().size() > skippedBefore || host.withdrawRequests(compilation.lastError))) {
      consumeError(module.takeError());
      continue;
    }
    for (const Diagnostic &reason : make_second_range(host.skipped()))
      input.warnings.report({reason.location, reason.text, Severity::Warning});
    for (const Diagnostic &warning : warnings.diagnostics)
      input.warnings.report(warning);
    if (module)
      if (Error error = runPipeline(**module, cudaPipeline(), passes))
        return error;
    return module;
  }
}

} // namespace lanewise
