#include "frontend/cuda/Cuda.h"

#include "frontend/clang/SyntaxTree.h"
#include "frontend/cuda/Arguments.h"
#include "frontend/cuda/Describe.h"
#include "frontend/cuda/HostCode.h"
#include "frontend/cuda/HostDeclarations.h"
#include "frontend/cuda/Launches.h"
#include "frontend/cuda/Percents.h"
#include "frontend/cuda/SourceText.h"
#include "ir/KernelIR.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/SourceManager.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace lanewise {
namespace {

/// The host variable that points to the instance which the user asked for.
constexpr StringLiteral instanceVariable = "__lanewise_instance";

bool namesUnknownThing(const clang::Diagnostic &message) {
  using namespace clang::diag;
  return is_contained<unsigned>(
      {err_unknown_typename, err_unknown_typename_suggest, err_undeclared_var_use,
       err_undeclared_var_use_suggest, err_no_template, err_no_template_suggest, err_no_member,
       err_no_member_template, err_typename_nested_not_found, err_expected_namespace_name,
       err_expected_class_name, err_typecheck_decl_incomplete_type,
       err_field_incomplete_or_sizeless},
      message.getID());
}

void reword(const clang::Diagnostic &message, Diagnostic &worded) {
  if (message.getID() == clang::diag::err_cuda_device_kernel_launch_require_rdc)
    worded.text = "a launch from device code is not supported";
  // A header that refuses to be included does so at the line that includes it.
  if (message.getID() == clang::diag::err_pp_hash_error)
    if (const clang::SourceManager &sources = message.getSourceManager();
        sources.isInSystemHeader(message.getLocation()))
      worded.location =
          locationOf(sources.getIncludeLoc(sources.getFileID(message.getLocation())), sources);
}

class CudaCompilation final : public Compilation {
public:
  explicit CudaCompilation(const CudaRequest &request)
      : instanceName(request.kernel), isWholeProgram(request.isWholeProgram) {
    coverage = request.coverage;
    preambles = request.preambles;
  }

  /// Host code may use libraries that we lack, and one kernel's error must not hide the others. So
  /// what has an error is recorded, and the next parse leaves it out.
  bool review(const clang::Diagnostic &message, Diagnostic &worded,
              const clang::Sema *parser) override {
    const clang::FunctionDecl *function = parser ? parser->getCurFunctionDecl() : nullptr;
    if (worded.severity != Severity::Error)
      return function && !isOnlyForHost(*function);
    reword(message, worded);
    lastError = worded;
    // The next parse may have to leave out a part of that header, which it cannot if it loads it.
    if (message.getLocation().isValid() &&
        !message.getSourceManager().isInMainFile(message.getLocation()))
      loadsIncludes = false;
    if (!isWholeProgram && parser && leaveOut(function, message, worded, *parser)) {
      // Such errors must not count toward clang's limit, at which it stops instantiating templates.
      parser->getDiagnostics().setErrorLimit(
          parser->getDiagnostics().getDiagnosticOptions().ErrorLimit + ++toleratedErrors);
    }
    return true;
  }

  bool passesOverMissing(StringRef header) override {
    if (coverage && !is_contained(missingHeaders, header))
      missingHeaders.push_back(header.str());
    return coverage != nullptr;
  }

  /// Grows whenever the next parse will differ from the last.
  size_t leftOut() const { return host.skipped().size() + declarations.count(); }

  bool skipsBodyOf(const clang::Decl &declaration) override {
    const clang::FunctionDecl *function = declaration.getAsFunction();
    return function && host.skips(*function);
  }

  void inspectFailure(const clang::ASTContext &tree) override {
    toleratedErrors = 0;
    if (coverage)
      host.noteInstances(tree);
  }

  void inspect(const clang::ASTContext &tree, clang::CodeGenerator &generator,
               Module &module) override {
    if (coverage) {
      host.addLostInstances(tree, *coverage);
      // Their bodies were skipped, and not left out by the preprocessor.
      erase_if(coverage->omissions, [&](const Omission &omission) {
        return any_of(brokenFunctions, [&](const Omission &broken) {
          return ("::" + broken.name).ends_with("::" + omission.name);
        });
      });
      append_range(coverage->omissions, brokenFunctions);
    }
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
    if (coverage)
      describeLaunches(tree, kernels);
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
  HostDeclarations declarations;
  Diagnostic lastError{{}, ""};

private:
  bool leaveOut(const clang::FunctionDecl *function, const clang::Diagnostic &message,
                const Diagnostic &error, const clang::Sema &parser) {
    if (!function) {
      const size_t before = declarations.count();
      if (namesUnknownThing(message) && parser.CodeSynthesisContexts.empty())
        declarations.blank(message.getLocation(), parser.getSourceManager());
      return declarations.count() > before;
    }
    // Only this instance may be at fault. It goes anyway if its launch is skipped, or its request
    // withdrawn.
    if (!isOnlyForHost(*function) && function->isTemplateInstantiation() &&
        (toleratedErrors != 0 || !host.requests().empty()))
      return false;
    // Without a list of omissions, only the one kernel that was asked for may be left.
    if (!isOnlyForHost(*function) && !coverage &&
        (instanceName.empty() || instanceName.contains(function->getNameAsString())))
      return false;
    if (!isOnlyForHost(*function) && !host.skips(*function))
      brokenFunctions.push_back({Omission::Instance, function->getQualifiedNameAsString(),
                                 error.location, error.text + missingHeaderHint()});
    host.skip(*function, error);
    return true;
  }

  std::string missingHeaderHint() const {
    return missingHeaders.empty() ? ""
                                  : "; <" + join(missingHeaders, ">, <") + "> could not be found";
  }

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
  std::vector<Omission> brokenFunctions;
  std::vector<std::string> missingHeaders;
  unsigned toleratedErrors = 0;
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
  adaptToClang(text);
  hidePercents(text);
  if (namesInstance(kernel))
    text += ("\n\n#line 1 \"--kernel\"\nauto *" + instanceVariable + " = " + kernel + ";\n").str();

  CudaCompilation compilation(request);
  HostCode &host = compilation.host;
  while (true) {
    const size_t leftOutBefore = compilation.leftOut();
    compilation.declarations.applyTo(text);
    const std::string whole = text + host.requests();
    DiagnosticList warnings;
    Expected<std::unique_ptr<Module>> module =
        compilation.run(*arguments,
                        {{whole, input.text.getBufferIdentifier()},
                         input.flags,
                         warnings,
                         compilation.declarations.over(withAdaptedText(input.files)),
                         input.cancellation},
                        cudaHeaders(), context);
    if (!module &&
        (compilation.leftOut() > leftOutBefore || host.withdrawRequests(compilation.lastError))) {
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
