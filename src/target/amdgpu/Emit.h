// Runs LLVM's back end and linker, and collects what they report.
#pragma once

#include "support/Diagnostic.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>

#include <string>
#include <vector>

namespace lanewise::amdgpu {

/// What a kernel or shader takes. A figure is empty if it depends on code outside the module.
struct Resources {
  std::string name;
  std::optional<uint64_t> sgprs = {}, vgprs = {};
  /// For each work-item. With recursion, it is the part that is known.
  std::optional<uint64_t> scratchBytes = {};
  std::optional<uint64_t> localBytes = {};
  std::optional<uint64_t> wavesPerSimd = {};

  /// One line: `saxpy: 12 SGPRs, 4 VGPRs, 0 bytes of scratch, ...`.
  std::string summary() const;
};

/// Takes LLVM's messages about a module for as long as it lives.
class Listener {
public:
  /// Notes where each function is in the source.
  explicit Listener(llvm::Module &module);
  Listener(const Listener &) = delete;
  Listener &operator=(const Listener &) = delete;
  ~Listener();

  /// The first error so far.
  llvm::Error check() const;

  std::vector<Resources> resources;

private:
  struct Handler;

  llvm::Module &module;
  std::unique_ptr<llvm::DiagnosticHandler> previous;
  llvm::StringMap<SourceLocation> places;
  std::optional<Diagnostic> error;
};

/// Assembly text, or an object that is not linked yet.
std::string emit(llvm::Module &module, llvm::TargetMachine &machine, llvm::CodeGenFileType type);

/// Gives the code object that a runtime loads.
llvm::Expected<std::string> link(llvm::StringRef object, llvm::StringRef file);

} // namespace lanewise::amdgpu
