#include "frontend/cuda/SourceText.h"

#include "frontend/cuda/Percents.h"

#include <clang/Lex/Lexer.h>

using namespace llvm;

namespace lanewise {
namespace {

/// A quick test, so that most headers need not be lexed.
bool mayHaveLaunch(StringRef text) {
  for (size_t at = text.find('<'); at != StringRef::npos; at = text.find('<', at + 1))
    if (StringRef rest = text.substr(at + 1).ltrim();
        rest.consume_front("<") && rest.ltrim().starts_with("<"))
      return true;
  return false;
}

/// Makes the last three chevrons at `offsets` adjacent, and moves the white space between them to
/// follow them.
void join(std::string &text, ArrayRef<size_t> offsets) {
  const size_t first = offsets.take_back(3).front(), last = offsets.back();
  const char chevron = text[first];
  std::string gaps = text.substr(first, last + 1 - first);
  std::erase(gaps, chevron);
  text.replace(first, last + 1 - first, std::string(3, chevron) + gaps);
}

/// Rewrites `<< <` as `<<< `, and likewise `>> >`.
void joinChevrons(std::string &text) {
  using namespace clang::tok;
  const std::string original = text;
  const char *start = original.c_str();
  clang::Lexer lexer({}, cppLanguage(), start, start, start + original.size());
  lexer.SetCommentRetentionState(true);

  // The offsets of the latest run of equal chevrons, with only white space between them.
  SmallVector<size_t> run;
  bool isInLaunch = false, followsOperator = false;
  clang::Token token{};
  do {
    lexer.LexFromRawLexer(token);
    const size_t end = lexer.getBufferLocation() - start, begin = end - token.getLength();
    const bool isChevron =
        token.isOneOf(less, lessless, greater, greatergreater) && !token.needsCleaning();
    if (!run.empty() && !(isChevron && start[begin] == start[run.front()])) {
      // `operator<< <T>` names a specialization.
      const bool opens = start[run.front()] == '<' && run.size() == 3 && !followsOperator;
      const bool closes = start[run.front()] == '>' && run.size() >= 3 && isInLaunch;
      if (opens || closes)
        join(text, run);
      isInLaunch |= opens;
      run.clear();
    }
    if (isChevron)
      append_range(run, seq(begin, end));
    else
      followsOperator = token.is(raw_identifier) && token.getRawIdentifier() == "operator";
    isInLaunch &= token.isNot(semi);
  } while (token.isNot(eof));
}

bool mayHaveStrayUnroll(StringRef text) {
  for (size_t at = text.find("unroll"); at != StringRef::npos; at = text.find("unroll", at + 1))
    if (!text.substr(at).split('\n').second.ltrim().starts_with("for"))
      return true;
  return false;
}

/// Blanks the pragma unless the next token outside directives starts a loop. If that is a macro
/// for a loop, only the hint is lost.
void dropStrayUnrolls(std::string &text) {
  const std::string original = text;
  const char *start = original.c_str();
  clang::Lexer lexer({}, cppLanguage(), start, start, start + original.size());
  // The tokens of the current directive, and those of the pragmas that wait for their statement.
  SmallVector<StringRef> directive, pending;
  clang::Token token{};
  do {
    lexer.LexFromRawLexer(token);
    const StringRef word(lexer.getBufferLocation() - token.getLength(), token.getLength());
    if (token.isAtStartOfLine()) {
      if (directive.size() > 2 && directive[1] == "pragma" && directive[2].ends_with("unroll"))
        append_range(pending, directive);
      directive.clear();
    }
    if (!directive.empty() || (token.isAtStartOfLine() && token.is(clang::tok::hash))) {
      directive.push_back(word);
      continue;
    }
    if (!is_contained({"for", "while", "do"}, word))
      for (const StringRef stray : pending)
        text.replace(stray.begin() - start, stray.size(), stray.size(), ' ');
    pending.clear();
  } while (token.isNot(clang::tok::eof));
}

class AdaptedFile final : public vfs::File {
public:
  explicit AdaptedFile(std::unique_ptr<vfs::File> file) : file(std::move(file)) {}

  ErrorOr<vfs::Status> status() override { return file->status(); }
  ErrorOr<std::string> getName() override { return file->getName(); }
  std::error_code close() override { return file->close(); }

  ErrorOr<std::unique_ptr<MemoryBuffer>> getBuffer(const Twine &name, int64_t size, bool terminated,
                                                   bool isVolatile) override {
    auto buffer = file->getBuffer(name, size, terminated, isVolatile);
    if (!buffer || !(mayHaveLaunch((*buffer)->getBuffer()) || mayHavePtx((*buffer)->getBuffer())))
      return buffer;
    std::string text = (*buffer)->getBuffer().str();
    adaptToClang(text);
    hidePercents(text);
    return MemoryBuffer::getMemBufferCopy(text, name);
  }

private:
  std::unique_ptr<vfs::File> file;
};

class AdaptedFiles final : public vfs::ProxyFileSystem {
public:
  using ProxyFileSystem::ProxyFileSystem;

  ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine &path) override {
    auto file = ProxyFileSystem::openFileForRead(path);
    if (!file)
      return file;
    return std::make_unique<AdaptedFile>(std::move(*file));
  }
};

} // namespace

const clang::LangOptions &cppLanguage() {
  static const clang::LangOptions options = [] {
    clang::LangOptions language;
    language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = true;
    language.LineComment = language.RawStringLiterals = true;
    return language;
  }();
  return options;
}

void adaptToClang(std::string &text) {
  if (mayHaveLaunch(text))
    joinChevrons(text);
  if (mayHaveStrayUnroll(text))
    dropStrayUnrolls(text);
}

IntrusiveRefCntPtr<vfs::FileSystem> withAdaptedText(IntrusiveRefCntPtr<vfs::FileSystem> disk) {
  return makeIntrusiveRefCnt<AdaptedFiles>(std::move(disk));
}

} // namespace lanewise
