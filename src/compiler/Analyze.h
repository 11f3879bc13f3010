// `lanewise analyze`: loads a file, runs the uniformity analysis on it, and builds the report.
#pragma once

#include "analysis/Uniformity.h"
#include "compiler/Compiler.h"
#include "report/Builder.h"

namespace lanewise {

/// A source language is analyzed kernel by kernel, after inlining and SROA. LLVM IR is analyzed as
/// it is given, function by function.
struct AnalyzeOptions {
  SourceOptions source;
  /// Empty means all. In LLVM IR it may name any function that has a body.
  std::string kernel;
  std::optional<Size3> localSize;
  std::optional<unsigned> subgroupSize;
  /// If set, each kernel of a source also gets the vectorizer's remarks for that processor.
  std::optional<std::string> cpu;
  /// `localSize` is only a default. It is dropped, and no error, if a kernel states another.
  bool prefersStatedSize = false;
};

/// Returns the input's text, under the file name that the module's debug locations use for it.
llvm::MemoryBufferRef inputOf(const SourceModule &program);

/// Makes sure that every function of an LLVM IR input has debug locations that can be shown. If the
/// source that they name cannot be read, they are replaced by positions in the IR's own text.
llvm::Error provideLines(SourceModule &program, const Compiler &compiler);

/// Fails if the selection asks for a line or a value that no function has.
llvm::Expected<report::Report> analyze(const AnalyzeOptions &options,
                                       const report::Selection &selection,
                                       const Compiler &compiler);

/// Prints the verdict on each instruction, in the layout of LLVM's `print<uniformity>`.
llvm::Error printVerdicts(const AnalyzeOptions &options, llvm::raw_ostream &out,
                          const Compiler &compiler);

} // namespace lanewise
