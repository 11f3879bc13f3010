// Runs clang in this process, for the languages of the C family.
#pragma once

#include "support/SourceInput.h"

#include <llvm/IR/Module.h>

namespace clang {
class ASTContext;
class CodeGenerator;
class Decl;
class Diagnostic;
class Sema;
} // namespace clang

namespace lanewise {

struct Coverage;
class Preambles;

/// The arguments for clang's front end that all our languages share.
std::vector<std::string> commonClangArguments();

/// A system header that exists only in memory.
struct EmbeddedHeader {
  std::string name;
  llvm::StringRef text;
};

/// The hooks by which OpenCL C and CUDA customize a run of clang.
class Compilation {
public:
  virtual ~Compilation() = default;

  /// Gives unoptimized IR. `arguments` are those of `clang -cc1`, made from the input's flags.
  llvm::Expected<std::unique_ptr<llvm::Module>> run(llvm::ArrayRef<std::string> arguments,
                                                    const SourceInput &input,
                                                    llvm::ArrayRef<EmbeddedHeader> headers,
                                                    llvm::LLVMContext &context);

  /// Sees each warning and error, and may reword it. False drops a warning. `parser` is null
  /// before and after parsing.
  virtual bool review(const clang::Diagnostic &message, Diagnostic &worded,
                      const clang::Sema *parser) = 0;
  /// Whether the parser leaves out a function's body.
  virtual bool skipsBodyOf(const clang::Decl &) { return false; }
  /// Whether `#include <header>` is no error if there is no such file.
  virtual bool passesOverMissing(llvm::StringRef /*header*/) { return false; }
  /// Called once the module is complete, while the AST still exists.
  virtual void inspect(const clang::ASTContext &tree, clang::CodeGenerator &generator,
                       llvm::Module &module) = 0;
  /// Takes the place of `inspect` after an error.
  virtual void inspectFailure(const clang::ASTContext &) {}

  /// If not null, `run` emits even unused kernels, and records here those that it could not emit.
  Coverage *coverage = nullptr;
  /// If not null, `run` takes the headers at the top of the file from here, or adds them.
  Preambles *preambles = nullptr;
  /// If false, the preamble has only the headers that the arguments include.
  bool loadsIncludes = true;
};

} // namespace lanewise
