#include "frontend/cuda/Cuda.h"

#include "frontend/cuda/Arguments.h"
#include "frontend/cuda/Describe.h"
#include "ir/KernelIR.h"
#include "transform/Passes.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfo.h>

using namespace llvm;

namespace lanewise {
namespace {

/// The host variable that points to the instance which the user asked for.
constexpr StringLiteral instanceVariable = "__lanewise_instance";

bool isOnlyForHost(const clang::FunctionDecl &function) {
  return !function.hasAttr<clang::CUDAGlobalAttr>() && !function.hasAttr<clang::CUDADeviceAttr>();
}

/// Tells a function, or the template that it comes from, in each run over the same text.
clang::SourceLocation::UIntTy keyOf(const clang::FunctionDecl &function) {
  const clang::FunctionDecl *pattern = function.getTemplateInstantiationPattern();
  return (pattern ? *pattern : function).getLocation().getRawEncoding();
}

class CudaCompilation final : public Compilation {
public:
  explicit CudaCompilation(StringRef instanceName) : instanceName(instanceName) {}

  /// Host code may use any library, so the next run leaves out each function that has an error.
  bool review(const clang::Diagnostic &, bool isError, Diagnostic &worded,
              const clang::Sema *parser) override {
    const clang::FunctionDecl *function = parser ? parser->getCurFunctionDecl() : nullptr;
    const bool isInHostCode = function && isOnlyForHost(*function);
    if (isError && isInHostCode)
      skipped.try_emplace(keyOf(*function), worded.location,
                          "host function '" + function->getNameAsString() +
                              "' is skipped: " + worded.text);
    return isError || (function && !isInHostCode);
  }

  bool skipsBodyOf(const clang::Decl &declaration) override {
    const clang::FunctionDecl *function = declaration.getAsFunction();
    return function && skipped.contains(keyOf(*function));
  }

  void inspect(const clang::ASTContext &tree, clang::CodeGenerator &generator,
               Module &module) override {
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
        library.push_back(&function);
      }
    }
    const clang::Decl *instance = instanceIn(tree);
    for (const auto &[kernel, declaration] : kernels) {
      describeKernel(*declaration, *kernel);
      kernel->setComdat(nullptr);
      kernel->setLinkage(GlobalValue::ExternalLinkage);
      kernel->setName(
          declaration->getCanonicalDecl() == instance
              ? instanceName.str()
              : sourceNameOf(*declaration, overloads[sourceNameOf(*declaration, false)] > 1));
    }
  }

  /// The code of our headers and of the C++ library takes the line of the user's call.
  void inlineLibrary(Module &module) const {
    for (Function &function : module)
      function.removeFnAttr(Attribute::AlwaysInline);
    for (Function *function : library) {
      stripDebugInfo(*function);
      cantFail(runPasses(*function, "sroa,instsimplify,simplifycfg"));
      function->removeFnAttr(Attribute::NoInline);
      function->addFnAttr(Attribute::AlwaysInline);
    }
    cantFail(runPasses(module, "always-inline"));
  }

  /// By `keyOf`, the host functions to leave out, each with its first error.
  MapVector<clang::SourceLocation::UIntTy, Diagnostic> skipped;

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
  std::vector<Function *> library;
};

bool namesInstance(StringRef kernel) {
  return kernel.ends_with(">") && all_of(kernel, [](char letter) {
           return isAlnum(letter) || StringRef("_:<>,*- ").contains(letter);
         });
}

} // namespace

Expected<std::unique_ptr<Module>> compileCuda(MemoryBufferRef source, ArrayRef<std::string> flags,
                                              StringRef kernel, LLVMContext &context,
                                              raw_ostream &warnings,
                                              const IntrusiveRefCntPtr<vfs::FileSystem> &disk) {
  Expected<std::vector<std::string>> arguments = cudaArguments(flags);
  if (!arguments)
    return arguments.takeError();
  std::string text = source.getBuffer().str();
  if (namesInstance(kernel))
    text += ("\n\n#line 1 \"--kernel\"\nauto *" + instanceVariable + " = " + kernel + ";\n").str();

  CudaCompilation compilation(kernel);
  while (true) {
    const size_t skippedBefore = compilation.skipped.size();
    std::string ownWarnings;
    raw_string_ostream out(ownWarnings);
    Expected<std::unique_ptr<Module>> module = compilation.run(
        *arguments, {text, source.getBufferIdentifier()}, cudaHeaders(), disk, context, out);
    if (!module && compilation.skipped.size() > skippedBefore) {
      consumeError(module.takeError());
      continue;
    }
    for (const Diagnostic &reason : make_second_range(compilation.skipped))
      warnings << reason.location << ": warning: " << reason.text << '\n';
    warnings << ownWarnings;
    if (module)
      compilation.inlineLibrary(**module);
    return module;
  }
}

} // namespace lanewise
