// The parsed headers at the top of the files that were compiled last. They are most of the work of
// compiling a CUDA file, and an editor compiles it after each key.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/IntrusiveRefCntPtr.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <list>

namespace clang {
class CompilerInstance;
class CompilerInvocation;
} // namespace clang

namespace lanewise {

/// For one thread at a time.
class Preambles {
public:
  /// Sets up a preprocessor that is about to parse a preamble.
  using Preparation = llvm::function_ref<void(clang::CompilerInstance &)>;

  Preambles();
  ~Preambles();

  /// Changes the invocation and its files so that they load the preamble of `text`, which is built
  /// first if it must be. `arguments` are those that the invocation was made from. Without
  /// `withIncludes`, or if those have an error, it has only the headers that the arguments include.
  void apply(llvm::ArrayRef<std::string> arguments, llvm::MemoryBuffer &text, bool withIncludes,
             clang::CompilerInvocation &invocation,
             llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> &files, Preparation prepare);

  void clear();

  /// False has the effect of no `withIncludes`. It is for headers that change with each key.
  bool takesIncludes = true;

private:
  struct Entry;

  /// The one that was used last is first.
  std::list<Entry> entries;
};

} // namespace lanewise
