#include "project/SettingsKeys.h"

#include "check/Rule.h"
#include "frontend/cuda/Arguments.h"
#include "frontend/glsl/Stages.h"
#include "nvcc-flags/Flags.h"
#include "project/Paths.h"
#include "support/Limits.h"

#include <llvm/ADT/StringExtras.h>

using namespace llvm;

namespace lanewise::project {
namespace {

bool isIdentifier(StringRef word) {
  return !word.empty() && !isDigit(word.front()) &&
         all_of(word, [](char letter) { return isAlnum(letter) || letter == '_'; });
}

Error expectOneOf(const YamlNode &node, ArrayRef<StringRef> words) {
  if (Error error = expectText(node))
    return error;
  if (is_contained(words, node.text))
    return Error::success();
  return errorAt(node.location, "'" + node.text + "' is not one of " + join(words, ", "));
}

Error forEachEntry(const YamlNode &map, StringRef form,
                   function_ref<Error(const YamlNode &key, const YamlNode &value)> visit) {
  if (map.kind != YamlNode::Map && map.kind != YamlNode::Null)
    return errorAt(map.location, "entries of the form '" + form + "' must be here");
  for (const auto &[key, value] : zip_equal(map.keys, map.items))
    if (Error error = visit(*key, *value))
      return error;
  return Error::success();
}

Error addDefine(StringRef define, const YamlNode &place, Variant &variant) {
  if (!isIdentifier(define.take_front(define.find_first_of("=("))) ||
      define.find_first_of(StringRef("\r\n\0", 3)) != StringRef::npos)
    return errorAt(place.location, "'" + define + "' is not NAME or NAME=VALUE on one line");
  variant.add({.flags = {("-D" + define).str()}});
  return Error::success();
}

Error readLanguage(const YamlNode &value, StringRef, Variant &variant) {
  variant.language = languageNamed(value.text);
  const std::string names = languageNames();
  return expectOneOf(value, to_vector(split(names, ", ")));
}

Error readStage(const YamlNode &value, StringRef, Variant &variant) {
  variant.flags.push_back("-stage=" + value.text);
  const std::string names = stageNames();
  return stageNamed(value.text) ? Error::success()
                                : expectOneOf(value, to_vector(split(names, ", ")));
}

Error readEntry(const YamlNode &value, StringRef, Variant &variant) {
  variant.flags.push_back("-entry=" + value.text);
  return expectText(value);
}

Error readIncludes(const YamlNode &value, StringRef folder, Variant &variant) {
  return forEachText(value, [&](const YamlNode &item) {
    variant.flags.push_back("-I" + shownPath(item.text, folder));
    return Error::success();
  });
}

Error readStandard(const YamlNode &value, StringRef, Variant &variant) {
  variant.flags.push_back((value.text.starts_with("CL") ? "-cl-std=" : "-std=") + value.text);
  return expectOneOf(value, {"c++11", "c++14", "c++17", "c++20", "c++23", "CL1.0", "CL1.1", "CL1.2",
                             "CL2.0", "CL3.0"});
}

Error readArchitecture(const YamlNode &value, StringRef, Variant &variant) {
  if (Error error = expectText(value))
    return error;
  if (!expectedToOptional(cudaArchitectureNamed(value.text)))
    return errorAt(value.location, "'" + value.text + "' is not an architecture like sm_80");
  variant.flags.push_back("-arch=" + value.text);
  return Error::success();
}

Error readLocalSize(const YamlNode &value, StringRef, Variant &variant) {
  SmallVector<StringRef> words;
  if (Error error = forEachText(value, [&](const YamlNode &item) {
        append_range(words, split(item.text, ','));
        return Error::success();
      }))
    return error;
  Size3 size = {1, 1, 1};
  bool isValid = !words.empty() && words.size() <= size.size();
  for (auto [word, extent] : zip(words, size))
    isValid = isValid && to_integer(word.trim(), extent, 10) && extent != 0;
  if (!isValid)
    return errorAt(value.location, "one to three positive numbers must be here");
  if (*max_element(size) > limits::workGroupSize || volume(size) > limits::workGroupSize)
    return errorAt(value.location,
                   "the size is past the limit of " + Twine(limits::workGroupSize) + " work-items");
  variant.localSize = size;
  return Error::success();
}

Error readConstant(const YamlNode &id, const YamlNode &value, Variant &variant) {
  if (uint32_t number = 0; !isIdentifier(id.text) && !to_integer(id.text, number, 10))
    return errorAt(id.location, "'" + id.text + "' is not a constant's id or name");
  if (double number = 0; value.text.empty() || (!is_contained({"true", "false"}, value.text) &&
                                                !to_float(value.text, number)))
    return errorAt(value.location, "a number, true or false must be here");
  variant.flags.push_back("-spec=" + id.text + "=" + value.text);
  return Error::success();
}

Error readConstants(const YamlNode &map, StringRef, Variant &variant) {
  return forEachEntry(map, "ID: VALUE", [&](const YamlNode &id, const YamlNode &value) {
    return readConstant(id, value, variant);
  });
}

Error readLevels(const YamlNode &map, StringRef, Variant &variant) {
  SmallVector<StringRef> rules = {"all"};
  for (const check::Rule *rule : check::allRules())
    rules.push_back(rule->name);
  return forEachEntry(map, "RULE: LEVEL", [&](const YamlNode &rule, const YamlNode &level) {
    // The entries of a YAML map have no order, so `all` never hides its neighbours.
    variant.levels.insert(rule.text == "all" ? variant.levels.begin() : variant.levels.end(),
                          rule.text + "=" + level.text);
    return joinErrors(expectOneOf(rule, rules), expectOneOf(level, {"error", "warning", "off"}));
  });
}

constexpr PlainKey keys[] = {{"language", readLanguage}, {"stage", readStage},
                             {"entry", readEntry},       {"defines", readDefines},
                             {"includes", readIncludes}, {"std", readStandard},
                             {"arch", readArchitecture}, {"local", readLocalSize},
                             {"spec", readConstants},    {"levels", readLevels}};

} // namespace

ArrayRef<PlainKey> plainKeys() { return keys; }

Error readDefines(const YamlNode &value, StringRef, Variant &variant) {
  if (value.kind == YamlNode::Map)
    return forEachEntry(value, "NAME: VALUE", [&](const YamlNode &name, const YamlNode &text) {
      return readDefine(name, text, variant);
    });
  if (value.kind == YamlNode::List)
    return forEachText(value,
                       [&](const YamlNode &item) { return addDefine(item.text, item, variant); });
  for (const std::string &word : nvcc::shellWords(value.text))
    if (Error error = addDefine(word, value, variant))
      return error;
  return Error::success();
}

Error readDefine(const YamlNode &name, const YamlNode &value, Variant &variant) {
  if (value.kind == YamlNode::Null)
    return addDefine(name.text, name, variant);
  if (value.kind != YamlNode::Text)
    return errorAt(value.location, "one value must be here; several go under 'product'");
  return addDefine(name.text + "=" + value.text, name, variant);
}

Error expectText(const YamlNode &node) {
  return node.text.empty() ? errorAt(node.location, "one value must be here") : Error::success();
}

Error forEachText(const YamlNode &node, function_ref<Error(const YamlNode &)> visit) {
  if (node.kind == YamlNode::Text || node.kind == YamlNode::Map) {
    if (Error error = expectText(node))
      return error;
    return visit(node);
  }
  for (const YamlNode::Pointer &item : node.items)
    if (Error error = forEachText(*item, visit))
      return error;
  return Error::success();
}

} // namespace lanewise::project
