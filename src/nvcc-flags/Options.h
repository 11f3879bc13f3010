// What nvcc's command line asks for.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/Error.h>

#include <set>
#include <string>
#include <vector>

namespace lanewise::nvcc {

using Words = std::vector<std::string>;

enum class Goal : uint8_t {
  Link,
  Run,
  Archive,
  DeviceLink,
  Compile,
  Preprocess,
  Help,
  Version,
  ListArchitectures,
  ListCodes,
};

struct Options {
  Goal goal = Goal::Link;
  Words inputs;
  /// `c`, `c++` or `cu` for all sources. If it is empty, their extensions decide.
  std::string language;
  std::string output, outputFolder;
  /// A program, or the folder that holds `g++`.
  std::string hostCompiler;

  /// These three are in gcc's spelling. The first is for every source, on the device too.
  Words preprocessorFlags, hostFlags, dependencyFlags;
  Words includeFolders, systemFolders, libraryFolders, libraries, linkerFlags, runArguments;
  /// The digits of `c++17`, or nothing.
  std::string standard;

  /// The numbers of `compute_NN` in all `-arch` and `-gencode` flags.
  std::set<unsigned> architectures;
  bool isRelocatable = false, linksDeviceCode = true, linksRuntime = true;
  bool isShared = false, usesFastMath = false, fusesProducts = true, flushesDenormals = false;
  bool forwardsUnknownFlags = false, isVerbose = false, isDryRun = false;
  /// The command is only read, so it may ask for code that we cannot make.
  bool isRecorded = false;
};

/// Also reads option files, and the variables `NVCC_PREPEND_FLAGS` and `NVCC_APPEND_FLAGS`.
llvm::Expected<Options> parseOptions(llvm::ArrayRef<const char *> arguments);

/// Reads the arguments of a command that a build has run in `folder`. An unknown flag is no error.
llvm::Expected<Options> readRecordedOptions(llvm::ArrayRef<std::string> arguments,
                                            llvm::StringRef folder);

/// Returns clang's flags for the folders of headers.
Words includeFlags(const Options &options);
/// Returns clang's flag for the version of C++ in a CUDA file. `standard` must not be empty.
std::string standardFlag(const Options &options);

void printHelp(llvm::raw_ostream &out);

} // namespace lanewise::nvcc
