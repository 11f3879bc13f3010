// The one way from a source, in a file or in memory, to a module.
//
//     source --translate--> TranslationUnit --import--> SourceModule
//
// A front end runs once. Each import works on a clone of what it made, so one unit can be analyzed,
// checked and compiled for several targets.
#pragma once

#include "compiler/Language.h"
#include "frontend/glsl/Hlsl.h"
#include "frontend/llvm/Reader.h"
#include "frontend/spirv/Reader.h"
#include "support/SourceInput.h"
#include "transform/Pipeline.h"

namespace lanewise {

struct Coverage;
class Preambles;

struct SourceOptions {
  /// `-` is standard input.
  std::string path;
  /// If empty, the path's extension gives the language.
  std::optional<Language> language = std::nullopt;
  /// Compiler flags as clang spells them, one word each: `-DN=4`. compiler/ShaderFlags.h has
  /// those of shaders.
  std::vector<std::string> flags = {};
  /// If set, this is the source, and `path` only names it.
  std::optional<llvm::StringRef> text = std::nullopt;
  /// If not empty, replaces the target triple of LLVM IR.
  std::string triple = {};
  /// If not empty, kernel IR has only this kernel: the others may use what is not supported.
  std::string kernel = {};
  /// For shaders and SPIR-V. Its `toRun`, `entryPoint` and stated constants follow from the rest.
  SpirvOptions spirv = {};
  /// Kernel IR may keep AMDGPU's inline assembly and intrinsics, and OpenCL C may have them.
  bool forAmdgpu = false;
  /// Vulkan has no variables in global memory, so kernel IR gets parameters for them.
  bool forVulkan = false;
  /// The host code of a CUDA file will be compiled too, so an error in it is not skipped.
  bool isWholeProgram = false;
  /// If not null, OpenCL C and CUDA say here what they have no code for, and leave it to the caller
  /// to verify each kernel, so that one which is not supported does not fail the others.
  Coverage *coverage = nullptr;
  /// If not null, CUDA keeps the parsed headers here, for the next compilation of the same file.
  Preambles *preambles = nullptr;
  /// The ids among the `-spec=` flags that a shader must have. It ignores any other that it lacks.
  std::vector<std::string> requiredConstants = {};
};

struct SourceModule {
  Language language = Language::OpenCL;
  /// The source as it was read.
  std::shared_ptr<llvm::MemoryBuffer> text;
  std::shared_ptr<llvm::LLVMContext> context;
  std::unique_ptr<llvm::Module> module = nullptr;
  /// For text IR loaded as given, and valid until the module changes. Kernel IR has line tables
  /// instead, which `attachLineTables` makes from these.
  TextPositions positions = TextPositions();
};

/// What a front end made of a source, before any import.
struct TranslationUnit {
  SourceOptions options;
  /// For shaders and SPIR-V it has no module, as their reader needs to know the form and the
  /// launch.
  SourceModule program;
  /// What glslang made of GLSL, or of each entry point of HLSL.
  std::vector<CompiledEntry> shaders = {};
};

enum class Form {
  /// What the front end made, in which builtins may still have their mangled names.
  Unimported,
  /// LLVM IR stays as it is, for any target. Other languages give kernel IR, in which a function
  /// that promises something about its uniformity needs no definition.
  AsGiven,
  /// Verified kernel IR (ir/KernelIR.h), not optimized. If it has kernels, it has only the
  /// functions that they reach.
  KernelIR,
};

class Compiler {
public:
  /// Errors are returned, and all else goes to `warnings`. Headers come from `files`.
  explicit Compiler(
      DiagnosticSink &warnings,
      llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files = llvm::vfs::getRealFileSystem())
      : warnings(warnings), files(std::move(files)) {
    passes.cancellation = stop.get_token();
  }

  llvm::Expected<TranslationUnit> translate(const SourceOptions &options) const;
  llvm::Expected<SourceModule> import(const TranslationUnit &unit, Form form) const;
  /// Translates and imports at once, which saves the clone.
  llvm::Expected<SourceModule> load(const SourceOptions &options, Form form) const;

  /// Any thread may call this. The work under way, and all later work, fails with "cancelled":
  /// clang at its next token, and a pipeline that was given `passes` after its current pass.
  void cancel() { stop.request_stop(); }
  std::stop_token cancellation() const { return stop.get_token(); }
  llvm::vfs::FileSystem &fileSystem() const { return *files; }

  /// How the importer's passes are run. A target's pipeline should be given the same.
  PassOptions passes;

private:
  llvm::Error runFrontEnd(TranslationUnit &unit) const;
  llvm::Error finishImport(SourceModule &program, const TranslationUnit &unit, Form form) const;

  DiagnosticSink &warnings;
  llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> files;
  std::stop_source stop;
};

} // namespace lanewise
