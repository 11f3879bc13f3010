// A YAML document as a tree. LLVM's parser visits each node once, and does not resolve aliases.
#pragma once

#include "support/Diagnostic.h"

#include <memory>

namespace lanewise::project {

struct YamlNode {
  enum Kind : uint8_t { Null, Text, List, Map };
  /// An alias shares the node of its anchor.
  using Pointer = std::shared_ptr<const YamlNode>;

  Kind kind = Null;
  SourceLocation location;
  std::string text = {};
  /// The items of a list, or the values of a map.
  std::vector<Pointer> items = {};
  /// The keys of a map, which are all texts, and all different.
  std::vector<Pointer> keys = {};
  /// With aliases written out, how many nodes the tree has and how deeply they nest.
  size_t size = 1, depth = 1;
};

llvm::Expected<YamlNode::Pointer> parseYaml(llvm::StringRef text, const std::string &path);

} // namespace lanewise::project
