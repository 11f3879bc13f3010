#include "frontend/glsl/HlslEntries.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>

using namespace llvm;

namespace lanewise {
namespace {

using Tokens = ArrayRef<StringRef>;

/// Words, strings and single characters. Directives are left out.
std::vector<StringRef> tokensOf(StringRef text) {
  std::vector<StringRef> tokens;
  while (!(text = text.ltrim()).empty()) {
    size_t length = text.find_if_not([](char c) { return isAlnum(c) || c == '_'; });
    if (text[0] == '#')
      length = text.find('\n');
    else if (text[0] == '"')
      length = std::min(text.find('"', 1), text.size()) + 1;
    length = std::max<size_t>(length, 1);
    if (text[0] != '#')
      tokens.push_back(text.take_front(length));
    text = text.substr(length);
  }
  return tokens;
}

/// Takes the tokens from an opening bracket to the one that closes it off the front of `rest`.
Tokens takeBracketed(Tokens &rest, StringRef close) {
  size_t length = 0;
  for (int depth = 0; length < rest.size() && (length == 0 || depth > 0); ++length)
    depth += (rest[length] == rest[0]) - (rest[length] == close);
  const Tokens taken = rest.take_front(length);
  rest = rest.drop_front(length);
  return taken;
}

std::optional<Stage> stageOfAttributes(Tokens attributes) {
  // A hull shader may have a domain too, and a mesh shader has `numthreads`.
  static constexpr std::pair<StringLiteral, Stage> marks[] = {
      {"patchconstantfunc", Stage::TessellationControl},
      {"domain", Stage::TessellationEvaluation},
      {"maxvertexcount", Stage::Geometry},
      {"outputtopology", Stage::Mesh},
      {"numthreads", Stage::Compute},
      {"\"vertex\"", Stage::Vertex},
      {"\"pixel\"", Stage::Fragment}};
  for (const auto &[word, stage] : marks)
    if (any_of(attributes, [&](StringRef token) { return token.equals_insensitive(word); }))
      return stage;
  return std::nullopt;
}

class Scanner {
public:
  explicit Scanner(Tokens all) {
    for (size_t index = 0; index + 1 < all.size(); ++index)
      if (all[index + 1] == "(")
        ++mentions[all[index]];
    for (Tokens rest = all; !rest.empty();)
      readDeclaration(rest);
  }

  std::vector<HlslFunction> functions;

private:
  void readDeclaration(Tokens &rest) {
    SmallVector<StringRef> attributes;
    while (!rest.empty() && rest[0] == "[")
      append_range(attributes, takeBracketed(rest, "]"));
    const Tokens head =
        rest.take_until([](StringRef token) { return token == ";" || token == "{"; });
    rest = rest.drop_front(head.size());
    if (rest.empty() || rest[0] == ";") {
      rest = rest.drop_front(!rest.empty());
      return;
    }
    const Tokens body = takeBracketed(rest, "}");
    const Tokens start = head.take_until([](StringRef token) { return token == "("; });
    if (head.size() > 1 && head[0] == "struct")
      structures[head[1]] = body;
    else if (start.size() > 1 && start.size() < head.size() && !is_contained(start, ":") &&
             !is_contained(start, "="))
      addFunction(attributes, start, head.drop_front(start.size()));
  }

  /// `start` is the result type and the name, and `rest` the parameters and the result's semantic.
  void addFunction(Tokens attributes, Tokens start, Tokens rest) {
    const Tokens parameters = takeBracketed(rest, ")");
    SmallVector<StringRef> results(start.drop_back());
    append_range(results, rest);
    bool isOutput = false;
    for (const StringRef token : parameters) {
      isOutput = token == "out" || (isOutput && token != ",");
      if (isOutput)
        results.push_back(token);
    }
    std::optional<Stage> stage = stageOfAttributes(attributes);
    // A helper may return a stage's structure too, but has no semantics on its parameters.
    if (!stage && mentions.lookup(start.back()) == 1 &&
        (parameters.size() <= 2 || hasSemantic(parameters, ""))) {
      if (hasSemantic(results, "SV_Target") || hasSemantic(results, "SV_Depth"))
        stage = Stage::Fragment;
      else if (hasSemantic(results, "SV_Position"))
        stage = Stage::Vertex;
    }
    functions.push_back({start.back().str(), stage});
  }

  /// Whether a semantic with this prefix is among the tokens, or in a structure that they name.
  bool hasSemantic(Tokens tokens, StringRef prefix, bool looksInside = true) const {
    for (size_t index = 0; index < tokens.size(); ++index)
      if ((index > 0 && tokens[index - 1] == ":" &&
           tokens[index].starts_with_insensitive(prefix)) ||
          (looksInside && hasSemantic(structures.lookup(tokens[index]), prefix, false)))
        return true;
    return false;
  }

  /// How often each word stands before a parenthesis.
  StringMap<unsigned> mentions;
  StringMap<Tokens> structures;
};

} // namespace

std::vector<HlslFunction> functionsOfHlsl(StringRef text) {
  return Scanner(tokensOf(text)).functions;
}

} // namespace lanewise
