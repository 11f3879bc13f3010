#include "frontend/opencl/OpenCL.h"

#include "frontend/opencl/Arguments.h"
#include "frontend/opencl/Cleanup.h"
#include "ir/Launch.h"
#include "ir/OperandRules.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/DiagnosticParse.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>

using namespace llvm;

namespace lanewise {

StringRef openCLBaseHeader();

namespace {

/// Collects errors, and prints warnings in the same form.
class Messages : public clang::DiagnosticConsumer {
public:
  explicit Messages(raw_ostream &warnings) : warnings(warnings) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic &message) override {
    if (level < clang::DiagnosticsEngine::Warning || deniesOurExtension(message))
      return;
    DiagnosticConsumer::HandleDiagnostic(level, message);
    SmallString<128> text;
    message.FormatDiagnostic(text);
    if (message.getID() == clang::diag::err_ovl_ambiguous_call ||
        message.getID() == clang::diag::err_ovl_no_viable_function_in_call)
      text += ruleOf(text.str().split('\'').second.split('\'').first);
    if (level == clang::DiagnosticsEngine::Warning)
      warnings << locate(message) << ": warning: " << text << '\n';
    else
      errors = joinErrors(std::move(errors), errorAt(locate(message), text));
  }

  Error takeErrors() { return std::move(errors); }

private:
  /// Clang says only that no overload fits. Empty unless the name is that of a single math row.
  static std::string ruleOf(StringRef function) {
    for (const Builtin &row : builtinTable())
      if (row.isPure() && row.opencl && row.name == function)
        return "; OpenCL.std's " + function.str() + " " + describeOperands(row);
    return {};
  }

  /// Clang objects to a pragma that enables subgroups before version 2.0.
  static bool deniesOurExtension(const clang::Diagnostic &message) {
    return (message.getID() == clang::diag::warn_pragma_unsupported_extension ||
            message.getID() == clang::diag::warn_pragma_unknown_extension) &&
           is_contained(openCLExtensions(), message.getArgIdentifier(0)->getName());
  }

  static SourceLocation locate(const clang::Diagnostic &message) {
    if (!message.hasSourceManager() || message.getLocation().isInvalid())
      return {};
    const clang::SourceManager &sources = message.getSourceManager();
    const clang::PresumedLoc place =
        sources.getPresumedLoc(sources.getFileLoc(message.getLocation()));
    if (place.isInvalid())
      return {};
    return {place.getFilename(), place.getLine(), place.getColumn()};
  }

  raw_ostream &warnings;
  Error errors = Error::success();
};

void recordElementSizes(const clang::FunctionDecl &declaration, Function &kernel) {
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
}

/// Generates IR alone. Clang's own action goes on to its back end, which sets global options.
class GenerateIR : public clang::ASTFrontendAction {
public:
  explicit GenerateIR(LLVMContext &context) : context(context) {}

  std::unique_ptr<Module> module;

private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        StringRef path) override {
    std::unique_ptr<clang::CodeGenerator> consumer(clang::CreateLLVMCodeGen(
        compiler.getDiagnostics(), path, compiler.getVirtualFileSystemPtr(),
        compiler.getHeaderSearchOpts(), compiler.getPreprocessorOpts(), compiler.getCodeGenOpts(),
        context));
    generator = consumer.get();
    return consumer;
  }

  void EndSourceFileAction() override {
    module = std::unique_ptr<Module>(generator->ReleaseModule());
    if (!module)
      return;
    const clang::ASTContext &tree = getCompilerInstance().getASTContext();
    for (const clang::Decl *declaration : tree.getTranslationUnitDecl()->decls())
      if (const auto *function = dyn_cast<clang::FunctionDecl>(declaration))
        if (function->isThisDeclarationADefinition())
          if (Function *code = module->getFunction(function->getName()); code && isKernel(*code))
            recordElementSizes(*function, *code);
  }

  LLVMContext &context;
  clang::CodeGenerator *generator = nullptr;
};

/// Makes clang read the source and its own header from memory, and other files from the disk.
void provideFiles(clang::CompilerInstance &compiler, MemoryBufferRef source,
                  IntrusiveRefCntPtr<vfs::FileSystem> disk) {
  constexpr StringLiteral folder = "/<lanewise>";
  const auto embedded = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  embedded->addFile(folder + "/opencl-c-base.h", 0, MemoryBuffer::getMemBuffer(openCLBaseHeader()));
  const auto files = makeIntrusiveRefCnt<vfs::OverlayFileSystem>(std::move(disk));
  files->pushOverlay(embedded);
  compiler.setVirtualFileSystem(files);
  compiler.getHeaderSearchOpts().AddPath(folder, clang::frontend::System, false, true);

  const StringRef path = source.getBufferIdentifier();
  compiler.getFrontendOpts().Inputs = {{path, clang::InputKind(clang::Language::OpenCL)}};
  compiler.getCodeGenOpts().MainFileName = sys::path::filename(path);
  compiler.getPreprocessorOpts().addRemappedFile(
      path, MemoryBuffer::getMemBufferCopy(source.getBuffer(), path).release());
}

void configure(clang::CompilerInvocation &invocation, ArrayRef<std::string> arguments,
               Messages &messages) {
  clang::DiagnosticOptions options;
  clang::DiagnosticsEngine engine(clang::DiagnosticIDs::create(), options, &messages, false);
  const auto words = map_to_vector(arguments, [](const std::string &word) { return word.c_str(); });
  clang::CompilerInvocation::CreateFromArgs(invocation, words, engine);
  invocation.getPreprocessorOpts().DisablePragmaDebugCrash = true;
}

/// Version 2.0 lets kernels share these, but each of ours is compiled alone and would get a copy.
Error refuseGlobalVariables(const Module &module) {
  for (const GlobalVariable &variable : module.globals()) {
    if (variable.getAddressSpace() != GlobalSpace || variable.isConstant() || variable.use_empty())
      continue;
    const User *user = variable.user_back();
    while (isa<ConstantExpr>(user) && !user->use_empty())
      user = user->user_back();
    const auto *instruction = dyn_cast<Instruction>(user);
    return errorAt(instruction ? locationOf(*instruction)
                               : SourceLocation{module.getModuleIdentifier()},
                   "'" + variable.getName() +
                       "' is a variable in global memory, which is not "
                       "supported; pass a buffer instead");
  }
  return Error::success();
}

} // namespace

Expected<std::unique_ptr<Module>> compileOpenCL(MemoryBufferRef source, ArrayRef<std::string> flags,
                                                LLVMContext &context, raw_ostream &warnings,
                                                IntrusiveRefCntPtr<vfs::FileSystem> disk) {
  Expected<std::vector<std::string>> arguments = clangArguments(flags);
  if (!arguments)
    return arguments.takeError();

  Messages messages(warnings);
  clang::CompilerInstance compiler;
  GenerateIR action(context);
  configure(compiler.getInvocation(), *arguments, messages);
  if (messages.getNumErrors() == 0) {
    provideFiles(compiler, source, std::move(disk));
    compiler.createDiagnostics(&messages, false);
    compiler.ExecuteAction(action);
  }
  if (Error errors = messages.takeErrors())
    return errors;

  applyAnnotations(*action.module);
  foldKernelStubs(*action.module);
  if (Error error = refuseGlobalVariables(*action.module))
    return error;
  return std::move(action.module);
}

} // namespace lanewise
