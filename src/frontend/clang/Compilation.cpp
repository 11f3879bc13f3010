#include "frontend/clang/Compilation.h"

#include "frontend/clang/Coverage.h"
#include "frontend/clang/Messages.h"
#include "frontend/clang/Preambles.h"
#include "frontend/clang/TokenLimits.h"
#include "ir/KernelIR.h"

#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Support/Path.h>

using namespace llvm;

namespace lanewise {
namespace {

class BodyFilter : public clang::MultiplexConsumer {
public:
  BodyFilter(std::unique_ptr<clang::CodeGenerator> inner, Compilation &language)
      : MultiplexConsumer(std::move(inner)), language(language) {}

  void HandleTranslationUnit(clang::ASTContext &tree) override {
    if (language.coverage && !tree.getDiagnostics().hasErrorOccurred())
      *language.coverage = cover(tree, static_cast<clang::CodeGenerator &>(*Consumers.front()));
    MultiplexConsumer::HandleTranslationUnit(tree);
  }

  bool shouldSkipFunctionBody(clang::Decl *function) override {
    return language.skipsBodyOf(*function);
  }

private:
  Compilation &language;
};

/// Asks the language about each header in angle brackets that is not found.
class MissingHeaders : public clang::PPCallbacks {
public:
  MissingHeaders(Compilation &language, const clang::Preprocessor &preprocessor)
      : language(language), preprocessor(preprocessor) {}

  bool FileNotFound(StringRef name) override {
    // Clang does not say how the name was written, but its lexer has just read the directive.
    const auto &lexer = static_cast<const clang::Lexer &>(*preprocessor.getCurrentFileLexer());
    const StringRef before(lexer.getBuffer().begin(),
                           lexer.getBufferLocation() - lexer.getBuffer().begin());
    return before.substr(before.rfind("include")).contains(("<" + name + ">").str()) &&
           language.passesOverMissing(name);
  }

private:
  Compilation &language;
  const clang::Preprocessor &preprocessor;
};

void watchPreprocessor(clang::CompilerInstance &compiler, Compilation &language,
                       std::stop_token cancellation) {
  limitTokens(compiler, std::move(cancellation));
  compiler.getPreprocessor().addPPCallbacks(
      std::make_unique<MissingHeaders>(language, compiler.getPreprocessor()));
}

/// Generates IR alone. Clang's own action goes on to its back end, which sets global options.
class GenerateIR : public clang::ASTFrontendAction {
public:
  GenerateIR(Compilation &language, LLVMContext &context, std::stop_token cancellation)
      : language(language), context(context), cancellation(std::move(cancellation)) {}

  std::unique_ptr<Module> module;

private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance &compiler,
                                                        StringRef path) override {
    std::unique_ptr<clang::CodeGenerator> consumer(clang::CreateLLVMCodeGen(
        compiler.getDiagnostics(), path, compiler.getVirtualFileSystemPtr(),
        compiler.getHeaderSearchOpts(), compiler.getPreprocessorOpts(), compiler.getCodeGenOpts(),
        context));
    generator = consumer.get();
    watchPreprocessor(compiler, language, cancellation);
    return std::make_unique<BodyFilter>(std::move(consumer), language);
  }

  void EndSourceFileAction() override {
    module = std::unique_ptr<Module>(generator->ReleaseModule());
    if (module && !getCompilerInstance().getDiagnostics().hasErrorOccurred())
      language.inspect(getCompilerInstance().getASTContext(), *generator, *module);
    else
      language.inspectFailure(getCompilerInstance().getASTContext());
  }

  Compilation &language;
  LLVMContext &context;
  std::stop_token cancellation;
  clang::CodeGenerator *generator = nullptr;
};

/// Makes clang read our headers from memory, and other files from the disk.
IntrusiveRefCntPtr<vfs::FileSystem> provideFiles(clang::CompilerInstance &compiler, StringRef path,
                                                 ArrayRef<EmbeddedHeader> headers,
                                                 IntrusiveRefCntPtr<vfs::FileSystem> disk) {
  constexpr StringLiteral folder = "/<lanewise>";
  const auto embedded = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  for (const EmbeddedHeader &header : headers)
    embedded->addFile(folder + "/" + header.name, 0, MemoryBuffer::getMemBufferCopy(header.text));
  const auto files = makeIntrusiveRefCnt<vfs::OverlayFileSystem>(std::move(disk));
  files->pushOverlay(embedded);
  auto &folders = compiler.getHeaderSearchOpts().UserEntries;
  folders.emplace(folders.begin(), folder, clang::frontend::System, false, true);

  auto &inputs = compiler.getFrontendOpts().Inputs;
  inputs = {{path, inputs.front().getKind()}};
  compiler.getCodeGenOpts().MainFileName = sys::path::filename(path);
  return files;
}

void configure(clang::CompilerInvocation &invocation, ArrayRef<std::string> arguments,
               Messages &messages) {
  clang::DiagnosticOptions options;
  clang::DiagnosticsEngine engine(clang::DiagnosticIDs::create(), options, &messages, false);
  const auto words = map_to_vector(arguments, [](const std::string &word) { return word.c_str(); });
  clang::CompilerInvocation::CreateFromArgs(invocation, words, engine);
  invocation.getPreprocessorOpts().DisablePragmaDebugCrash = true;
  invocation.getFrontendOpts().DisableFree = false;
  invocation.getFrontendOpts().SkipFunctionBodies = true;
}

/// Turns the annotations behind LANEWISE_ALWAYS_UNIFORM and LANEWISE_NO_DIVERGENCE_SOURCE into
/// function attributes, and drops all others.
void applyAnnotations(Module &module) {
  GlobalVariable *annotations = module.getNamedGlobal("llvm.global.annotations");
  if (!annotations)
    return;
  for (const Use &use : annotations->getInitializer()->operands()) {
    auto *entry = cast<Constant>(use.get());
    auto *function = dyn_cast<Function>(entry->getOperand(0)->stripPointerCasts());
    StringRef text;
    if (!function || !getConstantStringInfo(entry->getOperand(1), text))
      continue;
    if (text == alwaysUniformAttribute)
      function->addFnAttr(alwaysUniformAttribute);
    else if (text == Attribute::getNameFromAttrKind(Attribute::NoDivergenceSource))
      function->addFnAttr(Attribute::NoDivergenceSource);
  }
  annotations->eraseFromParent();
  for (GlobalValue &global : module.global_values())
    global.removeDeadConstantUsers();
  for (GlobalVariable &variable : make_early_inc_range(module.globals()))
    if (variable.getSection() == "llvm.metadata" && variable.use_empty())
      variable.eraseFromParent();
}

/// Clang folds `8 / 0` to poison, but kernels expect an unspecified value, so it becomes zero. The
/// poison that pads a shuffle, as in `short3.hi`, becomes undef, like any unset value.
void replacePoison(Function &function) {
  for (Instruction &instruction : instructions(function))
    for (Use &operand : instruction.operands())
      if (auto *constant = dyn_cast<Constant>(operand)) {
        Type *type = constant->getType();
        if (isa<PoisonValue>(constant))
          operand.set(isa<ShuffleVectorInst>(instruction) ? UndefValue::get(type)
                                                          : Constant::getNullValue(type));
        else if (constant->containsPoisonElement())
          operand.set(
              Constant::replaceUndefsWith(constant, Constant::getNullValue(type->getScalarType())));
      }
}

} // namespace

std::vector<std::string> commonClangArguments() {
  return {
      // No LLVM pass runs anyway. At -O0, clang would mark every function `noinline`, and omit the
      // bodies of `inline` ones.
      "-O1",
      // Kernels pun types, pass uninitialized values and omit `return`, and expect that to work.
      "-relaxed-aliasing",
      "-no-enable-noundef-analysis",
      "-fno-strict-return",
      // Lifetime markers need cleanup blocks, which would add branches that the source does not
      // have.
      "-disable-lifetime-markers",
      "-debug-info-kind=line-tables-only",
      "-fdebug-compilation-dir=.",
      "-fno-caret-diagnostics",
      "-ferror-limit",
      "20",
      "-DLANEWISE_ALWAYS_UNIFORM=__attribute__((annotate(\"alwaysuniform\")))",
      "-DLANEWISE_NO_DIVERGENCE_SOURCE=__attribute__((annotate(\"nodivergencesource\")))",
  };
}

Expected<std::unique_ptr<Module>> Compilation::run(ArrayRef<std::string> arguments,
                                                   const SourceInput &input,
                                                   ArrayRef<EmbeddedHeader> headers,
                                                   LLVMContext &context) {
  const StringRef path = input.text.getBufferIdentifier();
  const auto text = MemoryBuffer::getMemBufferCopy(input.text.getBuffer(), path);
  clang::CompilerInstance compiler;
  Messages messages(*this, compiler);
  GenerateIR action(*this, context, input.cancellation);
  configure(compiler.getInvocation(), arguments, messages);
  if (messages.getNumErrors() == 0) {
    IntrusiveRefCntPtr<vfs::FileSystem> files = provideFiles(compiler, path, headers, input.files);
    clang::PreprocessorOptions &preprocessing = compiler.getPreprocessorOpts();
    preprocessing.RetainRemappedFileBuffers = true;
    // A preamble is not cancelled, since the next compilation would have to start it again.
    if (preambles)
      preambles->apply(
          arguments, *text, loadsIncludes, compiler.getInvocation(), files,
          [&](clang::CompilerInstance &other) { watchPreprocessor(other, *this, {}); });
    if (preprocessing.RemappedFileBuffers.empty())
      preprocessing.addRemappedFile(path, text.get());
    compiler.setVirtualFileSystem(files);
    compiler.createDiagnostics(&messages, false);
    compiler.ExecuteAction(action);
  }
  if (Error errors = messages.deliver(input.warnings))
    return errors;
  applyAnnotations(*action.module);
  for (Function &function : *action.module)
    if (!function.isDeclaration()) {
      replacePoison(function);
      function.addFnAttr(sourceOrderAttribute);
    }
  return std::move(action.module);
}

} // namespace lanewise
