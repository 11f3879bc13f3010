#include "project/Yaml.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/YAMLParser.h>

using namespace llvm;

namespace lanewise::project {
namespace {

constexpr size_t depthLimit = 64, sizeLimit = 200'000;

class TreeBuilder {
public:
  TreeBuilder(StringRef text, const std::string &path) : path(path), stream(text, sources) {
    sources.setDiagHandler(
        [](const SMDiagnostic &message, void *context) {
          auto &self = *static_cast<TreeBuilder *>(context);
          self.fail(self.locationOf(message.getLoc()),
                    "this is not valid YAML: " + message.getMessage());
        },
        this);
  }

  Expected<YamlNode::Pointer> build() {
    yaml::document_iterator document = stream.begin();
    YamlNode::Pointer root = convert(document->getRoot(), {path, 1, 1}, 1);
    if (!problem && ++document != stream.end())
      if (const auto second = convert(document->getRoot(), {path}, 1);
          second->kind != YamlNode::Null)
        fail(second->location, "the file has a second YAML document");
    if (problem)
      return make_error<Diagnostic>(*problem);
    return root;
  }

private:
  void fail(const SourceLocation &place, const Twine &text) {
    if (!problem)
      problem.emplace(place, text.str());
  }

  SourceLocation locationOf(SMLoc place) const {
    if (sources.FindBufferContainingLoc(place) == 0)
      return {path};
    const auto [line, column] = sources.getLineAndColumn(place);
    return {path, line, column};
  }

  /// An empty node has no text, so it gets the place `around` it.
  YamlNode::Pointer convert(yaml::Node *node, const SourceLocation &around, size_t depth) {
    YamlNode result{.location = around};
    if (!node || isa<yaml::NullNode>(node))
      return std::make_shared<YamlNode>(result);
    result.location = locationOf(node->getSourceRange().Start);
    if (const auto *alias = dyn_cast<yaml::AliasNode>(node)) {
      if (YamlNode::Pointer anchor = anchors.lookup(alias->getName()))
        return anchor;
      fail(locationOf(SMLoc::getFromPointer(alias->getName().begin() - 1)),
           "no anchor is named '" + alias->getName() +
               "'; a pattern that begins with * needs quotes");
    } else if (depth <= depthLimit) {
      fill(result, *node, depth);
    }
    for (const YamlNode::Pointer &item : result.items) {
      result.size += item->size;
      result.depth = std::max(result.depth, item->depth + 1);
    }
    if (std::max(depth, result.depth) > depthLimit)
      fail(result.location, "the settings nest past the limit of " + Twine(depthLimit) + " levels");
    if (result.size > sizeLimit)
      fail(result.location, "the settings are past the limit of " + Twine(sizeLimit) + " values");
    auto shared = std::make_shared<YamlNode>(std::move(result));
    if (!node->getAnchor().empty())
      anchors[node->getAnchor()] = shared;
    return shared;
  }

  void fill(YamlNode &result, yaml::Node &node, size_t depth) {
    if (const auto *scalar = dyn_cast<yaml::ScalarNode>(&node)) {
      SmallString<64> storage;
      if (!is_contained({"~", "null"}, scalar->getRawValue())) {
        result.kind = YamlNode::Text;
        result.text = scalar->getValue(storage);
      }
    } else if (const auto *block = dyn_cast<yaml::BlockScalarNode>(&node)) {
      result.kind = YamlNode::Text;
      result.text = block->getValue();
    } else if (auto *list = dyn_cast<yaml::SequenceNode>(&node)) {
      result.kind = YamlNode::List;
      for (yaml::Node &item : *list) {
        result.items.push_back(convert(&item, result.location, depth + 1));
        if (problem)
          return;
      }
    } else {
      fillMap(result, cast<yaml::MappingNode>(node), depth);
    }
  }

  void fillMap(YamlNode &result, yaml::MappingNode &map, size_t depth) {
    result.kind = YamlNode::Map;
    StringSet<> names;
    YamlNode::Pointer merged;
    for (yaml::KeyValueNode &entry : map) {
      const YamlNode::Pointer key = convert(entry.getKey(), result.location, depth + 1);
      if (key->kind != YamlNode::Text)
        fail(key->location, "a key must be a word");
      else if (!names.insert(key->text).second)
        fail(key->location, "'" + key->text + "' is given twice");
      if (problem)
        return;
      const YamlNode::Pointer value = convert(entry.getValue(), key->location, depth + 1);
      if (problem)
        return;
      if (key->text == "<<") {
        merged = value;
      } else {
        result.keys.push_back(key);
        result.items.push_back(value);
      }
    }
    if (merged)
      merge(result, names, merged);
  }

  /// YAML's `<<` takes a map or a list of maps, and adds the keys that are not there yet.
  void merge(YamlNode &result, StringSet<> &names, const YamlNode::Pointer &merged) {
    for (const YamlNode::Pointer &map :
         merged->kind == YamlNode::List ? ArrayRef(merged->items) : ArrayRef(merged)) {
      if (map->kind != YamlNode::Map)
        fail(map->location, "'<<' takes a map, or a list of maps");
      for (const auto &[key, value] : zip(map->keys, map->items))
        if (names.insert(key->text).second) {
          result.keys.push_back(key);
          result.items.push_back(value);
        }
    }
  }

  std::string path;
  SourceMgr sources;
  yaml::Stream stream;
  StringMap<YamlNode::Pointer> anchors;
  /// The first one. LLVM's parser cannot go on after a collection was left half read.
  std::optional<Diagnostic> problem;
};

} // namespace

Expected<YamlNode::Pointer> parseYaml(StringRef text, const std::string &path) {
  text.consume_front("\xef\xbb\xbf");
  if (text.contains('\0'))
    return errorAt({path}, "the file is not text in UTF-8");
  return TreeBuilder(text, path).build();
}

} // namespace lanewise::project
