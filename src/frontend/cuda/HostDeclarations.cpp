#include "frontend/cuda/HostDeclarations.h"

#include "frontend/cuda/SourceText.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

using namespace llvm;
using namespace clang::tok;

namespace lanewise {
namespace {

struct Word {
  TokenKind kind;
  StringRef text;
};

/// The tokens outside preprocessor directives.
std::vector<Word> wordsOf(StringRef text) {
  clang::Lexer lexer({}, cppLanguage(), text.begin(), text.begin(), text.end());
  std::vector<Word> words;
  bool isInDirective = false;
  for (clang::Token token{}; lexer.LexFromRawLexer(token), token.isNot(eof);) {
    if (token.isAtStartOfLine())
      isInDirective = token.is(hash);
    if (!isInDirective)
      words.push_back(
          {token.getKind(), {lexer.getBufferLocation() - token.getLength(), token.getLength()}});
  }
  return words;
}

/// The length of the first declaration. The head of a namespace or of `extern "C" {`, and the brace
/// that closes it, each count as one.
size_t firstDeclaration(ArrayRef<Word> words) {
  unsigned depth = 0;
  bool isFunction = false, hasInitializer = false;
  for (const auto [index, word] : enumerate(words)) {
    if (depth == 0 && word.kind == l_brace && index != 0) {
      if (words[index - 1].kind == string_literal ||
          any_of(words.take_front(std::min<size_t>(index, 2)),
                 [](const Word &each) { return each.text == "namespace"; }))
        return index + 1;
      isFunction |= !hasInitializer && any_of(words.take_front(index), [](const Word &each) {
        return each.kind == r_paren;
      });
    }
    hasInitializer |= depth == 0 && word.kind == clang::tok::equal;
    depth += word.kind == l_brace || word.kind == l_paren;
    if ((word.kind == r_brace || word.kind == r_paren) && depth-- == 0)
      return index + 1;
    if (depth == 0 && (word.kind == semi || (word.kind == r_brace && isFunction)))
      return index + 1;
  }
  return words.size();
}

} // namespace

void HostDeclarations::blank(clang::SourceLocation place, const clang::SourceManager &sources) {
  const auto [file, offset] = sources.getDecomposedExpansionLoc(place);
  const StringRef text = sources.getBufferData(file);
  const std::vector<Word> all = wordsOf(text);
  ArrayRef<Word> rest = all, declaration;
  while (!rest.empty() && rest.front().text.begin() <= text.begin() + offset) {
    declaration = rest.take_front(firstDeclaration(rest));
    rest = rest.drop_front(declaration.size());
  }
  const clang::OptionalFileEntryRef entry = sources.getFileEntryRefForID(file);
  if (!entry || declaration.empty() || declaration.back().kind == l_brace ||
      any_of(declaration, [](const Word &word) {
        return is_contained({"__global__", "__device__", "__constant__"}, word.text);
      }))
    return;
  std::string &copy = file == sources.getMainFileID() ? main : headers[entry->getName().str()];
  if (copy.size() < text.size())
    copy += text.substr(copy.size());
  if (copy[declaration.front().text.begin() - text.begin()] == ' ')
    return;
  ++blanked;
  for (const Word &word : declaration)
    for (char &letter : MutableArrayRef(&copy[word.text.begin() - text.begin()], word.text.size()))
      letter = letter == '\n' ? letter : ' ';
}

void HostDeclarations::applyTo(std::string &mainText) const {
  copy(StringRef(main).take_front(mainText.size()), mainText.begin());
}

IntrusiveRefCntPtr<vfs::FileSystem>
HostDeclarations::over(IntrusiveRefCntPtr<vfs::FileSystem> disk) const {
  if (headers.empty())
    return disk;
  const auto files = makeIntrusiveRefCnt<vfs::OverlayFileSystem>(std::move(disk));
  const auto edited = makeIntrusiveRefCnt<vfs::InMemoryFileSystem>();
  files->pushOverlay(edited);
  for (const auto &[path, text] : headers)
    edited->addFile(path, 0, MemoryBuffer::getMemBufferCopy(text));
  return files;
}

} // namespace lanewise
