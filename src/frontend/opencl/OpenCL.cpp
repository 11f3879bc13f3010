#include "frontend/opencl/OpenCL.h"

#include "abi/Launch.h"
#include "frontend/clang/Compilation.h"
#include "frontend/clang/Members.h"
#include "frontend/opencl/Arguments.h"
#include "frontend/opencl/Components.h"
#include "ir/OperandRules.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/Transforms/Utils/Cloning.h>

using namespace llvm;

namespace lanewise {

StringRef openCLBaseHeader();

namespace {

/// Text to append when clang says only that no overload fits: the operand rule of the math builtin
/// of that name, if there is one.
std::string ruleOf(StringRef function) {
  const Builtin *entry = builtinNamed(function);
  return entry && entry->isPure() && entry->opencl
             ? "; OpenCL.std's " + function.str() + " " + describeOperands(*entry)
             : "";
}

/// Clang objects to a pragma that enables subgroups before version 2.0.
bool deniesOurExtension(const clang::Diagnostic &message) {
  return (message.getID() == clang::diag::warn_pragma_unsupported_extension ||
          message.getID() == clang::diag::warn_pragma_unknown_extension) &&
         is_contained(openCLExtensions(), message.getArgIdentifier(0)->getName());
}

void describeParameters(const clang::FunctionDecl &declaration, Function &kernel) {
  LLVMContext &context = kernel.getContext();
  SmallVector<Metadata *> sizes;
  for (const clang::ParmVarDecl *parameter : declaration.parameters()) {
    const clang::QualType pointee = parameter->getType()->getPointeeType();
    const bool sized = !pointee.isNull() && !pointee->isIncompleteType();
    const int64_t bytes =
        sized ? declaration.getASTContext().getTypeSizeInChars(pointee).getQuantity() : 1;
    sizes.push_back(ConstantAsMetadata::get(ConstantInt::get(Type::getInt64Ty(context), bytes)));
  }
  kernel.setMetadata(elementBytesMetadata, MDNode::get(context, sizes));
  describeMembers(declaration, kernel);
}

class OpenCLCompilation final : public Compilation {
  bool review(const clang::Diagnostic &message, Diagnostic &worded, const clang::Sema *) override {
    if (message.getID() == clang::diag::err_ovl_ambiguous_call ||
        message.getID() == clang::diag::err_ovl_no_viable_function_in_call)
      worded.text += ruleOf(StringRef(worded.text).split('\'').second.split('\'').first);
    return !deniesOurExtension(message);
  }

  void inspect(const clang::ASTContext &tree, clang::CodeGenerator &, Module &module) override {
    for (const clang::Decl *declaration : tree.getTranslationUnitDecl()->decls())
      if (const auto *function = dyn_cast<clang::FunctionDecl>(declaration))
        if (function->isThisDeclarationADefinition())
          if (Function *code = module.getFunction(function->getName()); code && isKernel(*code))
            describeParameters(*function, *code);
  }
};

constexpr StringLiteral bodyPrefix = "__clang_ocl_kern_imp_";

void replaceStub(Function &stub, Function &body) {
  stub.dropAllReferences();
  Function *source = &body;
  // Another kernel calls this one, and still needs an ordinary function.
  if (!body.use_empty()) {
    ValueToValueMapTy copies;
    source = CloneFunction(&body, copies);
    body.setName(stub.getName() + ".body");
    body.setLinkage(GlobalValue::InternalLinkage);
  }
  stub.splice(stub.end(), source);
  for (auto [from, to] : zip(source->args(), stub.args()))
    from.replaceAllUsesWith(&to);
  stub.setSubprogram(source->getSubprogram());
  source->eraseFromParent();
}

/// Clang emits each kernel as a stub that calls a function with the body. This moves the body back.
void foldKernelStubs(Module &module) {
  for (Function *kernel : kernelsOf(module)) {
    Function *body = module.getFunction((bodyPrefix + kernel->getName()).str());
    if (!body || body->isDeclaration() || body->getFunctionType() != kernel->getFunctionType())
      continue;
    SmallVector<std::pair<unsigned, MDNode *>> metadata;
    kernel->getAllMetadata(metadata);
    replaceStub(*kernel, *body);
    for (auto [kind, node] : metadata)
      if (kind != LLVMContext::MD_dbg)
        kernel->setMetadata(kind, node);
  }
  // What is left are kernels that are called but not defined.
  for (Function &function : module)
    if (StringRef name = function.getName();
        function.isDeclaration() && name.consume_front(bodyPrefix))
      function.setName(name.str());
}

} // namespace

Expected<std::unique_ptr<Module>> compileOpenCL(const SourceInput &input, bool forAmdgpu,
                                                LLVMContext &context, Coverage *coverage) {
  Expected<std::vector<std::string>> arguments = clangArguments(input.flags);
  if (!arguments)
    return arguments.takeError();
  arguments->emplace_back(forAmdgpu ? "-triple=spirv64-amd-amdhsa"
                                    : "-triple=spir64-unknown-unknown");
  // This selects spir64's address spaces. With its own, spirv64-amd-amdhsa treats the address of a
  // private variable as a generic pointer, and clang emits invalid IR.
  arguments->emplace_back("-ffake-address-space-map");

  OpenCLCompilation compilation;
  compilation.coverage = coverage;
  Expected<std::unique_ptr<Module>> module =
      compilation.run(*arguments, input, {{"opencl-c-base.h", openCLBaseHeader()}}, context);
  if (!module)
    return module;
  foldKernelStubs(**module);
  for_each(**module, storeOnlyAssignedComponents);
  return module;
}

} // namespace lanewise
