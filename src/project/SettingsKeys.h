// The keys of the settings that give one value to a variant, such as `defines` and `local`.
#pragma once

#include "project/Variant.h"
#include "project/Yaml.h"

namespace lanewise::project {

struct PlainKey {
  llvm::StringRef name;
  /// Relative paths start at `folder`.
  llvm::Error (*read)(const YamlNode &value, llvm::StringRef folder, Variant &variant);
};

llvm::ArrayRef<PlainKey> plainKeys();

llvm::Error readDefines(const YamlNode &value, llvm::StringRef folder, Variant &variant);
llvm::Error readDefine(const YamlNode &name, const YamlNode &value, Variant &variant);

llvm::Error expectText(const YamlNode &node);
/// Visits one text, or each text of a list.
llvm::Error forEachText(const YamlNode &node,
                        llvm::function_ref<llvm::Error(const YamlNode &)> visit);

} // namespace lanewise::project
