#include "cfront/TokenLimits.h"

#include "support/Limits.h"

#include <clang/Lex/Preprocessor.h>

using namespace clang;

namespace lanewise {
namespace {

/// The depth of the syntax tree is at most that of the brackets, plus the operators and keywords of
/// the unfinished statement or list item within each.
class Nesting {
public:
  uint64_t after(const Token &token) {
    const tok::TokenKind before = std::exchange(last, token.getKind());
    if (Level &level = levels.back();
        before == tok::semi || before == tok::r_brace || (before == tok::comma && level.isList)) {
      level.elses = token.is(tok::kw_else) ? level.elses + 1 : 0;
      depth = level.start + level.elses;
    }
    if (token.isOneOf(tok::r_paren, tok::r_square, tok::r_brace) && levels.size() > 1)
      depth = levels.pop_back_val().start;
    else if (!token.isLiteral() && !token.is(tok::identifier))
      ++depth;
    if (token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace))
      levels.push_back({depth, token.is(tok::l_brace) && opensList(before)});
    return depth;
  }

private:
  struct Level {
    uint64_t start = 0;
    /// Of initializers or declarations, where a comma is no operator.
    bool isList = true;
    uint64_t elses = 0;
  };

  bool opensList(tok::TokenKind before) const {
    return before == tok::l_brace
               ? levels.back().isList
               : llvm::is_contained({tok::equal, tok::comma, tok::r_square, tok::identifier},
                                    before);
  }

  llvm::SmallVector<Level> levels{Level()};
  uint64_t depth = 0;
  tok::TokenKind last = tok::unknown;
};

} // namespace

void limitTokens(Preprocessor &preprocessor) {
  preprocessor.setTokenWatcher([&preprocessor, nesting = Nesting(), tokens = uint64_t(0),
                                ended = false](const Token &token) mutable {
    if (!ended && (++tokens > limits::tokens || nesting.after(token) > limits::nesting)) {
      ended = true;
      const std::string text =
          tokens > limits::tokens ? "with its macros expanded, the source is past the limit of " +
                                        std::to_string(limits::tokens) + " tokens"
                                  : "the statement nests past the limit of " +
                                        std::to_string(limits::nesting) + " operators and keywords";
      DiagnosticsEngine &engine = preprocessor.getDiagnostics();
      engine.Report(token.getLocation(), engine.getCustomDiagID(DiagnosticsEngine::Fatal, "%0"))
          << text;
    }
    // Clang parses on after a fatal error. The token is the one that its parser is about to get.
    if (ended)
      const_cast<Token &>(token).setKind(tok::eof);
  });
}

} // namespace lanewise
