#include "frontend/clang/Preambles.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/PrecompiledPreamble.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace lanewise {
namespace {

/// One with the usual headers takes about 20 MB.
constexpr size_t entryLimit = 8;

class Callbacks final : public clang::PreambleCallbacks {
public:
  explicit Callbacks(Preambles::Preparation prepare) : prepare(prepare) {}

  void BeforeExecute(clang::CompilerInstance &compiler) override { prepare(compiler); }
  bool shouldSkipFunctionBody(clang::Decl *) override { return false; }

private:
  Preambles::Preparation prepare;
};

} // namespace

struct Preambles::Entry {
  void build(clang::CompilerInvocation invocation, const MemoryBuffer &text,
             clang::PreambleBounds bounds, IntrusiveRefCntPtr<vfs::FileSystem> files,
             Preparation prepare) {
    // A preamble with errors is never loaded, but it tells when another try is worthwhile.
    invocation.getPreprocessorOpts().AllowPCHWithCompilerErrors = true;
    clang::IgnoringDiagConsumer silence;
    const auto engine = clang::CompilerInstance::createDiagnostics(
        *files, invocation.getDiagnosticOpts(), &silence, /*ShouldOwnClient=*/false);
    Callbacks callbacks(prepare);
    preamble.reset();
    if (auto built =
            clang::PrecompiledPreamble::Build(invocation, &text, bounds, engine, std::move(files),
                                              std::make_shared<clang::PCHContainerOperations>(),
                                              /*StoreInMemory=*/true, "", callbacks))
      preamble.emplace(std::move(*built));
    hasErrors = engine->hasErrorOccurred();
  }

  std::string key;
  std::optional<clang::PrecompiledPreamble> preamble = std::nullopt;
  bool hasErrors = false;
};

Preambles::Preambles() = default;
Preambles::~Preambles() = default;

void Preambles::clear() { entries.clear(); }

void Preambles::apply(ArrayRef<std::string> arguments, MemoryBuffer &text, bool withIncludes,
                      clang::CompilerInvocation &invocation,
                      IntrusiveRefCntPtr<vfs::FileSystem> &files, Preparation prepare) {
  // Otherwise each compilation would instantiate the templates that the headers use.
  invocation.getLangOpts().PCHInstantiateTemplates = true;
  const clang::PreambleBounds choices[] = {
      clang::ComputePreambleBounds(invocation.getLangOpts(), text, /*MaxLines=*/0),
      {0, /*PreambleEndsAtStartOfLine=*/true}};
  for (const clang::PreambleBounds bounds :
       ArrayRef(choices).drop_front(withIncludes && takesIncludes ? 0 : 1)) {
    const std::string key = join(arguments, "\n") + (bounds.Size == 0 ? "\n" : "\n\n") +
                            text.getBufferIdentifier().str();
    if (const auto known = std::ranges::find(entries, key, &Entry::key); known != entries.end())
      entries.splice(entries.begin(), entries, known);
    else
      entries.push_front({key});
    if (entries.size() > entryLimit)
      entries.pop_back();
    Entry &entry = entries.front();
    if (!entry.preamble || !entry.preamble->CanReuse(invocation, text, bounds, *files))
      entry.build(invocation, text, bounds, files, prepare);
    if (entry.preamble && !entry.hasErrors)
      return entry.preamble->AddImplicitPreamble(invocation, files, &text);
  }
}

} // namespace lanewise
